"""`train` says what it will take, and refuses what the disk cannot hold."""

import re
import shutil
from types import SimpleNamespace

import pytest

from support.commands import lines_of, manifest
from support.corpora import QUICK, write_lines
from support.workspaces import workspace
from topicbtg.training.estimate import GivenFiles, Need, peak_disk, peak_memory, stage_needs
from topicbtg.training.raw_text import RawText, TextSize
from topicbtg.training.settings import TrainingSettings

ZH_EN = TextSize(400_305, 7_880_000, 8_420_000, 0, 230_000_000)


@pytest.fixture
def free(monkeypatch):
    return lambda size: monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=size))


@pytest.fixture
def huge_text(monkeypatch):
    size = TextSize(*(25 * count for count in vars(ZH_EN).values()))
    monkeypatch.setattr(RawText, "size", lambda *_: size)


def test_a_disk_that_is_too_small_is_refused_before_any_stage(train, model, free):
    free(10_000)
    result = train()
    result.assert_refused(model, "Training needs about", "0.1 MB free")
    assert not any((model / "parts").iterdir())


def test_a_run_with_nothing_to_build_needs_no_room(train, toy_model, old_model, free):
    free(0)
    assert "Training will take" not in train().ok().err
    train(["lm.order=3"]).assert_refused("Training needs about")
    assert manifest(old_model) == manifest(toy_model)


def test_a_changed_stage_needs_only_its_own_room(train, old_model, free, huge_text):
    free(20 * 10**9)
    assert train(["lm.order=3"]).ok().err.count("Training will take about") == 1
    train(["phrases.options=5"]).assert_refused("Training needs about")


def test_a_language_model_past_the_limit_gets_a_notice(train, old_model, free, huge_text):
    free(10**12)
    assert "KenLM holds" in train(["lm.order=3"], memory_limit="1G").ok().err
    assert "KenLM holds" not in train(["lm.order=4"], memory_limit="8G").ok().err


def test_scratch_files_count_only_while_their_stage_runs():
    assert peak_disk([Need(1, 10), Need(2, 3), Need(5)]) == 11
    assert peak_disk([Need(1, 1), Need(2, 3), Need(5)]) == 8


def test_the_estimate_is_near_what_a_real_corpus_took(tmp_path):
    """The figures are those of zh-en without its monolingual text."""
    settings = TrainingSettings().changed({"forced.token_limit": 2_000_000})
    needs = stage_needs(ZH_EN, settings, GivenFiles(), workspace(tmp_path, 7_500_000_000))
    assert [needs[name].part / 1e6 for name in ("text", "lm", "links", "phrases")] == pytest.approx(
        [77, 61, 33, 247], rel=0.1
    )
    assert peak_disk(needs.values()) == pytest.approx(2.8e9, rel=0.1)
    assert peak_memory(needs.values()) < 3e9


@pytest.mark.parametrize(
    ("size", "megabytes"),
    [
        (TextSize(50, 923, 879, 0, 22_003), 0.75),
        (TextSize(250, 4757, 4406, 0, 107_697), 2.5),
        (TextSize(700, 13_187, 11_958, 0, 286_998), 7.2),
        (TextSize(700, 13_761, 16_002, 0, 412_385), 8.4),
        (TextSize(33_299, 680_761, 606_562, 0, 16_000_000), 114),
        (TextSize(41_103, 279_599, 275_798, 0, 3_000_000), 62),
        (ZH_EN, 660),
    ],
)
def test_the_disk_that_stays_is_near_that_of_real_models_of_every_size(tmp_path, size, megabytes):
    """The models are of French and Chinese talks, and of German software messages, with the default settings."""
    needs = stage_needs(size, TrainingSettings(), GivenFiles(), workspace(tmp_path, 7_500_000_000))
    assert sum(need.part for need in needs.values()) / 1e6 == pytest.approx(megabytes, rel=0.25)


def test_the_notice_is_near_what_training_then_leaves(cli, shared_data, model, tmp_path):
    files = {}
    for role, name in (("source", "dev.fr"), ("target", "dev.en")):
        files[role] = write_lines(tmp_path / name, lines_of(shared_data / "fr-en" / name)[:200])
    settings = [f"{name}={value}" for name, value in QUICK.items()]
    result = cli("train", model=model, source_lang="fr", target_lang="en", set=settings, threads=1, **files)
    said = float(re.search(r"([\d.]+) MB stays", result.notices)[1]) * 1e6
    assert said == pytest.approx(sum(file.stat().st_size for file in model.glob("parts/*/*")), rel=0.25)
