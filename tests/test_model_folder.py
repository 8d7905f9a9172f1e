import json
import shutil

import pytest

import topicbtg
from support.commands import manifest
from topicbtg.model_folder import ModelFolder

TEXT = "Le chat voit la pomme rouge.\nUn roi vend la clé inconnue.\n"
DAMAGE = {
    "missing": lambda path, whole: path.unlink(),
    "empty": lambda path, whole: path.write_bytes(b""),
    "truncated": lambda path, whole: path.write_bytes(whole[:-1]),
}


def stored_files(model):
    parts = manifest(model)["parts"].values()
    return [model / "parts" / part["folder"] / name for part in parts for name in part["files"]]


def edit_manifest(model, edit):
    described = manifest(model)
    edit(described)
    (model / "manifest.json").write_text(json.dumps(described))


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_file_is_named_or_not_needed(cli, old_model, damage):
    expected = topicbtg.Translator.load(old_model).translate(TEXT.splitlines())
    needed = 0
    for path in [old_model / "manifest.json", *stored_files(old_model)]:
        whole = path.read_bytes()
        DAMAGE[damage](path, whole)
        try:
            assert topicbtg.Translator.load(old_model).translate(TEXT.splitlines()) == expected, path
        except topicbtg.ModelError:
            needed += 1
            cli("translate", model=old_model, stdin=TEXT).assert_refused(path)
        cli("info", model=old_model).assert_refused(path)
        path.write_bytes(whole)
    assert needed > 10


def test_verify_finds_one_changed_bit_in_any_file(cli, old_model):
    for path in stored_files(old_model):
        whole = path.read_bytes()
        path.write_bytes(whole[:-1] + bytes([whole[-1] ^ 1]))
        cli("info", model=old_model, verify=True).assert_refused(path, "changed")
        path.write_bytes(whole)
    assert "every checksum is right" in cli("info", model=old_model, verify=True).ok().out


def test_a_file_of_zeros_as_a_broken_copy_leaves_is_named_or_not_needed(cli, old_model):
    expected = cli("translate", model=old_model, stdin=TEXT)
    for path in stored_files(old_model):
        whole = path.read_bytes()
        path.write_bytes(bytes(len(whole)))
        if (result := cli("translate", model=old_model, stdin=TEXT)) != expected:
            result.assert_refused(path)
        path.write_bytes(whole)


@pytest.mark.parametrize(
    ("edit", "mention"),
    [
        (lambda described: described.update(format=described["format"] + 1), "Upgrade"),
        (lambda described: described["tokenizer"].update(version=10**6), "Upgrade"),
        (lambda described: (described.clear(), described.update(format=10**6)), "Upgrade"),
        (lambda described: described["tokenizer"].update(version=1), "Train the model again"),
        (lambda described: described.pop("parts"), "cannot be read"),
        (lambda described: described.update(format="one"), "cannot be read"),
        (lambda described: described["parts"].update(lm=[]), "cannot be read"),
    ],
)
def test_a_newer_or_broken_manifest_is_named(cli, old_model, edit, mention):
    edit_manifest(old_model, edit)
    for command in ("translate", "info"):
        cli(command, model=old_model).assert_refused(old_model / "manifest.json", mention)


def test_a_manifest_cannot_point_outside_its_folder(cli, toy_model, old_model):
    name = manifest(old_model)["parts"]["phrases"]["folder"]
    shutil.rmtree(old_model / "parts" / name)
    edit_manifest(old_model, lambda m: m["parts"]["phrases"].update(folder=str(toy_model / "parts" / name)))
    cli("translate", model=old_model, stdin=TEXT).assert_refused(old_model / "parts" / name, "missing")


def test_a_moved_folder_translates_and_resumes(cli, train, old_model, tmp_path):
    expected = cli("translate", model=old_model, stdin=TEXT).lines
    before = manifest(old_model)
    moved = old_model.rename(tmp_path / "另一个 folder")
    assert cli("translate", model=moved, stdin=TEXT).lines == expected
    train(model=moved).ok()
    assert manifest(moved) == before


def test_a_model_holds_no_path_of_its_making(toy_model, tmp_path_factory):
    for path in toy_model.rglob("*"):
        assert path.is_dir() or bytes(tmp_path_factory.getbasetemp()) not in path.read_bytes(), path


def test_info_describes_the_model(cli, sample, sample_model):
    described = json.loads(cli("info", model=sample_model, json=True).ok().out)
    source = sample.train.source.read_text(encoding="utf-8")
    assert (described["source_language"], described["target_language"]) == ("zh", "en")
    assert described["parts"]["text"]["report"]["pairs"] == source.count("\n")
    assert sum(part["bytes"] for part in described["parts"].values()) == sum(
        path.stat().st_size for path in stored_files(sample_model)
    )
    assert described["systems"].keys() >= {"baseline", "topics", "full"}
    for name, system in described["systems"].items():
        weights = topicbtg.Translator.load(sample_model, system=name).weights
        assert (system["state"], system["weights"]) == ("default", weights)
    assert len(described["topic_words"]) == described["settings"]["topics.topics"]
    assert all(word in source.lower() for topic in described["topic_words"] for word in topic)

    shown = cli("info", model=sample_model).ok().out
    for name in (
        "zh to en",
        *described["parts"],
        *described["systems"],
        *map(" ".join, described["topic_words"]),
    ):
        assert name in shown


def test_a_model_keeps_its_own_tokeniser_also_when_its_manifest_is_saved_again(old_model):
    def translated():
        return topicbtg.Translator.load(old_model).translate(["Le ch\xadat voit la pomme."])[0].text

    assert "cat" in translated()
    edit_manifest(old_model, lambda described: described["tokenizer"].update(version=2))
    ModelFolder.open(old_model).save()
    assert manifest(old_model)["tokenizer"]["version"] == 2
    assert "ch\xadat" in translated()
