"""Writes a phrase table from a stream of source phrases, holding only the trie's first level in memory."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from topicbtg.data.text.word_ids import offsets_of
from topicbtg.models.phrases.table import NODE, OPTION, read_offsets, write_offsets
from topicbtg.models.store.disk_arrays import ArrayWriter, StoredArray, appending
from topicbtg.models.store.workspace import new_file


@dataclass(frozen=True)
class Entries:
    """A slice of the table: source phrases sorted by word ids, with their options.

    Phrases that start with the same two words must all be in one slice.
    """

    phrases: NDArray[np.uint32]
    """[phrases, longest], padded with 0."""
    option_counts: NDArray[np.uint16]
    options: NDArray[np.void]
    """The options of all the phrases, end to end; `option_counts` says how many each phrase has."""


@dataclass(frozen=True)
class StoredEntries:
    """`Entries` in scratch files, as a task returns them."""

    arrays: list[StoredArray]

    @classmethod
    def save(cls, folder: Path, entries: Entries) -> Self:
        return cls([StoredArray.save(new_file(folder), array) for array in vars(entries).values()])

    def consume(self) -> Entries:
        return Entries(*(array.consume() for array in self.arrays))


def write_table(
    folder: Path, stream: Iterable[Entries], vocabulary_size: int, longest: int, scratch: Path
) -> int:
    """Write `nodes.npy` and `options.npy`, and return the number of options."""
    words = np.zeros(vocabulary_size, NODE)
    words["word"] = np.arange(vocabulary_size)
    child_counts = np.zeros(vocabulary_size, np.int64)
    paths = [new_file(scratch) for _ in range(1, longest)]
    with ExitStack() as files:
        options = files.enter_context(appending(folder / "options.npy", OPTION))
        levels = [files.enter_context(appending(path, NODE)) for path in paths]
        for entries in stream:
            _add(entries, options.length, words, child_counts, levels)
            options.append(entries.options)
    write_offsets(words["children"], offsets_of(child_counts)[:-1])

    with appending(folder / "nodes.npy", NODE) as nodes:
        for piece in _breadth_first(words, list(map(StoredArray, paths))):
            nodes.append(piece)
    return options.length


def _add(
    entries: Entries,
    first_option: int,
    words: NDArray[np.void],
    child_counts: NDArray[np.int64],
    levels: list[ArrayWriter],
) -> None:
    """Add a slice's trie nodes: those of depth 1 to `words`, and the deeper ones to one file for each depth.

    Child offsets are relative to the start of the next level, until `_breadth_first` makes them absolute.
    """
    phrases = entries.phrases
    lengths = np.count_nonzero(phrases, axis=1)
    shared = np.zeros(len(phrases), np.int64)
    shared[1:] = (phrases[1:] != phrases[:-1]).argmax(axis=1)
    option_starts = first_option + offsets_of(entries.option_counts)

    def rows_that_open(length: int) -> NDArray[np.intp]:
        """Return the rows whose first `length` words are a new prefix, and so need a node."""
        return np.flatnonzero((shared < length) & (length <= lengths))

    def nodes_of(rows: NDArray[np.intp], length: int) -> NDArray[np.void]:
        nodes = np.zeros(len(rows), NODE)
        nodes["word"] = phrases[rows, length - 1]
        nodes["option_count"] = entries.option_counts[rows] * (lengths[rows] == length)
        write_offsets(nodes["options"], option_starts[rows])
        return nodes

    alone = np.flatnonzero(lengths == 1)
    words[phrases[alone, 0]] = nodes_of(alone, 1)
    rows = rows_that_open(2)
    np.add.at(child_counts, phrases[rows, 0], 1)
    for length, level in enumerate(levels, 2):
        nodes, children = nodes_of(rows, length), rows_that_open(length + 1)
        if length <= len(levels):
            write_offsets(nodes["children"], levels[length - 1].length + np.searchsorted(children, rows))
        level.append(nodes)
        rows = children


def _breadth_first(words: NDArray[np.void], levels: list[StoredArray]) -> Iterator[NDArray[np.void]]:
    """Yield the nodes level by level, with absolute child offsets, and then the end marker."""
    next_level = 0
    for size, pieces in [(len(words), [words]), *((len(level), level.pieces()) for level in levels)]:
        next_level += size
        for nodes in pieces:
            write_offsets(nodes["children"], read_offsets(nodes["children"]) + next_level)
            yield nodes
    end_marker = np.zeros(1, NODE)
    write_offsets(end_marker["children"], np.array([next_level]))
    yield end_marker
