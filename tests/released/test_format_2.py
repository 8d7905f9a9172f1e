"""A trained folder and a pack of format 2 still open whole, and translate as they did when they were made."""

import json
import shutil
from pathlib import Path

import pytest

from support.commands import lines_of, manifest
from topicbtg import Translator

FOLDER = Path(__file__).with_name("format-2")
SYSTEMS = ["model/baseline", "model/topics", "model/full", "pack/full"]
TOLERANCE = 0.02
"""CPUs round the networks' sums differently. Every expected translation leads its runner-up by over 0.1."""


def translated(folder, system):
    translator = Translator.load(folder, system=system)
    return [
        {"text": each.text, "origin": each.origin, "score": each.score}
        for each in translator.translate(lines_of(FOLDER / "input.zh"))
    ]


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def copy(tmp_path):
    return shutil.copytree(FOLDER, tmp_path / "copy")


def test_the_folders_hold_every_kind_of_file(cli, copy):
    for name in ("model", "pack"):
        cli("info", model=copy / name, verify=True).ok()
        assert manifest(copy / name)["format"] == 2
        assert manifest(copy / name)["parts"]["context"]["settings"]["with_target"]
    names = {path.name for path in files_in(copy)}
    assert {"model.compact", "group.npy.gz", "postings.npy", "habits.npy", "corrections.sqlite"} <= names


@pytest.mark.parametrize("system", SYSTEMS)
def test_a_system_translates_as_it_did_and_writes_nothing(copy, system):
    expected = json.loads((FOLDER / "expected.json").read_bytes())[system]
    folder, name = system.split("/")
    before = files_in(copy)
    assert translated(copy / folder, name) == [pytest.approx(line, abs=TOLERANCE) for line in expected]
    assert files_in(copy) == before


@pytest.mark.parametrize(("name", "word"), [("model", "aubergine"), ("pack", "eggplant")])
def test_corrections_are_kept_and_more_can_be_learnt(copy, name, word):
    translator = Translator.load(copy / name)
    translator.learn(["关掉电灯。"], ["Switch the lamp off."])
    old, new = translator.translate(["把茄子切成薄片。", "关掉电灯。"])
    assert word in old.text and new.text == "Switch the lamp off."


def test_a_copy_can_be_exported_packed_and_built_on(cli, copy, sample):
    """Only `experiment` reads the forced derivations and the topics of the training text."""
    model = copy / "model"
    cli("export", model=model, output=copy / "moses").ok()
    cli("pack", model=model, output=copy / "new", keep_memory=True).ok()
    tuning = {
        "source": sample.dev.source,
        "reference": sample.dev.target,
        "rounds": 1,
        "runs": 1,
        "threads": 1,
    }
    settings = ["tbrae.min_steps=3", "tbrae.max_steps=3", "topics.topics=4", "topics.sweeps=25"]
    cli("experiment", model=model, dir=copy / "results", system=["brae", "wt"], set=settings, **tuning).ok()
    cli("info", model=model, verify=True).ok()
