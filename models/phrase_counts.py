"""Every phrase pair that the word links allow, with its counts and lexical weights."""

from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from topicbtg.data.corpus import ParallelCorpus
from topicbtg.data.progress import Advance, ignore_progress
from topicbtg.data.vocabulary import UNKNOWN
from topicbtg.models import _phrases
from topicbtg.models.links import Links
from topicbtg.models.ngrams import NgramIndex, index_ngrams


@dataclass(frozen=True)
class SideCounts:
    index: NgramIndex
    counts: NDArray[np.uint32]
    """For each n-gram, how many extracted pairs hold it."""
    partners: NDArray[np.uint32]
    """For each n-gram, how many distinct pairs hold it."""


@dataclass(frozen=True)
class PhraseCounts:
    pairs: NDArray[np.void]
    """PairCount records (csrc/phrases/extract.hh), sorted by source, then target."""
    source: SideCounts
    target: SideCounts


def count_phrases(
    corpus: ParallelCorpus,
    links: Links,
    vocabulary_sizes: tuple[int, int],
    longest: int,
    *,
    executor: Executor,
    advance: Advance = ignore_progress,
) -> PhraseCounts:
    sides = (corpus.source, corpus.target)
    source_index, target_index = executor.map(index_ngrams, sides, vocabulary_sizes, [longest] * 2)
    advance(0.3)
    source_at, target_at = links.in_corpus(corpus)
    source_costs = word_costs(corpus.source.words, source_at, corpus.target.words, target_at)
    target_costs = word_costs(corpus.target.words, target_at, corpus.source.words, source_at)
    advance(0.1)
    count_shard = partial(
        _phrases.count_pairs, corpus, links, source_index, target_index, source_costs, target_costs
    )
    shards, counted = corpus.shards(), []
    for shard_pairs in executor.map(count_shard, shards):
        counted.append(shard_pairs)
        advance(0.4 / len(shards))
    pairs = _phrases.merge_pairs(counted)
    del counted
    source = _marginals(source_index, pairs["source"], pairs["count"])
    target = _marginals(target_index, pairs["target"], pairs["count"])
    advance(0.2)
    return PhraseCounts(pairs, source, target)


def word_costs(
    text: NDArray[np.uint32],
    linked_at: NDArray[np.int64],
    other_text: NDArray[np.uint32],
    other_at: NDArray[np.int64],
) -> NDArray[np.float32]:
    """For each word of `text`, -log of its mean probability given the words that it is linked to.

    No link leaves a phrase pair, so its lexical weight (Koehn, Och and Marcu 2003) is the sum of these costs.
    """
    unlinked = np.flatnonzero(np.bincount(linked_at, minlength=len(text)) == 0)
    other_unlinked = other_text[np.bincount(other_at, minlength=len(other_text)) == 0]
    at = np.concatenate([linked_at, unlinked])
    # An unlinked word is given by the null word, for which the unknown word's id is free.
    given = np.concatenate([other_text[other_at], np.full(len(unlinked), UNKNOWN)]).astype(np.int64)
    _, pair, pair_counts = np.unique(given << 32 | text[at], return_inverse=True, return_counts=True)
    given_counts = np.bincount(np.concatenate([given, other_unlinked]))
    summed = np.bincount(at, pair_counts[pair] / given_counts[given])
    costs: NDArray[np.float32] = np.log(np.bincount(at) / summed).astype(np.float32)
    return costs


def _marginals(index: NgramIndex, ngrams: NDArray[np.uint32], counts: NDArray[np.uint32]) -> SideCounts:
    summed = np.bincount(ngrams, counts, len(index)).astype(np.uint32)
    return SideCounts(index, summed, np.bincount(ngrams, minlength=len(index)).astype(np.uint32))
