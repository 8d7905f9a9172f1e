from itertools import product

import numpy as np
import pytest
from scipy.special import expit

from support.corpora import random_aligned
from support.definitions import blocks
from topicbtg.models.reordering import maxent
from topicbtg.models.reordering.model import ReorderingSettings, extract_examples


def meetings(rows, corpus):
    """{(split in the corpus, inverted): {(begin, end): the target boundary words that are possible}}"""
    found = {}
    for (source, target, links), at in zip(rows, corpus.source.offsets.tolist(), strict=False):
        for left, right in product(blocks(source, target, links), repeat=2):
            if left[1] == right[0] and (left[3] == right[2] or right[3] == left[2]):
                spans = found.setdefault((at + left[1], right[3] == left[2]), {})
                words = (target[left[2]], target[left[3] - 1], target[right[2]], target[right[3] - 1])
                spans.setdefault((at + left[0], at + right[1]), set()).add(words)
    return found


@pytest.mark.parametrize("rule", ["extremes", "sampled"])
@pytest.mark.parametrize("seed", range(3))
def test_each_corner_gives_one_pair_of_blocks_that_meet_there(seed, rule):
    corpus, links, rows = random_aligned(seed, sentences=60, words=50)
    examples = extract_examples(corpus, links, ReorderingSettings(examples=rule), seed, range(len(corpus)))
    expected = meetings(rows, corpus)
    assert sorted((int(e["split"]), bool(e["inverted"])) for e in examples) == sorted(expected)
    assert examples["inverted"].any()
    assert len(set(examples["split"].tolist())) == len(examples), "the sample's size counts on one a token"
    for example in examples:
        spans = expected[example["split"], bool(example["inverted"])]
        assert tuple(example["target"]) in spans[example["begin"], example["end"]]
        if rule == "extremes":
            widths = [end - begin for begin, end in spans]
            assert example["end"] - example["begin"] == (max if example["inverted"] else min)(widths)


@pytest.mark.parametrize("cuts", [[], [0, 7, 1500]])
def test_the_fit_is_where_the_penalised_likelihood_is_flat(cuts):
    rng = np.random.default_rng(0)
    columns = (rng.integers(0, 10, (2000, 3)) + np.array([0, 10, 20])).astype(np.int32)
    labels = rng.random(2000) < expit(rng.normal(size=30)[columns].sum(axis=1))
    variances = np.array([1.0] * 15 + [0.1] * 14 + [0.0, 1.0])
    pieces = map(maxent.Block, np.split(columns.copy(), cuts), np.split(labels, cuts))
    weights = maxent.fit(list(pieces), variances, 100)
    residuals = labels - expit(weights[columns].sum(axis=1))
    pull = np.bincount(columns.ravel(), np.repeat(residuals, 3))[:29]
    assert pull == pytest.approx(weights[:29] / variances[:29], abs=0.5)
    assert np.abs(weights).max() > 0.5
    assert weights[29:].tolist() == [0, 0]
