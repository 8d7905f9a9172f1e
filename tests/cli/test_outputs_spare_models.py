"""No output of any command may land on a model's own files, whichever way its path leads there."""

import shutil

import pytest

from support.commands import lines_of
from support.corpora import write_lines

LINE = "Le chat voit la pomme rouge."


def snapshot(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.fixture
def tuned(old_model):
    (old_model / "weights").mkdir(exist_ok=True)
    write_lines(old_model / "weights" / "baseline.txt", ["lm 1"])
    return old_model


@pytest.fixture
def commands(cli, toy, tuned, tmp_path):
    """Each way to write a file or a folder, as a function of its path."""
    site = tmp_path / "site"
    site.mkdir()
    write_lines(site / "page.txt", [LINE])
    given = {"model": tuned, "threads": 1}
    tuning = {"source": toy["source"], "reference": toy["target"], "rounds": 1}
    languages = {"source_lang": "fr", "target_lang": "en"}
    return {
        "translate": lambda path: cli("translate", output=path, stdin=LINE, **given),
        "nbest": lambda path: cli("translate", nbest=2, nbest_output=path, stdin=LINE, **given),
        "alignments": lambda path: cli("translate", alignments_output=path, stdin=LINE, **given),
        "explain": lambda path: cli("explain", html=path, stdin=LINE, **given),
        "plot": lambda path: cli("tune", plot=path, **tuning, **given),
        "evaluate": lambda path: cli("evaluate", toy["target"], reference=toy["target"], html=path),
        "folder": lambda path: cli("translate", site, output=path, **given),
        "export": lambda path: cli("export", model=tuned, output=path),
        "experiment": lambda path: cli("experiment", dir=path, report_only=True, **tuning, **given),
        "demo": lambda path: cli("demo", sample=True, dir=path),
        "train": lambda path: cli("train", model=path, **languages, **toy),
    }


@pytest.mark.parametrize("command", ["translate", "nbest", "alignments", "explain", "plot", "evaluate"])
def test_a_file_output_is_refused_on_or_among_a_models_files(commands, tuned, toy_model, tmp_path, command):
    other = shutil.copytree(toy_model, tmp_path / "other")
    array = next(tuned.glob("parts/phrases-*/*.npy"))
    (tmp_path / "soft.svg").symlink_to(tuned / "manifest.json")
    (tmp_path / "dangling.svg").symlink_to(tuned / "weights" / "full.txt")
    (tmp_path / "door").symlink_to(array.parent)
    (tmp_path / "hard.svg").hardlink_to(array)
    paths = [tmp_path / "soft.svg", tmp_path / "dangling.svg", tmp_path / "door" / "new.svg"]
    paths += [tuned / "weights" / "new.svg", tuned / "parts" / ".." / "parts" / "new.svg"]
    paths += [other / "parts" / "new.svg"]
    if command != "plot":  # which takes only names that end in .svg
        paths += [tuned / "manifest.json", other / "manifest.json", array]
    if (
        command != "evaluate"
    ):  # which reads no model; replacing a hard link does not change the file behind it
        paths += [tmp_path / "hard.svg"]
    before = snapshot(tmp_path)
    for path in paths:
        commands[command](path).assert_refused(path, "into the model")
    assert snapshot(tmp_path) == before


@pytest.mark.parametrize("command", ["folder", "export", "experiment", "demo", "train"])
def test_a_folder_output_is_refused_as_or_inside_a_model(commands, tuned, tmp_path, command):
    (tmp_path / "door").symlink_to(tuned)
    paths = [tuned / "parts", tuned / "weights", tmp_path / "door" / "parts" / "new" / "deeper"]
    if command != "train":
        paths += [tuned, tmp_path / "door"]
    before = snapshot(tmp_path)
    for path in paths:
        commands[command](path).assert_refused("into the model")
    assert snapshot(tmp_path) == before


def test_one_file_of_a_folder_output_cannot_reach_a_model(commands, tuned, tmp_path):
    before = snapshot(tuned)
    for command, name in (("folder", "page.txt"), ("export", "phrase-table")):
        (tmp_path / command).mkdir()
        (tmp_path / command / name).symlink_to(tuned / "manifest.json")
        commands[command](tmp_path / command).assert_refused("into the model")

    outer = tmp_path / "outer"
    inner = shutil.copytree(tuned, outer / "m")
    (tmp_path / "site" / "m" / "weights").mkdir(parents=True)
    write_lines(tmp_path / "site" / "m" / "weights" / "baseline.txt", [LINE])
    commands["folder"](outer).assert_refused("into the model")
    assert lines_of(inner / "weights" / "baseline.txt") == ["lm 1"]
    assert snapshot(tuned) == before


def test_parts_that_a_model_keeps_elsewhere_are_guarded_too(commands, tuned, tmp_path):
    elsewhere = (tuned / "parts").rename(tmp_path / "large-disk")
    (tuned / "parts").symlink_to(elsewhere)
    array = next(elsewhere.glob("phrases-*/*.npy"))
    commands["translate"](array).assert_refused("into the model")
    commands["evaluate"](tuned / "parts" / array.relative_to(elsewhere)).assert_refused("into the model")


def test_other_names_in_a_model_and_look_alikes_outside_one_are_free(commands, tuned, tmp_path):
    (tmp_path / "shop" / "parts" / "wheels").mkdir(parents=True)
    write_lines(tmp_path / "shop" / "manifest.json", ["{}"])
    for path in (tuned / "test.en", tuned / "weights.txt", tmp_path / "shop" / "manifest.json"):
        commands["translate"](path).ok()
        assert lines_of(path) == ["The cat sees the red apple."]
    for path in (tuned / "results", tmp_path / "shop"):
        commands["folder"](path).ok()
        assert lines_of(path / "page.txt") == ["The cat sees the red apple."]
