"""What `tune` fits beside its main rounds: the features of corrections, and confidence."""

import numpy as np
import pytest

import topicbtg
from support.commands import lines_of, toy_documents
from support.corpora import write_parallel
from topicbtg.decoder.systems import LEARNING_FEATURES, RECALL_WEIGHTS
from topicbtg.scoring.replay import FEWEST_LINES
from topicbtg.translation.confidence import DEFAULT_COEFFICIENTS, calibrated


@pytest.fixture
def house_style(tmp_path):
    """A tuning set whose translator has other words than training, which only corrections can teach."""
    documents = [
        [(source, target.replace("cat", "tomcat").replace("red", "crimson")) for source, target in document]
        for document in toy_documents(FEWEST_LINES // 10, 10, seed=3)
    ]
    files = write_parallel(tmp_path, "dev", documents)
    return {"source": files["source"], "reference": files["target"], "docs": files["docs"]}


def test_the_replay_mends_weights_that_shun_corrections(cli, old_model, house_style):
    sources, references = lines_of(house_style["source"]), lines_of(house_style["reference"])
    unseen = [source for document in toy_documents(4, 10, seed=9) for source, _ in document]

    def taught():
        """How often a corrected word is used in other lines."""
        translator = topicbtg.Translator.load(old_model)
        ids = translator.learn(sources[:20], references[:20])
        count = sum("crimson" in each.text for each in translator.translate(unseen) if each.match != 1)
        translator.forget(ids)
        return count

    start = topicbtg.Translator.load(old_model).weights | dict.fromkeys(LEARNING_FEATURES, -2.0)
    (old_model / "weights").mkdir()
    (old_model / "weights" / "full.txt").write_text(
        "".join(f"{name} {each}\n" for name, each in start.items())
    )
    before = taught()
    cli("tune", model=old_model, rounds=1, nbest=10, threads=1, **house_style).ok()
    assert taught() > before
    tuned = topicbtg.Translator.load(old_model).weights
    for name in RECALL_WEIGHTS.keys() - set(LEARNING_FEATURES):
        assert tuned[name] / tuned["lm"] == pytest.approx(start[name] / start["lm"], rel=1e-3)


def test_tuning_brings_confidence_to_the_quality_of_its_set(cli, old_model, tmp_path):
    documents = [
        [(source, "Quite other words.") for source, _ in each] for each in toy_documents(4, 10, seed=3)
    ]
    files = write_parallel(tmp_path, "dev", documents)

    def confidence():
        return (
            topicbtg.Translator.load(old_model, recall=False)
            .translate(["Le chien vend la roue."])[0]
            .confidence
        )

    before = confidence()
    cli("tune", model=old_model, source=files["source"], reference=files["target"], rounds=1, threads=1).ok()
    assert confidence() < 0.4 < before


def test_calibration_finds_planted_coefficients():
    rng = np.random.default_rng(1)
    planted = rng.normal(0, 0.3, len(DEFAULT_COEFFICIENTS))
    rows = rng.normal(size=(5000, len(planted)))
    found = calibrated(rows, 1 / (1 + np.exp(-rows @ planted)))
    assert list(found.values()) == pytest.approx(planted, abs=0.02)
