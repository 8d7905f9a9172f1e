"""Lexical weights: the probability of each word given the words that it is linked to (Koehn, Och and Marcu 2003).

An unlinked word counts as linked to the null word. That takes id 0, the unknown word's, which training text never uses.
"""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from topicbtg.data.progress import Advance, tracked
from topicbtg.data.text.word_ids import ParallelCorpus
from topicbtg.models.alignment.aligned_text import AlignedText
from topicbtg.models.alignment.links import Links
from topicbtg.models.store import external_sort
from topicbtg.models.store.disk_arrays import StoredArray, appending
from topicbtg.models.store.workspace import Workspace, new_file

BYTES_A_TOKEN = 200
"""The memory that a task needs for each token of its shard."""

_WORD_PAIR = np.dtype([("key", "u8"), ("count", "i8")])
_BYTES_A_WORD_PAIR = 64
_NULL = -1


@dataclass(frozen=True)
class LinkCounts:
    """How often each pair of words is linked in the corpus."""

    pairs: StoredArray
    """The distinct pairs, each packed as `source id << 32 | target id`, in ascending order."""
    counts: StoredArray
    totals: tuple[StoredArray, StoredArray]
    """The number of links of each source word, and of each target word."""

    def word_costs(self, shard: ParallelCorpus, links: Links) -> list[NDArray[np.float32]]:
        """Return, for source tokens and for target tokens, -ln of the mean p(token | a word that it is linked to).

        No link leaves a phrase pair, so -ln of a pair's lexical weight is the sum of its tokens' costs.
        """
        positions, pairs = _linked_pairs(shard, links)
        distinct, numbers = np.unique(pairs, return_inverse=True)
        counts = self.counts.mapped[np.searchsorted(self.pairs.mapped, distinct)]
        costs = []
        for at, given, totals in zip(positions, _words(distinct)[::-1], self.totals[::-1], strict=True):
            is_word = at != _NULL
            summed = np.bincount(at[is_word], (counts / totals.mapped[given])[numbers[is_word]])
            costs.append(np.log(np.bincount(at[is_word]) / summed).astype(np.float32))
        return costs


def count_links(
    text: AlignedText, vocabulary_sizes: tuple[int, int], workspace: Workspace, folder: Path, advance: Advance
) -> LinkCounts:
    shards = text.shards(workspace, BYTES_A_TOKEN)
    runs = list(workspace.map(partial(_count_shard, text, folder), tracked(shards, advance)))
    totals = [np.zeros(size, np.int64) for size in vocabulary_sizes]
    pairs, counts = new_file(folder), new_file(folder)
    with appending(pairs, np.uint64) as all_pairs, appending(counts, np.int64) as all_counts:
        for keys in external_sort.key_ranges(runs, workspace, _BYTES_A_WORD_PAIR):
            records = keys.read()
            distinct, starts = np.unique(records["key"], return_index=True)
            sums = np.add.reduceat(records["count"], starts)
            all_pairs.append(distinct)
            all_counts.append(sums)
            for total, words in zip(totals, _words(distinct), strict=True):
                np.add.at(total, words, sums)
    external_sort.delete(runs)
    source_totals, target_totals = (StoredArray.save(new_file(folder), total) for total in totals)
    return LinkCounts(StoredArray(pairs), StoredArray(counts), (source_totals, target_totals))


def _count_shard(text: AlignedText, folder: Path, sentences: range) -> external_sort.Run:
    pairs, counts = np.unique(_linked_pairs(*text.shard(sentences))[1], return_counts=True)
    records = np.empty(len(pairs), _WORD_PAIR)
    records["key"], records["count"] = pairs, counts
    return external_sort.save_run(folder, records)


def _linked_pairs(shard: ParallelCorpus, links: Links) -> tuple[list[NDArray[np.int64]], NDArray[np.uint64]]:
    """Return each link's source and target position, and its packed pair of words.

    Links to the null word are included, with the position `_NULL` on that side.
    """
    texts, linked = (shard.source.words, shard.target.words), links.in_corpus(shard)
    lone_sources, lone_targets = (
        np.flatnonzero(np.bincount(at, minlength=len(text)) == 0)
        for text, at in zip(texts, linked, strict=True)
    )
    positions = [
        np.concatenate([linked[0], lone_sources, np.full(len(lone_targets), _NULL)]),
        np.concatenate([linked[1], np.full(len(lone_sources), _NULL), lone_targets]),
    ]
    source, target = (np.append(text, np.uint64(0))[at] for text, at in zip(texts, positions, strict=True))
    return positions, source << np.uint64(32) | target


def _words(pairs: NDArray[np.uint64]) -> list[NDArray[np.uint32]]:
    """Unpack pairs into their source ids and target ids."""
    return [(pairs >> np.uint64(32)).astype(np.uint32), pairs.astype(np.uint32)]
