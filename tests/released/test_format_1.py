"""A model folder that the first release wrote still opens whole, and gives what it gave then."""

import hashlib
import io
import json
import shutil
from contextlib import redirect_stderr, redirect_stdout, suppress
from dataclasses import asdict
from itertools import groupby
from pathlib import Path

import pytest

import topicbtg
from support.commands import Result, lines_of, manifest
from support.corpora import QUICK
from topicbtg.cli.main import run

FOLDER = Path(__file__).with_name("format-1")
MODEL, SOURCE, REFERENCE, DOCS = (FOLDER / name for name in ("model", "input.zh", "input.en", "input.docs"))
SYSTEMS = sorted(path.stem for path in MODEL.glob("weights/*.txt"))
TOLERANCE = 2e-3
"""CPUs round sums of float32 differently. Every expected translation leads its runner-up by over 0.1."""


def command(name, *arguments, model=MODEL):
    with redirect_stdout(io.StringIO()) as out, redirect_stderr(io.StringIO()) as err:
        status = run([name, "--model", str(model), *map(str, arguments)])
    return Result(status, out.getvalue(), err.getvalue()).ok()


def documents():
    rows = zip(lines_of(DOCS), lines_of(SOURCE), strict=True)
    return [[line for _, line in group] for _, group in groupby(rows, key=lambda row: row[0])]


def described():
    return json.loads(command("info", "--verify", "--json").out)


def translated(system):
    translator = topicbtg.Translator.load(MODEL, system=system)
    return [
        {"text": each.text, "score": each.score, "features": dict(each.features)}
        for (each,) in translator.stream(documents())
    ]


def inspected():
    translator, lines = topicbtg.Translator.load(MODEL), documents()[0]
    topics = translator.topics(lines)
    return {
        "topics": topics,
        "details": asdict(translator.translate(lines, details=True)[0].details),
        "candidates": [asdict(each) for each in translator.candidates("加入", topics)],
        "source_vectors": translator.embed(["加入", "打开烤箱"], topics).tolist(),
        "target_vectors": translator.embed(
            ["add", "turn on"], topics, side="target", space="source"
        ).tolist(),
    }


def exported(output):
    command("export", "--output", output)
    found = {path.name: checksum(path) for path in sorted(output.glob("corpus.*"))}
    for name in ("phrase-table", "lm.arpa"):
        lines = lines_of(output / name)
        found[name] = {
            "lines": len(lines),
            "some": [list(map(number, line.split())) for line in lines[::200]],
        }
    return found


def number(word):
    with suppress(ValueError):
        return float(word)
    return word


def checksum(path):
    return hashlib.sha256(path.read_bytes()).hexdigest()


def assert_matches(found, expected, where=()):
    """Numbers need only be close, and a later release may add keys."""
    if isinstance(expected, dict):
        for key in expected:
            assert key in found, where
            assert_matches(found[key], expected[key], (*where, key))
    elif isinstance(expected, list):
        assert len(found) == len(expected), where
        for position, pair in enumerate(zip(found, expected, strict=True)):
            assert_matches(*pair, (*where, position))
    elif isinstance(expected, float):
        assert found == pytest.approx(expected, abs=TOLERANCE), where
    else:
        assert found == expected, where


def expected(name):
    return json.loads((FOLDER / "expected" / f"{name}.json").read_bytes())


@pytest.fixture(autouse=True)
def nothing_is_written():
    """A folder's time also shows a file that was made and deleted."""

    def times():
        return {path: path.stat().st_mtime_ns for path in (FOLDER, *FOLDER.rglob("*"))}

    before = times()
    yield
    assert times() == before


def test_it_is_the_folder_that_was_released():
    """The manifest holds the checksums of all the parts."""
    assert (
        checksum(MODEL / "manifest.json")
        == "383c99cd453174e4c3b91799dff664e0f791577ec4ba2aa8e306e32a709fc10c"
    )
    assert (manifest(MODEL)["format"], len(SYSTEMS)) == (1, 11)


def test_every_part_verifies_and_every_system_is_tuned():
    assert_matches(described(), expected("info"))


@pytest.mark.parametrize("system", SYSTEMS)
def test_a_system_translates_as_it_did(system):
    lines = expected("translations")[system]
    assert_matches(translated(system), lines)
    result = command("translate", SOURCE, "--docs", DOCS, "--system", system)
    assert (result.lines, result.notices) == ([line["text"] for line in lines], "")


def test_topics_links_candidates_and_vectors_are_as_they_were():
    assert_matches(inspected(), expected("inspection"))


def test_it_is_explained():
    first = expected("translations")["full"][0]["text"]
    assert first in command("explain", SOURCE, "--docs", DOCS).out


def test_it_exports_as_it_did(tmp_path):
    assert_matches(exported(tmp_path), expected("export"))


def test_a_copy_can_be_tuned_and_built_on(tmp_path):
    """Only `experiment` reads the forced derivations and the target's topics."""
    model = shutil.copytree(MODEL, tmp_path / "model")
    options = ["--source", SOURCE, "--reference", REFERENCE, "--docs", DOCS, "--rounds", 1, "--threads", 1]
    command("tune", *options, "--resume", model=model)
    options += ["--dir", tmp_path / "results", "--system", "brae", "--system", "topics", "--runs", 1]
    command("experiment", *options, "--set=tbrae.min_steps=3", "--set=tbrae.max_steps=3", model=model)
    assert manifest(model)["parts"]["brae"]["folder"] != manifest(MODEL)["parts"]["brae"]["folder"]
    command("info", "--verify", model=model)


def test_a_copy_can_be_packed(tmp_path):
    command("pack", "--output", tmp_path / "pack")
    first = expected("translations")["full"][0]["text"]
    assert command("translate", SOURCE, "--docs", DOCS, model=tmp_path / "pack").lines[0] == first


def test_a_copy_can_be_trained_again(sample, tmp_path):
    model = shutil.copytree(MODEL, tmp_path / "model")
    languages = {"source_lang": "zh", "target_lang": "en"}
    topicbtg.train(model, **languages, **vars(sample.train), settings=QUICK, threads=1)
    assert manifest(model)["format"] == 2
    command("info", "--verify", model=model)
    assert len(command("translate", SOURCE, "--docs", DOCS, model=model).lines) == len(lines_of(SOURCE))
