"""Interpolated modified Kneser-Ney estimation (Chen and Goodman 1998), with the conventions of `lmplz`.

The text's tokens are gathered by the word before them, which is enough to estimate: see csrc/kneser_ney/estimate.hh.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from topicbtg.data.progress import Advance, ignore_progress, tracked
from topicbtg.data.text.vocabulary import UNKNOWN
from topicbtg.data.text.word_ids import Sentences
from topicbtg.models.lm import _kneser_ney
from topicbtg.models.store import external_sort
from topicbtg.models.store.disk_arrays import StoredArray, StoredRows
from topicbtg.models.store.workspace import Workspace, new_file

FALLBACK_DISCOUNTS = (0.0, 0.5, 1.0, 1.5)

_BYTES_A_ROW = 130
_BYTES_A_ROW_AND_ORDER = 130
"""Without pruning, a row may give a probability and a back-off at each order."""


@dataclass(frozen=True)
class Estimate:
    runs: list[external_sort.Run]
    """Probabilities and back-offs, keyed by last word. Two ids past the vocabulary are a sentence's start and end."""
    order: int
    fallback_orders: list[int]
    """Orders whose counts were too few or too regular to give discounts."""


def estimate(
    texts: Sequence[StoredRows],
    vocabulary_size: int,
    minimum_counts: Sequence[int],
    workspace: Workspace,
    folder: Path,
    advance: Advance = ignore_progress,
) -> Estimate:
    """There is one minimum count for each order. They start at 1 and never fall."""
    order = len(minimum_counts)
    shape = {"order": order, "vocabulary_size": vocabulary_size}
    size = workspace.portion(sum(len(text.values) for text in texts), _BYTES_A_ROW)
    shards = [(text, shard) for text in texts for shard in text.shards(size)]
    rows = list(workspace.map(partial(_make_rows, shape, folder), tracked(shards, advance, 0.2)))

    parts, with_count = [], np.zeros((order, 4), np.int64)
    predecessors = np.zeros(vocabulary_size + 2, np.int64)
    ranges = tracked(external_sort.key_ranges(rows, workspace, _BYTES_A_ROW_AND_ORDER * order), advance, 0.4)
    for part, its_with_count, words, counts in workspace.map(partial(_count, shape, folder), ranges):
        parts.append(part)
        with_count += its_with_count
        predecessors[words] += counts
    external_sort.delete(rows)
    with_count[0] = np.bincount(np.minimum(predecessors, 5), minlength=6)[1:5]

    found = list(map(_discounts, with_count.tolist()))
    discounts = np.array([each or FALLBACK_DISCOUNTS for each in found])
    probabilities, unigrams = _unigrams(predecessors, discounts[0], start=vocabulary_size)
    stored = StoredArray.save(new_file(folder), probabilities)
    task = partial(_estimate, shape, discounts, np.array(minimum_counts, np.int64), stored, folder)
    runs = [external_sort.save_run(folder, unigrams), *workspace.map(task, tracked(parts, advance, 0.4))]
    for part in parts:
        part.path.unlink()
    return Estimate(runs, order, [length for length, each in enumerate(found, 1) if each is None])


def _make_rows(shape: dict[str, int], folder: Path, shard: tuple[StoredRows, range]) -> external_sort.Run:
    text, sentences = shard
    rows = _kneser_ney.make_rows(Sentences(*text.read(sentences)), shape)
    return external_sort.save_run(folder, external_sort.sorted_by_key(rows))


def _count(
    shape: dict[str, int], folder: Path, contexts: external_sort.KeyRange
) -> tuple[StoredArray, NDArray[np.int64], NDArray[np.uint32], NDArray[np.int64]]:
    """The sorted rows, their counts of counts, and the words that follow these contexts, with how many each does."""
    rows = contexts.read()
    with_count, bigram_words = _kneser_ney.count_rows(rows, shape)
    return StoredArray.save(new_file(folder), rows), with_count, *np.unique(bigram_words, return_counts=True)


def _estimate(
    shape: dict[str, int],
    discounts: NDArray[np.float64],
    minimum_counts: NDArray[np.int64],
    unigrams: StoredArray,
    folder: Path,
    rows: StoredArray,
) -> external_sort.Run:
    entries = _kneser_ney.estimate_rows(rows.map(), shape, discounts, minimum_counts, unigrams.mapped)
    return external_sort.save_run(folder, external_sort.sorted_by_key(entries))


def _discounts(with_count: list[int]) -> tuple[float, ...] | None:
    """From the numbers of n-grams whose adjusted count is 1, 2, 3 and 4."""
    if not all(with_count[:3]):
        return None
    y = with_count[0] / (with_count[0] + 2 * with_count[1])
    discounts = [count - (count + 1) * y * with_count[count] / with_count[count - 1] for count in (1, 2, 3)]
    return (0.0, *discounts) if all(discount > 0 for discount in discounts) else None


def _unigrams(
    predecessors: NDArray[np.int64], discounts: NDArray[np.float64], start: int
) -> tuple[NDArray[np.float64], external_sort.Records]:
    """Every word's probability, and the entries of those in the model."""
    words = np.union1d(np.flatnonzero(predecessors), [UNKNOWN, start])
    discounted, total = predecessors - discounts[np.minimum(predecessors, 3)], predecessors.sum()
    probabilities = (discounted + (total - discounted.sum()) / (len(words) - 1)) / total
    probabilities[start] = 1
    entries = np.zeros(len(words), _kneser_ney.ENTRY)
    entries["key"], entries["probability"] = words, np.log10(probabilities[words])
    return probabilities, entries
