"""`train` says what it will take, and refuses what the disk cannot hold."""

import shutil
from types import SimpleNamespace

import pytest

from support.commands import manifest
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
    """The figures are those of docs/scale.md."""
    settings = TrainingSettings().changed({"forced.token_limit": 2_000_000})
    needs = stage_needs(ZH_EN, settings, GivenFiles(), workspace(tmp_path, 7_500_000_000))
    assert [needs[name].part / 1e6 for name in ("text", "lm", "links", "phrases")] == pytest.approx(
        [77, 166, 33, 865], rel=0.1
    )
    assert peak_disk(needs.values()) == pytest.approx(2.8e9, rel=0.1)
    assert peak_memory(needs.values()) < 3e9
