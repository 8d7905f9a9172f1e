"""The two places where the pipeline can be extended: options for a span, and rescoring of whole candidates."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from topicbtg import Translator
from topicbtg.scoring.encoded_set import EncodedSet
from topicbtg.scoring.set_files import TextSet
from topicbtg.translation.pipeline import Additions, Pipeline
from topicbtg.translation.request import Request
from topicbtg.translation.span_options import SpanOption

LINES = ["Le chat voit la pomme verte.", "Un roi vend la roue rouge. La fille aime la pomme verte."]


class GreenApples:
    features = ("variety",)

    def options(self, line):
        for at in range(len(line.folded)):
            if line.folded[at : at + 2] == ["pomme", "verte"]:
                yield SpanOption(at, at + 2, ["granny", "smith"], {"variety": 2.0})


class Contrary:
    """Prefers what the search ranks last."""

    features = ("rank",)
    candidates = 20

    def values(self, batch, found):
        ranks = np.arange(len(found.scores)) - found.line_offsets[:-1].repeat(np.diff(found.line_offsets))
        return ranks.astype(np.float32)[:, None]


def extended(model, weights, sources=(), rescorers=()):
    plain = Translator.load(model, system="topics")._pipeline
    additions = Additions(option_sources=sources)
    # An added weight comes first, to show that the columns follow the names.
    return Pipeline.of(plain.system, plain.text, weights | plain.weights, plain.pruning, additions, rescorers)


def assert_features_explain_scores(pipeline, results):
    for each in results:
        total = sum(value * pipeline.weights[name] for name, value in each.features.items())
        assert total == pytest.approx(each.score, abs=1e-3)


@pytest.mark.parametrize("weight", [-20.0, 20.0])
def test_an_extra_option_competes_under_its_own_feature(toy_model, weight):
    pipeline = extended(toy_model, {"variety": weight}, [GreenApples()])
    results = Translator(pipeline).translate(LINES)
    assert [("granny smith" in each.text, each.features["variety"]) for each in results] == [
        (weight > 0, 2.0 * (weight > 0))
    ] * 2
    assert_features_explain_scores(pipeline, results)


def test_a_pickled_batch_keeps_its_own_options(toy_model, monkeypatch):
    monkeypatch.setattr("topicbtg.translation.source_document.BATCH_TOKENS", 5)
    pipeline = extended(toy_model, {"variety": 20.0}, [GreenApples()])
    batches = list(pipeline.batches(LINES * 2, Request()))
    assert len(batches) == 4
    for batch in batches:
        assert pipeline.translate(pickle.loads(pickle.dumps(batch)), Request()) == pipeline.translate(
            batch, Request()
        )


def test_a_rescorer_reorders_the_candidates_for_translating_and_for_tuning(toy_model):
    plain = Translator(extended(toy_model, {})).nbest(LINES, 20)
    pipeline = extended(toy_model, {"rank": 50.0}, rescorers=[Contrary()])
    results = Translator(pipeline).translate(LINES, details=True)
    for best, candidates in zip(results, plain, strict=True):
        assert best.text == candidates[-1].text != candidates[0].text
        assert best.text.replace(" ", "") == "".join(
            phrase.target for phrase in best.details.phrases
        ).replace(" ", "")
    assert_features_explain_scores(pipeline, results)

    tuning_set = EncodedSet(pipeline, TextSet(LINES, [[each.text for each in results]], [0]))
    with ThreadPoolExecutor(1) as executor:
        lists = tuning_set.decode(pipeline, 20, executor)
    assert lists.bleu == pytest.approx(100)
    assert lists.features[lists.line_offsets[:-1], 0].tolist() == (np.diff(lists.line_offsets) - 1).tolist()
