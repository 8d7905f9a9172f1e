import math
import random
from collections import Counter

import numpy as np
import pytest

from topicbtg.data.text.word_ids import Sentences
from topicbtg.decoder.mbr import expected_bleu


def gains(candidates, log_probabilities):
    text = Sentences.from_lists(candidates)
    return expected_bleu(text.words, text.offsets, np.array(log_probabilities, float))


def by_definition(candidate, candidates, probabilities):
    def ngrams(words, order):
        return Counter(tuple(words[at : at + order]) for at in range(len(words) - order + 1))

    weighted = list(zip(probabilities, candidates, strict=True))
    log_bleu = min(1 - sum(p * len(other) for p, other in weighted) / max(len(candidate), 1), 0)
    for order in range(1, 5):
        own = ngrams(candidate, order)
        matches = sum(
            min(times, sum(p * ngrams(other, order)[ngram] for p, other in weighted))
            for ngram, times in own.items()
        )
        log_bleu += math.log((matches + 1) / (own.total() + 1)) / 4
    return math.exp(log_bleu)


@pytest.mark.parametrize("seed", range(20))
def test_the_gain_is_bleu_against_the_expected_counts(seed):
    rng = random.Random(seed)
    candidates = [rng.choices(range(4), k=rng.randrange(9)) for _ in range(rng.randint(1, 6))]
    scores = [rng.uniform(-300, -298) for _ in candidates]
    probabilities = np.exp(scores) / np.exp(scores).sum()
    expected = [by_definition(each, candidates, probabilities) for each in candidates]
    assert gains(candidates, scores) == pytest.approx(expected)


def test_a_likely_loner_loses_to_candidates_that_agree():
    candidates = [[9, 8, 7, 6, 5], [1, 2, 3, 4, 5], [1, 2, 3, 4, 6], [1, 2, 3, 4, 7]]
    assert gains(candidates, [0, -0.1, -0.2, -0.2]).argmax() == 1
    assert gains(candidates, [0, -9, -9, -9]).argmax() == 0
