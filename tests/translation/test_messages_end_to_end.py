"""Software messages, through a trained model and its memory."""

import pytest

import topicbtg
from support.formats import saved


@pytest.fixture(scope="module")
def text_of(toy_model):
    translator = topicbtg.Translator.load(toy_model)
    return lambda line: translator.translate([line])[0].text


def test_plain_text_keeps_the_names_and_selectors_of_a_choice(text_of):
    line = "{chat, select, pomme {le chat} other {la pomme}}"
    assert text_of(line).replace(" ", "") == "{chat,select,pomme{thecat}other{theapple}}"
    assert "{chat, number}" in text_of("Le chat voit {chat, number}.")


@pytest.mark.parametrize("name", ["R&D", "B2B", "Q&A"])
def test_an_abbreviation_keeps_its_capitals_at_the_start(text_of, name):
    assert name in text_of(f"{name} voit la pomme.")


def test_a_break_hint_does_not_hide_a_messages_word(cli, toy_model, tmp_path):
    path = saved(tmp_path, "a.json", '{"a": "la pom<wbr>me"}').path
    assert cli("translate", path, model=toy_model, threads=1).ok().out == '{"a": "the apple"}'


def test_a_folders_files_for_programs_are_copied(cli, toy_model, tmp_path):
    names = ["Makefile", "robots.txt", "Gemfile.lock", "page.astro"]
    for name in [*names, "a.txt"]:
        saved(tmp_path / "in", name, "le chat\n")
    cli("translate", tmp_path / "in", model=toy_model, output=tmp_path / "out", threads=1).ok()
    written = {path.name: path.read_text() for path in (tmp_path / "out").iterdir()}
    assert written == dict.fromkeys(names, "le chat\n") | {"a.txt": "the cat\n"}
