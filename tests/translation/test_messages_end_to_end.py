"""Software messages, through a trained model and its memory."""

import json

import polib
import pytest

import topicbtg
from support.formats import saved
from topicbtg.data.markup.segment import Segment
from topicbtg.data.terms.translation_memory import TranslationMemory, form_context


@pytest.fixture(scope="module")
def text_of(toy_model):
    translator = topicbtg.Translator.load(toy_model)
    return lambda line: translator.translate([line])[0].text


def test_plain_text_keeps_the_names_and_selectors_of_a_choice(text_of):
    line = "{chat, select, pomme {le chat} other {la pomme}}"
    assert text_of(line) == "{chat, select, pomme {the cat} other {the apple}}"
    assert text_of(r"Le chat.\nLa pomme.") == r"The cat.\nThe apple."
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
    memory = "<tmx><body>&#x1E;</body></tmx>"
    saved(tmp_path / "in", "a.tmx", memory)
    cli("translate", tmp_path / "in", model=toy_model, output=tmp_path / "out", threads=1).ok()
    written = {path.name: path.read_text() for path in (tmp_path / "out").iterdir()}
    assert written == dict.fromkeys(names, "le chat\n") | {"a.txt": "the cat\n", "a.tmx": memory}


THREE_FORMS = r"""msgid ""
msgstr "Content-Type: text/plain; charset=UTF-8\n"
"Plural-Forms: nplurals=3; plural=(n==1 ? 0 : n>=2 && n<=4 ? 1 : 2);\n"
"""
PLURALS = [
    ("le chat", "les chats", ["a cat", "some cats", "many cats"]),
    ("%d chat", "%d chats", ["one cat", "%d cats", "%d of cats"]),
    ("%s voit %d chat", "%s voit %d chats", [f"%2$d {each} by %1$s" for each in ("cat", "cats", "of cats")]),
    ("<b>%d</b> pomme", "<b>%d</b> pommes", ["<b>%d apple</b>", "<b>%d apples</b>", "<b>%d of apples</b>"]),
    ("%d gros\nchien", "%d gros\nchiens", ["%d big\ndog", "%d big\ndogs", "%d of big\ndogs"]),
]


def catalogue(path, entries, is_filled):
    written = polib.pofile(THREE_FORMS)
    for singular, plural, forms in entries:
        entry = polib.POEntry(msgid=singular, msgid_plural=plural, flags=["c-format"])
        if plural:
            entry.msgstr_plural = {number: form * is_filled for number, form in enumerate(forms)}
        else:
            entry.msgstr = forms[0] * is_filled
        written.append(entry)
    written.save(str(path))
    return path


@pytest.fixture(params=["memory", "corrections"])
def recalled(request, cli, toy_model, tmp_path):
    """The forms that some entries get, once others have been stored."""

    def translate(stored, wanted):
        store = catalogue(tmp_path / "old.po", stored, True)
        if request.param == "corrections":
            cli("learn", model=toy_model, corpus=store, corrections=tmp_path / "c.db").ok()
            store = tmp_path / "c.db"
        path = catalogue(tmp_path / "new.po", wanted, False)
        out = cli("translate", path, model=toy_model, threads=1, **{request.param: store}).ok().out
        return [list(entry.msgstr_plural.values()) or [entry.msgstr] for entry in polib.pofile(out)]

    return translate


def test_each_stored_plural_form_comes_back_as_it_was_written(recalled):
    assert recalled(PLURALS, PLURALS) == [forms for _, _, forms in PLURALS]


def test_a_stored_translation_may_leave_out_a_spelt_sign_or_a_repeat(recalled):
    entries = [
        ("le chat voit 50%% de la pomme", "", ["puss sees half of it"]),
        ("le chat &amp; le chien", "", ["puss and his friend"]),
        ("%1$s voit %1$s", "", ["%1$s sees itself"]),
    ]
    assert recalled(entries, entries) == [forms for _, _, forms in entries]


def test_a_plural_form_is_no_match_for_another_form_or_for_a_plain_message():
    memory = TranslationMemory([("%d cats", "plain", "a"), ("%d cats", "few", form_context("a", 2))])
    found = [
        memory.find(Segment("%d cats", context=each))
        for each in ("", form_context("", 2), form_context("a", 5))
    ]
    assert [each and each.text for each in found] == ["plain", "few", None]


def test_a_translation_that_is_made_again_in_parts_leaves_no_record(cli, toy_model, tmp_path):
    source = 'La <pc id="1" canReorder="firstNo">pomme</pc> <pc id="2" canReorder="no">rouge</pc>'
    content = (
        '<xliff xmlns="urn:oasis:names:tc:xliff:document:2.0" version="2.0" srcLang="fr"><file id="f">'
        f'<unit id="1"><segment><source>{source}</source></segment></unit></file></xliff>'
    )
    path = saved(tmp_path, "a.xlf", content).path
    records = cli("translate", path, model=toy_model, threads=1, output_format="jsonl").ok().out.splitlines()
    assert [json.loads(record)["source"] for record in records] == ["La", "pomme", "rouge"]
