"""Rescorers written in Python, through `Translator.load` and `tune`."""

import math
import time

import numpy as np
import pytest

import topicbtg
from support.corpora import write_lines
from topicbtg import InputError, Translator

LINES = [
    "Le chat voit la pomme verte.",
    "",
    "Un roi vend la <b>roue</b> rouge. La fille aime la pomme verte.",
]


def lengths(source, candidates):
    return np.array([len(text) for text in candidates])


def load(model, function, weight=1.0, **options):
    return Translator.load(model, rescorers={"own": function}, weights={"own": weight}, **options)


@pytest.mark.parametrize("system", ["baseline", "full"])
def test_the_output_is_the_candidate_that_a_heavy_rescorer_prefers(toy_model, system):
    seen = {}

    def prefers_the_last(source, candidates):
        seen[source] = candidates
        return (float(text == max(candidates)) for text in candidates)

    translator = load(toy_model, prefers_the_last, 1000.0, system=system, recall=False, beam=500)
    results = translator.translate(LINES)
    assert list(seen) == [LINES[0], LINES[2]]
    assert all(len(set(texts)) == len(texts) for texts in seen.values())
    assert len(seen[LINES[2]]) > 1
    assert [each.text for each in results] == [max(seen[line]) if line else "" for line in LINES]
    assert [each.features["own"] for each in results] == [1, 0, 1]
    for each in results:
        total = sum(value * translator.weights[name] for name, value in each.features.items())
        assert total == pytest.approx(each.score, abs=1e-2)


def test_a_weight_of_zero_changes_nothing_and_features_keep_their_own_columns(toy_model):
    translator = Translator.load(
        toy_model,
        features={"pairs": lambda pair: len(pair.target)},
        rescorers={"long": lengths, "source": lambda source, texts: [len(source)] * len(texts)},
        weights={"source": 0, "pairs": 0, "long": 0},
    )
    results, plain = translator.translate(LINES), Translator.load(toy_model).translate(LINES)
    assert [each.text for each in results] == [each.text for each in plain]
    assert [(each.features["long"], each.features["source"]) for each in results] == [
        (len(each.text), len(line)) for each, line in zip(plain, LINES, strict=True)
    ]
    assert translator.complete(LINES[0], "A do").text.startswith("A do")
    assert translator.force(LINES[:1], [plain[0].text])[0].forced.features["long"] == len(plain[0].text)


def test_threads_take_turns_at_the_function(toy_model, monkeypatch):
    monkeypatch.setattr("topicbtg.translation.source_document.BATCH_TOKENS", 5)
    inside = []

    def slow(source, candidates):
        inside.append(source)
        time.sleep(0.01)
        company = len(inside)
        inside.pop()
        return [company] * len(candidates)

    results = load(toy_model, slow).translate(LINES[:1] * 12, threads=4)
    assert {each.features["own"] for each in results} == {1}


def test_tuning_learns_to_trust_an_oracle_and_stores_nothing(toy_model, tmp_path):
    sources = [f"Le {noun} voit la pomme verte." for noun in ("chat", "roi", "chien")]
    lists = Translator.load(toy_model, system="baseline").nbest(sources, 2)
    references = {source: each[-1].text for source, each in zip(sources, lists, strict=True)}
    asked = []

    def oracle(source, candidates):
        asked.extend((source, text) for text in candidates)
        return [10.0 * (text == references[source]) for text in candidates]

    before = sorted(toy_model.rglob("*"))
    tuned = topicbtg.tune(
        toy_model,
        system="baseline",
        source=write_lines(tmp_path / "source", sources),
        references=write_lines(tmp_path / "reference", references.values()),
        rescorers={"oracle": oracle},
        rounds=4,
        beam=500,
    )
    assert tuned.start_bleu < tuned.bleu == pytest.approx(100)
    assert tuned.weights["oracle"] > 0
    assert len(asked) == len(set(asked))
    assert sorted(toy_model.rglob("*")) == before


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda source, texts: None, "returned None"),
        (lambda source, texts: 1.5, "returned 1.5"),
        (lambda source, texts: np.array(1.5), "a number for each"),
        (lambda source, texts: dict.fromkeys(range(len(texts)), 1), "a number for each"),
        (lambda source, texts: [], "returned 0 values"),
        (lambda source, texts: texts, "give a number"),
        (lambda source, texts: np.ones((len(texts), 2)), "give a number"),
        (lambda source, texts: [math.nan] * len(texts), "is nan"),
        (lambda source, texts: [-math.inf] * len(texts), "is -inf"),
    ],
)
def test_a_bad_value_is_refused_by_name(toy_model, function, message):
    with pytest.raises(InputError, match=f"'own'.*{message}"):
        load(toy_model, function).translate(LINES)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"rescorers": lengths}, "by name"),
        ({"rescorers": {"own": 3}}, "give a function"),
        ({"rescorers": {"own": lengths}}, "has no weight"),
        ({"rescorers": {"lm": lengths}}, "'lm' already"),
        ({"rescorers": {"own": lengths}, "features": {"own": len}}, "'own' already"),
    ],
)
def test_a_bad_rescorer_is_refused_at_once(toy_model, options, message):
    with pytest.raises(InputError, match=message):
        Translator.load(toy_model, **options)


def test_the_functions_own_error_reaches_the_caller(toy_model):
    def failing(source, candidates):
        raise RuntimeError("out of memory")

    with pytest.raises(RuntimeError, match="out of memory"):
        load(toy_model, failing).translate(LINES)


def test_a_cluster_is_refused(toy_model, toy):
    with pytest.raises(InputError, match="cluster's workers"):
        load(toy_model, lengths).translate(LINES, cluster="local")
    with pytest.raises(InputError, match="cluster's workers"):
        topicbtg.tune(
            toy_model,
            source=toy["source"],
            references=toy["target"],
            rescorers={"own": lengths},
            cluster="local",
        )
