"""`train` prunes a large phrase table and rounds a large language model. Here the sample counts as large."""

import numpy as np
import pytest

import topicbtg
from support.commands import contents, lines_of
from support.table_reader import read_table
from topicbtg.model_folder import ModelFolder
from topicbtg.models.phrases import scoring
from topicbtg.models.phrases.usefulness import expected_uses
from topicbtg.training import language_model

WHOLE = {"phrases.least_use": 0, "lm.compact": False}


@pytest.fixture(scope="module")
def trained(sample, tmp_path_factory):
    def train(settings, is_large=True, **options):
        model = tmp_path_factory.mktemp("shrunk") / "model"
        options |= {"source_lang": "zh", "target_lang": "en", "system": "baseline", **vars(sample.train)}
        with pytest.MonkeyPatch.context() as patch:
            if is_large:
                patch.setattr(scoring, "SMALLEST_PRUNED", 0)
                patch.setattr(language_model, "SMALLEST_COMPACT", 0)
            topicbtg.train(model, settings={"alignment.effort": 100, **settings}, **{"threads": 1} | options)
        return ModelFolder.open(model)

    return train


@pytest.fixture(scope="module")
def whole(trained):
    return trained(WHOLE)


@pytest.fixture(scope="module")
def small(trained):
    return trained({"phrases.least_use": 0.1})


def pairs_of(folder):
    """{(source, target): (rank, option)}"""
    return {
        (source, target): (rank, option)
        for source, options in read_table(folder.phrase_table()).items()
        for rank, (target, option) in enumerate(options)
    }


def size_of(folder, part):
    return sum(file["size"] for file in folder.part(part).files.values())


def test_only_the_least_useful_pairs_that_were_seen_once_go(whole, small):
    before, after = pairs_of(whole), pairs_of(small)
    assert all(before[pair][1] == option for pair, (_, option) in after.items())
    assert list(after) == sorted(after, key={pair: at for at, pair in enumerate(before)}.get)
    uses = {}
    for (source, target), (rank, option) in before.items():
        if len(source) == 1 or option["count"] > 1:
            assert (source, target) in after
        else:
            # The corpus's repeat rate scales the pairs of one length alike.
            use = expected_uses(np.array([option]), np.array([rank]), len(source))[0]
            uses.setdefault((len(source), (source, target) in after), []).append(use)
    assert all(max(uses[length, False]) < min(uses[length, True]) for length in (2, 3))
    assert size_of(small, "phrases") < 0.9 * size_of(whole, "phrases")


def test_the_settings_or_a_small_text_keep_everything(trained, whole, small):
    assert contents(trained({"phrases.least_use": 0.1}, is_large=False).path) == contents(whole.path)
    assert size_of(small, "lm") < 0.7 * size_of(whole, "lm")


def test_dividing_the_work_does_not_change_what_is_kept(trained, small):
    assert contents(trained({"phrases.least_use": 0.1}, threads=3).path) == contents(small.path)


def test_rounding_the_language_model_barely_changes_scores(trained, whole, sample):
    folders, lines = (whole, trained({"phrases.least_use": 0})), lines_of(sample.test.source)[:20]
    exact, rounded = (
        [each.score for each in topicbtg.Translator.load(folder.path, system="baseline").translate(lines)]
        for folder in folders
    )
    assert rounded != exact and rounded == pytest.approx(exact, abs=0.1)


def test_a_shrunk_model_exports_its_own_table_and_the_exact_language_model(cli, whole, small, tmp_path):
    for name, folder in (("whole", whole), ("small", small)):
        cli("export", model=folder.path, output=tmp_path / name).ok()
    for file in ("lm.arpa", "moses.ini"):
        assert lines_of(tmp_path / "small" / file) == lines_of(tmp_path / "whole" / file)
    kept = lines_of(tmp_path / "small" / "phrase-table")
    assert len(kept) == len(pairs_of(small))
    assert set(kept) < set(lines_of(tmp_path / "whole" / "phrase-table"))


def test_a_shrunk_model_can_be_packed(cli, small, sample, tmp_path):
    cli("pack", model=small.path, output=tmp_path / "pack", system="baseline").ok()
    assert contents(tmp_path / "pack")["lm"] == contents(small.path)["lm"]
    assert len(cli("translate", sample.test.source, model=tmp_path / "pack").lines) > 10
