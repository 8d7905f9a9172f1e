"""A seeded mutation fuzz of the model loader. Run it under the sanitizers too, and with more TOPICBTG_FUZZ_ROUNDS."""

import faulthandler
import os
import random
import sys

import numpy as np
import pytest

import topicbtg
from support.commands import PATIENCE, lines_of, manifest
from support.corpora import QUICK
from support.segments import parse
from topicbtg.decoder.systems import SYSTEMS
from topicbtg.inspection.packing import pack_model
from topicbtg.model_folder import ModelFolder
from topicbtg.translation import loaded_system

ROUNDS = int(os.environ.get("TOPICBTG_FUZZ_ROUNDS", 2))
HEADER_BYTES = 192  # numpy's and KenLM's are both shorter


def flip_a_header_bit(data, rng):
    data[rng.randrange(min(len(data), HEADER_BYTES))] ^= 1 << rng.randrange(8)


def flip_bytes(data, rng):
    # A toy model's files are small, and most single faults would lie where no line looks.
    for _ in range(1 + len(data) // rng.choice([20, 200])):
        data[rng.randrange(min(HEADER_BYTES, len(data) * 9 // 10), len(data))] ^= rng.randrange(1, 256)


def overwrite_a_block(data, rng):
    start = rng.randrange(len(data))
    end = rng.randrange(start, len(data)) + 1
    data[start:end] = rng.choice([bytes, rng.randbytes, lambda size: b"\xff" * size])(end - start)


def truncate(data, rng):
    del data[rng.randrange(len(data)) :]


def move_words(data, rng):
    """Unlike noise, this leaves ids and offsets in range, and text decodable, so it gets past the simple checks."""
    words = np.frombuffer(data, "u4", count=len(data) // 4)[HEADER_BYTES // 4 :]
    for _ in range(len(words) // rng.choice([4, 40])):
        words[rng.randrange(len(words))] = words[rng.randrange(len(words))]


MUTATIONS = flip_a_header_bit, flip_bytes, overwrite_a_block, truncate, move_words


@pytest.fixture(scope="module")
def toy_model(toy, tmp_path_factory):
    """With every part, however little text there is."""
    model = tmp_path_factory.mktemp("toy") / "model"
    settings = QUICK | {"context.min_tokens": 1}
    topicbtg.train(model, source_lang="fr", target_lang="en", **toy, settings=settings, threads=1)
    return model


@pytest.fixture
def translate(toy, old_model):
    lines = [
        *lines_of(toy["source"])[::6],
        "Un roi inconnu vend %s.",
        "Le chat vend la « pomme » verte, pas les voitures noires.",
        parse("Le <b>chat</b> voit la ⟦x⟧ rouge."),
    ]

    def run():
        translator = topicbtg.Translator.load(old_model, beam=5)
        assert len(list(translator.stream([lines], nbest=3, details=True))) == len(lines)
        assert translator.complete(lines[0], "The ").text.startswith("The ")

    # Nothing else ends a loop in native code.
    faulthandler.dump_traceback_later(PATIENCE * ROUNDS, exit=True, file=sys.__stderr__)
    yield run
    faulthandler.cancel_dump_traceback_later()


def assert_named_or_harmless(path, contents, translate, culprit):
    whole = path.read_bytes()
    for content in contents:
        # A new file, because a translator that awaits collection may still map the old one.
        path.unlink()
        path.write_bytes(content)
        try:
            translate()
        except topicbtg.TopicBtgError as error:
            assert str(culprit) in str(error), path
    path.unlink()
    path.write_bytes(whole)


def mutants(path, rounds):
    rng, whole = random.Random(path.name), path.read_bytes()
    for mutate in MUTATIONS * rounds:
        mutate(data := bytearray(whole), rng)
        yield data


def files_of(model, part):
    described = manifest(model)["parts"][part]
    return [model / "parts" / described["folder"] / name for name in described["files"]]


@pytest.mark.parametrize("part", [*SYSTEMS["full"].parts, "memory", "links"])
def test_a_mutated_part_gives_a_message_or_a_translation(old_model, translate, part):
    for path in files_of(old_model, part):
        rounds = ROUNDS * (10 if path.suffix == ".kenlm" else 1)
        assert_named_or_harmless(path, list(mutants(path, rounds)), translate, path)


@pytest.mark.parametrize("part", ["phrases", "lm"])
def test_a_mutated_part_of_a_pack_gives_a_message_or_a_translation(old_model, translate, tmp_path, part):
    """The other parts are copies of the model's."""
    pack_model(old_model.rename(tmp_path / "whole"), old_model, "full", False, topicbtg.Reporter())
    translate()
    for path in files_of(old_model, part):
        rounds = ROUNDS * (5 if path.suffix == ".compact" else 1)
        assert_named_or_harmless(path, list(mutants(path, rounds)), translate, path)


@pytest.mark.parametrize("name", ["habits.npy", "form_rules.npy"])
def test_one_changed_letter_in_a_file_of_rules_is_noticed(old_model, translate, name):
    (path,) = old_model.glob(f"parts/*/{name}")
    path.write_bytes(path.read_bytes()[:-1] + b"x")
    with pytest.raises(topicbtg.ModelError, match=f"{name} has changed"):
        translate()


def test_a_mutated_compressed_array_gives_a_message_or_the_same_numbers(old_model):
    part = ModelFolder.open(old_model).part("forced")
    path, whole = part.path("group.npy.gz"), part.array("group")

    def read():
        assert np.array_equal(part.array("group"), whole)

    assert_named_or_harmless(path, list(mutants(path, 10 * ROUNDS)), read, path)


def test_any_changed_byte_of_the_lm_header_gives_a_message_or_a_translation(old_model, translate):
    (path,) = (path for path in files_of(old_model, "lm") if path.suffix == ".kenlm")
    whole = path.read_bytes()
    # The first 88 bytes are compared with a constant.
    changed = (
        whole[:at] + bytes([value]) + whole[at + 1 :] for at in range(88, 160) for value in (0, 1, 127, 255)
    )
    assert_named_or_harmless(path, changed, translate, path)


def test_a_mutated_manifest_or_weights_file_gives_a_message_or_a_translation(old_model, translate):
    weights = old_model / "weights" / "full.txt"
    weights.parent.mkdir()
    weights.write_text(
        "".join(f"{name} {value}\n" for name, value in SYSTEMS["full"].default_weights.items())
    )
    translate()
    for path in (old_model / "manifest.json", weights):
        assert_named_or_harmless(path, list(mutants(path, 10 * ROUNDS)), translate, old_model)


def test_retraining_does_not_disturb_a_running_translator(train, toy, old_model):
    lines, old_parts = (
        lines_of(toy["source"]),
        set(files_of(old_model, "phrases") + files_of(old_model, "lm")),
    )
    expected = topicbtg.Translator.load(old_model).translate(lines, details=True)
    running = topicbtg.Translator.load(old_model)
    train(source=toy["target"], target=toy["source"]).ok()
    assert not any(path.exists() for path in old_parts)
    assert running.translate(lines, details=True, threads=2) == expected


def test_a_translator_that_loads_as_retraining_ends_gets_the_new_model(train, toy, old_model, monkeypatch):
    def retrain_first(name):
        monkeypatch.undo()
        train(source=toy["target"], target=toy["source"]).ok()
        return loaded_system.find_system(name)

    monkeypatch.setattr(loaded_system, "find_system", retrain_first)
    assert (
        topicbtg.Translator.load(old_model).translate(["cat"])[0].text == "chat"
    )  # a lower-case start stays so


@pytest.mark.parametrize("system", ["full", "baseline"])
def test_retraining_does_not_disturb_a_running_translators_phrase_vectors(train, toy, old_model, system):
    expected = topicbtg.Translator.load(old_model, system=system).embed(["chat"])
    running = topicbtg.Translator.load(old_model, system=system)
    train(source=toy["target"], target=toy["source"]).ok()
    assert running.embed(["chat"]).tolist() == expected.tolist()
