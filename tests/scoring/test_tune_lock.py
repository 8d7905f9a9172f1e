"""`tune` makes sure that it can store its weights before it spends any time on them."""

import errno
import os
from pathlib import Path

import pytest

import topicbtg


class Interrupting(topicbtg.Reporter):
    """Calls a function once, when the work begins."""

    def __init__(self, action):
        self.actions = [action]

    def task(self, name):
        while self.actions:
            self.actions.pop()()
        return super().task(name)


@pytest.fixture
def tune(toy, old_model):
    files = {"source": toy["source"], "references": toy["target"], "docs": toy["docs"]}
    return lambda **options: topicbtg.tune(old_model, rounds=1, threads=1, **files, **options)


def test_a_second_run_on_the_same_system_is_refused_while_the_first_works(tune, old_model):
    def meanwhile():
        with pytest.raises(topicbtg.ModelError, match="Another run is tuning full"):
            tune()
        tune(system="baseline")

    reporter = Interrupting(meanwhile)
    first = tune(reporter=reporter)
    assert not reporter.actions
    assert topicbtg.Translator.load(old_model).weights == first.weights
    # Under full every training line is an exact match, which leaves nothing to calibrate on.
    stored = {"baseline.txt", "baseline.confidence", "full.txt"}
    assert {path.name for path in (old_model / "weights").iterdir()} == stored


@pytest.mark.parametrize("was_tuned", [False, True])
def test_a_read_only_folder_is_refused_before_any_work(tune, old_model, monkeypatch, was_tuned):
    """Permissions do not stop root, so this imitates a read-only mount."""
    if was_tuned:
        (old_model / "weights").mkdir()
    real_open, real_mkdir = Path.open, Path.mkdir

    def refuse_if(changes, path):
        if changes and path.is_relative_to(old_model):
            raise OSError(errno.EROFS, os.strerror(errno.EROFS), str(path))

    def open_file(path, mode="r", *rest, **options):
        refuse_if("r" not in mode, path)
        return real_open(path, mode, *rest, **options)

    def make_folder(path, *rest, **options):
        refuse_if(not path.exists(), path)
        real_mkdir(path, *rest, **options)

    monkeypatch.setattr(Path, "open", open_file)
    monkeypatch.setattr(Path, "mkdir", make_folder)
    with pytest.raises(topicbtg.ModelError, match=r"Read-only file system\. Tune a copy"):
        tune(reporter=Interrupting(lambda: pytest.fail("the work began")))
