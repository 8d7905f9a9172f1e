import math
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from support.corpora import letters, random_aligned
from support.definitions import blocks, phrase_pairs
from support.table_reader import read_table
from topicbtg.data.corpus import ParallelCorpus, Sentences
from topicbtg.data.vocabulary import Vocabulary
from topicbtg.models.links import Links
from topicbtg.models.phrase_counts import count_phrases
from topicbtg.models.phrase_table import COSTS_PER_NAT, PhraseSettings, build_table

EVERYTHING = PhraseSettings(longest=3, options=1000, singleton_length=3)


def count(corpus, links, size=6, longest=3):
    with ThreadPoolExecutor(2) as executor:
        return count_phrases(corpus, links, (size, size), longest, executor=executor)


def lexical_weight(rows, flip):
    """Koehn's weight of one side of a pair given the other, as a function of the sentence and the span."""
    rows = [(t, s, [(j, i) for i, j in links]) if flip else (s, t, links) for s, t, links in rows]
    seen = Counter()
    for given, words, links in rows:
        seen.update((given[i], words[j]) for i, j in links)
        seen.update((None, word) for j, word in enumerate(words) if all(j != b for _, b in links))
        seen.update((word, None) for i, word in enumerate(given) if all(i != a for a, _ in links))

    def probability(given, word):
        return seen[given, word] / sum(count for (each, _), count in seen.items() if each == given)

    def weight(sentence, begin, end):
        given, words, links = rows[sentence]
        linked = {j: [given[a] for a, b in links if b == j] or [None] for j in range(begin, end)}
        return math.prod(np.mean([probability(each, words[j]) for each in linked[j]]) for j in linked)

    return weight


@pytest.mark.parametrize("seed", range(5))
def test_the_table_holds_the_defined_pairs_with_the_defined_scores(seed):
    corpus, links, rows = random_aligned(seed)
    direct_weight, inverse_weight = lexical_weight(rows, False), lexical_weight(rows, True)
    weights, sources, targets = defaultdict(list), Counter(), Counter()
    for sentence, (source, target, linked) in enumerate(rows):
        for begin, end, first, past in phrase_pairs(source, target, linked, 3):
            pair = tuple(source[begin:end]), tuple(target[first:past])
            weights[pair].append((direct_weight(sentence, first, past), inverse_weight(sentence, begin, end)))
            sources[pair[0]] += 1
            targets[pair[1]] += 1

    table = read_table(build_table(count(corpus, links), letters(6), letters(6), EVERYTHING))
    options = {(source, target): option for source, entries in table.items() for target, option in entries}
    assert options.keys() == weights.keys()
    for (source, target), option in options.items():
        seen = weights[source, target]
        expected = [len(seen) / sources[source], len(seen) / targets[target], *np.max(seen, axis=0)]
        assert np.exp(-(option["costs"][:4] / COSTS_PER_NAT)) == pytest.approx(expected, rel=0.003)
        assert option["count"] == len(seen)
        assert np.exp(-(option["orientation"] / 16)).sum(axis=1) == pytest.approx([1, 1], abs=0.04)


@pytest.mark.parametrize("seed", range(3))
def test_orientations_are_those_of_neighbouring_blocks(seed):
    corpus, links, rows = random_aligned(seed)
    expected = np.zeros((2, 2), int)
    for source, target, linked in rows:
        found = list(blocks(source, target, linked))
        for begin, end, first, past in phrase_pairs(source, target, linked, 3):
            before, after = [b for b in found if b[3] == first], [b for b in found if b[2] == past]
            opens = all(i >= begin and j >= first for i, j in linked)
            closes = all(i < end and j < past for i, j in linked)
            monotone = [
                opens or any(b[1] == begin for b in before),
                closes or any(b[0] == end for b in after),
            ]
            swapped = [any(b[0] == end for b in before), any(b[1] == begin for b in after)]
            expected += [monotone, np.logical_and(swapped, np.logical_not(monotone))]
    pairs = count(corpus, links).pairs
    assert [
        pairs["monotone"].sum(axis=0).tolist(),
        pairs["swapped"].sum(axis=0).tolist(),
    ] == expected.tolist()


def test_counts_do_not_depend_on_the_shards(monkeypatch):
    corpus, links, _ = random_aligned(0, sentences=200)
    whole = count(corpus, links).pairs
    monkeypatch.setattr(ParallelCorpus.shards, "__defaults__", (7,))
    assert len(corpus.shards()) > 1
    assert count(corpus, links).pairs.tobytes() == whole.tobytes()


def test_the_limits_keep_the_likeliest_options_and_recurring_long_phrases():
    corpus, links, _ = random_aligned(1, sentences=100)
    counts = count(corpus, links)
    whole = read_table(build_table(counts, letters(6), letters(6), EVERYTHING))
    cut = read_table(
        build_table(counts, letters(6), letters(6), PhraseSettings(3, options=2, singleton_length=1))
    )
    recurring = {
        s for s, entries in whole.items() if len(s) == 1 or sum(int(o["count"]) for _, o in entries) > 1
    }
    assert cut.keys() == recurring != whole.keys()
    assert all(
        [t for t, _ in entries] == [t for t, _ in whole[source][:2]] for source, entries in cut.items()
    )


def test_no_pair_changes_a_literal_or_a_lone_number():
    words = Vocabulary(["", "/usr/bin", "/usr/lib", "2015", "2016", "month", "october", "10"])
    pairs = [
        ([1], [1]),
        ([1], [2]),
        ([5], [2]),
        ([3], [3]),
        ([3], [4]),
        ([3], [4]),
        ([7, 5], [6]),
        ([7, 5], [6]),
    ]
    sides = (Sentences.from_lists(side) for side in zip(*pairs, strict=True))
    links = Links.from_lists([[(i, 0) for i in range(len(source))] for source, _ in pairs])
    counts = count(ParallelCorpus(*sides, np.array([0, len(pairs)])), links, len(words))
    table = read_table(build_table(counts, words, words, EVERYTHING))
    assert {source: [t for t, _ in entries] for source, entries in table.items()} == {
        (1,): [(1,)],
        (3,): [(3,)],
        (7, 5): [(6,)],
    }
