import math
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, replace
from functools import cache
from itertools import product

import numpy as np
import pytest

from support.corpora import random_aligned
from support.definitions import phrase_pairs
from topicbtg.data.corpus import offsets_of
from topicbtg.decoder import _forced
from topicbtg.decoder.forced import ForcedSettings, force_decode
from topicbtg.models.phrase_counts import count_phrases

UNPRUNED = replace(ForcedSettings(), beam=1000, direct_lexical=0, inverse_lexical=0)


def best_derivations(source, target, own, others):
    """Every best derivation's sorted pairs, less those that only this sentence has. Empty if there is none."""
    sources, targets = Counter(), Counter()
    for (phrase, translation), count in others.items():
        sources[phrase] += count
        targets[translation] += count

    @cache
    def derive(begin, end, first, past):
        pair = source[begin:end], target[first:past]
        found = []
        if pair in others:
            logs = math.log(others[pair] ** 2 / sources[pair[0]] / targets[pair[1]])
            found.append((UNPRUNED.direct * logs + UNPRUNED.phrase, (pair,)))
        elif pair in own:
            found.append((UNPRUNED.direct * -10 * (end - begin + past - first) + UNPRUNED.phrase, ()))
        for split, cut in product(range(begin + 1, end), range(first + 1, past)):
            for cost, a, b in (
                (0, (first, cut), (cut, past)),
                (UNPRUNED.inversion, (cut, past), (first, cut)),
            ):
                for left, right in product(derive(begin, split, *a), derive(split, end, *b)):
                    found.append((left[0] + right[0] + cost, tuple(sorted(left[1] + right[1]))))
        best = max((score for score, _ in found), default=0)
        return {(score, pairs) for score, pairs in found if score > best - 1e-4}

    return {pairs for _, pairs in derive(0, len(source), 0, len(target))}


def words_of(index, text, ngram):
    return tuple(text.words[index.positions[ngram] :][: index.lengths(ngram)].tolist())


@pytest.mark.parametrize("seed", range(3))
def test_each_derivation_is_the_best_under_the_other_sentences_counts(seed):
    corpus, links, rows = random_aligned(seed, sentences=40, words=4, longest=5)
    own = [
        Counter((tuple(s[b:e]), tuple(t[f:p])) for b, e, f, p in phrase_pairs(s, t, linked, 2))
        for s, t, linked in rows
    ]
    with ThreadPoolExecutor(1) as executor:
        counts = count_phrases(corpus, links, (5, 5), 2, executor=executor)
        pairs, _, share = force_decode(corpus, links, counts, UNPRUNED, executor=executor)
    lookup = counts.pairs["target"].copy(), offsets_of(counts.source.partners)
    derivable = 0
    for sentence, (source, target, _) in enumerate(rows):
        expected = best_derivations(
            tuple(source), tuple(target), own[sentence], sum(own, Counter()) - own[sentence]
        )
        derived, used = _forced.derive(
            corpus, links, counts, *lookup, asdict(UNPRUNED), range(sentence, sentence + 1)
        )
        found = sorted(
            (words_of(counts.source.index, corpus.source, s), words_of(counts.target.index, corpus.target, t))
            for _, s, t in used
        )
        assert derived == bool(expected)
        assert tuple(found) in (expected or {()})
        derivable += derived
    assert 0 < share == derivable / len(rows) < 1

    probabilities = np.add.reduceat(np.exp(pairs.candidate_log_probability), pairs.candidate_offsets[:-1])
    assert ((probabilities > 0.3) & (probabilities < 1.0001)).all()
