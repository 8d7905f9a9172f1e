"""Every phrase pair that the word links allow, with its counts and lexical weights.

The pairs are gathered by target phrase, which gives their counts and the target's. The caller then reads them by
source phrase. csrc/phrases/pairs.hh has the records.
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
"""Of a task's memory, at the worst moment of any step."""


@dataclass(frozen=True)
class PairCounts:
    runs: list[external_sort.Run]
    totals: NDArray[np.int64]
    """PairTotals, in csrc/phrases/merge.hh."""

    def __len__(self) -> int:
        return external_sort.record_count(self.runs)

    def by_source(self, workspace: Workspace) -> list[external_sort.KeyRange]:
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
    """Source phrases go by their first two words or, if not `in_word_order`, by their hashes."""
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
    pairs, totals = _phrases.sum_sightings(
        targets.read(), None if source_text is None else source_text.mapped
    )
    return external_sort.save_run(folder, external_sort.sorted_by_key(pairs)), totals
