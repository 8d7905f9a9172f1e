import math
from collections import Counter
from dataclasses import asdict, replace
from functools import cache
from itertools import product

import numpy as np
import pytest

from support.corpora import random_aligned
from support.definitions import phrase_pairs
from support.workspaces import workspace
from topicbtg.data.progress import ignore_progress
from topicbtg.decoder import _forced
from topicbtg.decoder.forced import ForcedSettings, force_decode
from topicbtg.decoder.unpruned_table import index_pairs
from topicbtg.models.alignment.aligned_text import AlignedText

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


def phrases(text, starts, lengths):
    return [
        tuple(text.words[start:][:length].tolist()) for start, length in zip(starts, lengths, strict=True)
    ]


def own_counts(rows):
    return [
        Counter((tuple(s[b:e]), tuple(t[f:p])) for b, e, f, p in phrase_pairs(s, t, linked, 2))
        for s, t, linked in rows
    ]


# In the last text, a word has so many translations that they are searched by interpolation.
@pytest.mark.parametrize(("seed", "sentences", "words"), [(0, 40, 4), (1, 40, 4), (2, 40, 4), (3, 900, 10)])
def test_each_derivation_is_the_best_under_the_other_sentences_counts(seed, sentences, words, tmp_path):
    corpus, links, rows = random_aligned(seed, sentences, words, longest=5)
    sizes = words + 1, words + 1
    own, text, space = own_counts(rows), AlignedText.save(tmp_path, corpus, links), workspace(tmp_path)
    pairs, positions, share = force_decode(text, sizes, 2, UNPRUNED, space)
    sources = phrases(corpus.source, pairs.source_start, pairs.source_length)
    used = list(zip(sources, phrases(corpus.target, pairs.target_start, pairs.target_length), strict=True))
    assert phrases(corpus.source, positions, pairs.source_length) == sources
    owners = np.searchsorted(corpus.source.offsets, positions, side="right") - 1
    table = index_pairs(text, sizes, 2, space, tmp_path, ignore_progress)
    assert (np.diff(table.sources.mapped["first_pair"]).max() > 48) == (words > 4)
    derivable, everything = 0, sum(own, Counter())
    for sentence, (source, target, _) in enumerate(rows):
        expected = best_derivations(tuple(source), tuple(target), own[sentence], everything - own[sentence])
        derived, _ = _forced.derive(*text.shard(range(sentence, sentence + 1)), table, asdict(UNPRUNED))
        assert derived == bool(expected)
        assert tuple(sorted(used[row] for row in np.flatnonzero(owners == sentence))) in (expected or {()})
        derivable += derived
    assert 0 < share == derivable / len(rows) < 1


def test_a_phrases_candidates_are_its_commonest_translations(tmp_path):
    corpus, links, rows = random_aligned(4, sentences=200, words=4, longest=5)
    counts = sum(own_counts(rows), Counter())
    pairs, _, _ = force_decode(
        AlignedText.save(tmp_path, corpus, links), (5, 5), 2, UNPRUNED, workspace(tmp_path)
    )
    candidates = phrases(corpus.target, pairs.candidate_start, pairs.candidate_length)
    groups = set(
        zip(pairs.group, phrases(corpus.source, pairs.source_start, pairs.source_length), strict=True)
    )
    assert len(groups) == len({source for _, source in groups}) == len(set(pairs.group)) > 10
    for group, source in groups:
        own = {target: count for (each, target), count in counts.items() if each == source}
        best = sorted(own, key=lambda target: (-own[target], len(target), target))[:10]
        span = slice(*pairs.candidate_offsets[group : group + 2])
        assert candidates[span] == best
        expected = [own[target] / sum(own.values()) for target in best]
        assert np.exp(pairs.candidate_log_probability[span]) == pytest.approx(expected, rel=1e-5)
    places = set(zip(pairs.candidate_start, pairs.candidate_length, strict=True))
    assert len(places) == len(set(candidates))


def test_the_pairs_do_not_depend_on_the_memory_or_the_workers(tmp_path):
    text = AlignedText.save(tmp_path, *random_aligned(5, sentences=150)[:2])
    (whole, *_), (spilled, *_) = (
        force_decode(text, (6, 6), 3, ForcedSettings(), workspace(tmp_path, **limits))
        for limits in ({"threads": 1}, {"memory": 60_000})
    )
    assert len(whole) > 50
    assert all(np.array_equal(array, getattr(spilled, name)) for name, array in vars(whole).items())
