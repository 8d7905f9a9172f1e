import math
import tempfile
from collections import Counter, defaultdict
from itertools import product
from pathlib import Path

import numpy as np
import pytest

from support.corpora import letters, random_aligned
from support.definitions import blocks, phrase_pairs
from support.table_reader import read_table, saved_table
from support.workspaces import workspace
from topicbtg.data.text.vocabulary import Vocabulary
from topicbtg.data.text.word_ids import ParallelCorpus, Sentences
from topicbtg.models.alignment.aligned_text import AlignedText
from topicbtg.models.alignment.links import Links
from topicbtg.models.phrases.scoring import build_table
from topicbtg.models.phrases.table import COSTS_PER_NAT, PhraseSettings

EVERYTHING = PhraseSettings(longest=3, options=1000, singleton_length=3)
SIX = letters(6)


def build(corpus, links, settings=EVERYTHING, words=SIX, **limits):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        text = AlignedText.save(folder, corpus, links)
        build_table(folder, text, (words, words), settings, workspace(folder, **limits))
        return saved_table(folder, corpus.target.words)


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

    table = read_table(build(corpus, links))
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
    seen = defaultdict(lambda: np.zeros((2, 3)))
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
            for side in (0, 1):
                kind = 0 if monotone[side] else 1 if swapped[side] else 2
                seen[tuple(source[begin:end]), tuple(target[first:past])][side, kind] += 1
    overall = sum(seen.values()) + 1
    prior = 2 * overall / overall.sum(axis=1, keepdims=True)
    for source, entries in read_table(build(corpus, links)).items():
        for target, option in entries:
            shares = (seen[source, target] + prior) / (int(option["count"]) + 2)
            assert option["orientation"] == pytest.approx(-16 * np.log(shares), abs=0.501)


@pytest.mark.parametrize("longest", [1, 2, 5])
def test_the_table_does_not_depend_on_the_memory_or_the_workers(longest):
    corpus, links, _ = random_aligned(0, sentences=150)
    settings = PhraseSettings(longest, options=3)
    whole, spilled = build(corpus, links, settings, threads=1), build(corpus, links, settings, memory=60_000)
    assert len(whole.options) >= 15
    assert all(
        a.tobytes() == b.tobytes() for a, b in zip(vars(whole).values(), vars(spilled).values(), strict=True)
    )


def test_counts_past_one_byte_are_summed():
    pairs = [([1], [1])] * 900 + [([1], [2])] * 100
    sides = (Sentences.from_lists(side) for side in zip(*pairs, strict=True))
    corpus = ParallelCorpus(*sides, np.array([0, len(pairs)]))
    table = read_table(build(corpus, Links.from_lists([[(0, 0)]] * len(pairs)), threads=1))
    assert [int(option["count"]) for _, option in table[1,]] == [255, 100]
    direct = [math.exp(-int(option["costs"][0]) / COSTS_PER_NAT) for _, option in table[1,]]
    assert direct == pytest.approx([0.9, 0.1], rel=0.003)


def test_the_tables_methods_find_what_its_arrays_hold():
    table = build(*random_aligned(2, sentences=20)[:2])
    entries = read_table(table)
    for phrase in (phrase for length in (1, 2, 3, 4) for phrase in product(range(1, 6), repeat=length)):
        node = table.find(phrase)
        found = [] if node is None else [tuple(words) for words, _ in table.translations(node)]
        assert found == [target for target, _ in entries.get(phrase, [])]


def test_the_limits_keep_the_likeliest_options_and_recurring_long_phrases():
    corpus, links, _ = random_aligned(1, sentences=100)
    whole = read_table(build(corpus, links))
    cut = read_table(build(corpus, links, PhraseSettings(3, options=2, singleton_length=1)))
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
    table = read_table(build(ParallelCorpus(*sides, np.array([0, len(pairs)])), links, words=words))
    assert {source: [t for t, _ in entries] for source, entries in table.items()} == {
        (1,): [(1,)],
        (3,): [(3,)],
        (7, 5): [(6,)],
    }
