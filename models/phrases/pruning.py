"""Writes a pack's phrase table, which is smaller than a trained one and reveals less.

The long pairs that were seen only once overlap, so whole training sentences could be pieced together from them. A
pack keeps every translation of a single word, every pair that was seen twice, and the most useful of the short pairs
that were seen once. Its target text is a sorted list of the distinct target phrases, in place of the corpus.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from topicbtg.data.text.word_ids import offsets_of
from topicbtg.models.phrases.table import PhraseTable, read_offsets, write_offsets
from topicbtg.models.phrases.usefulness import expected_uses
from topicbtg.models.store.part import save_arrays

_NODES_AT_ONCE = 1 << 18


@dataclass(frozen=True)
class TablePruning:
    """Which pairs stay, among those of several source words that were seen only once."""

    longest_source: int = 3
    longest_target: int = 4
    most: int = 900_000


@dataclass(frozen=True)
class _Options:
    """Some options, in the order of their nodes."""

    nodes: NDArray[np.int64]
    numbers: NDArray[np.int64]
    """Their indices in the table's options."""


def write_pruned(table: PhraseTable, folder: Path, pruning: TablePruning | None) -> int:
    """Writes the three arrays of a table, and returns how many options it has. Without `pruning`, all stay."""
    levels = list(_levels(table))
    kept = _chosen(table, levels, pruning)
    options = table.options.take(kept.numbers)
    target_text, starts = _shared_text(table.target_text, read_offsets(options["target"]), options["length"])
    write_offsets(options["target"], starts)

    old_nodes = _needed_nodes(table, levels, kept.nodes)
    nodes = table.nodes.take(old_nodes)
    firsts = np.searchsorted(kept.nodes, old_nodes)
    write_offsets(nodes["children"], np.searchsorted(old_nodes[:-1], read_offsets(nodes["children"])))
    write_offsets(nodes["options"], firsts)
    nodes["option_count"] = np.diff(firsts, append=len(options))
    save_arrays(folder, {"nodes": nodes, "options": options, "target_text": target_text})
    return len(options)


def _levels(table: PhraseTable) -> Iterator[range]:
    """The nodes of the one-word phrases, then those of the two-word phrases, and so on."""
    start = 0
    while start < (stop := table.children(start).start if start < len(table.nodes) - 1 else start):
        yield range(start, stop)
        start = stop


def _options_of(table: PhraseTable, level: range) -> Iterator[_Options]:
    """A level's options, in pieces."""
    for start in range(level.start, level.stop, _NODES_AT_ONCE):
        nodes = table.nodes[start : min(start + _NODES_AT_ONCE, level.stop)]
        counts, firsts = nodes["option_count"], read_offsets(nodes["options"])
        numbers = np.repeat(firsts - offsets_of(counts)[:-1], counts)
        numbers += np.arange(len(numbers))
        yield _Options(np.repeat(start + np.arange(len(nodes)), counts), numbers)


def _chosen(table: PhraseTable, levels: list[range], pruning: TablePruning | None) -> _Options:
    nodes, numbers, priorities = [], [], []
    for length, level in enumerate(levels, 1):
        for piece in _options_of(table, level):
            priority = np.full(len(piece.numbers), np.inf, np.float32)
            if pruning and length > 1:
                is_single = table.options["count"][piece.numbers] == 1
                priority[is_single] = -np.inf
                if length <= pruning.longest_source:
                    is_short = is_single & (table.options["length"][piece.numbers] <= pruning.longest_target)
                    short = piece.numbers[is_short]
                    ranks = short - read_offsets(table.nodes["options"][piece.nodes[is_short]])
                    priority[is_short] = expected_uses(table.options.take(short), ranks, length)
            wanted = priority > -np.inf
            nodes.append(piece.nodes[wanted])
            numbers.append(piece.numbers[wanted])
            priorities.append(priority[wanted])
    priority = np.concatenate(priorities)
    wanted, singles = np.ones(len(priority), bool), np.flatnonzero(priority < np.inf)
    if pruning:
        wanted[singles[np.argsort(-priority[singles], kind="stable")[pruning.most :]]] = False
    return _Options(np.concatenate(nodes)[wanted], np.concatenate(numbers)[wanted])


def _needed_nodes(
    table: PhraseTable, levels: list[range], with_options: NDArray[np.int64]
) -> NDArray[np.int64]:
    """In ascending order: every word's node, each node that has options or leads to some, and the end marker."""
    needed = [np.array([len(table.nodes) - 1])]
    below = np.empty(0, np.int64)
    for level in reversed(levels[1:]):
        is_needed = np.zeros(len(level), bool)
        first, last = np.searchsorted(with_options, [level.start, level.stop])
        is_needed[with_options[first:last] - level.start] = True
        first_children = read_offsets(table.nodes["children"][level.start : level.stop])
        is_needed[np.searchsorted(first_children, below, "right") - 1] = True
        below = level.start + np.flatnonzero(is_needed)
        needed.append(below)
    return np.concatenate([np.arange(len(levels[0])), *reversed(needed)])


def _shared_text(
    text: NDArray[np.uint32], starts: NDArray[np.int64], lengths: NDArray[np.uint8]
) -> tuple[NDArray[np.uint32], NDArray[np.int64]]:
    """The distinct phrases in sorted order, and where each given one starts. A phrase shares a longer one's start."""
    longest = int(lengths.max())
    words = np.zeros((len(starts), longest), ">u4")  # big-endian, so that rows sort as their bytes do
    for at in range(longest):
        words[lengths > at, at] = text[starts[lengths > at] + at]
    order = np.argsort(words.view(f"S{4 * longest}")[:, 0])
    words, lengths = words[order], lengths[order]
    is_word = np.arange(longest) < lengths[:, None]
    is_written = np.append(((words[:-1] != words[1:]) & is_word[:-1]).any(axis=1), True)
    new_starts = np.empty_like(starts)
    new_starts[order] = offsets_of(lengths * is_written)[:-1]
    return words[is_word & is_written[:, None]].astype(np.uint32), new_starts
