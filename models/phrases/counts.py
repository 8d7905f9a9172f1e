"""Extracts every phrase pair that is consistent with the word links, with its counts and lexical weights.

Occurrences of pairs ("sightings") are first sorted by target phrase, which gives count(source, target) and
count(target). The summed pairs are then sorted by source phrase for the caller. csrc/phrases/pairs.hh defines the
records.
"""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from topicbtg.data.progress import Advance, share_of, tracked
from topicbtg.models.alignment.aligned_text import AlignedText
from topicbtg.models.phrases import _phrases, lexical_weights
from topicbtg.models.store import external_sort
from topicbtg.models.store.disk_arrays import StoredArray
from topicbtg.models.store.workspace import Workspace

_BYTES_A_PAIR = 200
"""The peak memory that a task needs for each pair, in any step."""


@dataclass(frozen=True)
class PairCounts:
    """The distinct phrase pairs with their counts, in files sorted by source phrase."""

    runs: list[external_sort.Run]
    totals: NDArray[np.int64]
    """The corpus-wide counts that smoothing needs: `PairTotals` in csrc/phrases/merge.hh."""

    def __len__(self) -> int:
        return external_sort.record_count(self.runs)

    @property
    def repeat_rate(self) -> float:
        """The Good-Turing estimate of how often a pair that was seen once occurs in as much new text, at most 1."""
        _, _, once, twice = self.totals[:4].tolist()
        return float(min(2 * (twice + 1) / (once + 1), 1))

    def by_source(self, workspace: Workspace) -> list[external_sort.KeyRange]:
        """Divide the pairs among tasks, keeping all the translations of a source phrase together."""
        return external_sort.key_ranges(self.runs, workspace, _BYTES_A_PAIR)


def count_pairs(
    text: AlignedText,
    vocabulary_sizes: tuple[int, int],
    longest: int,
    workspace: Workspace,
    folder: Path,
    advance: Advance,
    *,
    in_word_order: bool,
) -> PairCounts:
    """Extract and count the phrase pairs of `text`, into files in `folder`.

    With `in_word_order` the result is sorted by the first two source words, as the trie needs. Otherwise it is sorted
    by the source phrase's hash, as forced decoding needs.
    """
    link_counts = lexical_weights.count_links(
        text, vocabulary_sizes, workspace, folder, share_of(advance, 0.1)
    )
    extract = partial(_extract, text, link_counts, longest, workspace.task_memory // _BYTES_A_PAIR, folder)
    shards = text.shards(workspace, lexical_weights.BYTES_A_TOKEN)
    sightings = [run for runs in workspace.map(extract, tracked(shards, advance, 0.5)) for run in runs]

    add_up = partial(_add_up, text.source.values if in_word_order else None, folder)
    ranges = external_sort.key_ranges(sightings, workspace, _BYTES_A_PAIR)
    sums = list(workspace.map(add_up, tracked(ranges, advance, 0.4)))
    external_sort.delete(sightings)
    return PairCounts([run for run, _ in sums], np.sum([totals for _, totals in sums], axis=0))


def _extract(
    text: AlignedText,
    link_counts: lexical_weights.LinkCounts,
    longest: int,
    pairs_a_run: int,
    folder: Path,
    sentences: range,
) -> list[external_sort.Run]:
    """Extract the pairs of one shard, as runs sorted by target phrase."""
    shard, links = text.shard(sentences)
    starts = [int(side.offsets.map()[sentences.start]) for side in (text.source, text.target)]
    costs = link_counts.word_costs(shard, links)
    runs, done = [], 0
    while done < len(shard):
        sightings, done = _phrases.extract_pairs(
            shard, links, starts, costs, longest, done, max(pairs_a_run, 1)
        )
        runs.append(
            external_sort.save_run(folder, _phrases.combine_sightings(external_sort.sorted_by_key(sightings)))
        )
    return runs


def _add_up(
    source_text: StoredArray | None, folder: Path, targets: external_sort.KeyRange
) -> tuple[external_sort.Run, NDArray[np.int64]]:
    """Sum the sightings of a range of target phrases. Returns a run sorted by source phrase, and its totals."""
    pairs, totals = _phrases.sum_sightings(
        targets.read(), None if source_text is None else source_text.mapped
    )
    return external_sort.save_run(folder, external_sort.sorted_by_key(pairs)), totals
