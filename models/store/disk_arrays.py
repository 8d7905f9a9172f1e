"""Arrays in files, read and written a piece at a time so that their size costs no memory.

A page of a mapped file counts as the process's memory until the mapping is closed. So `read` copies and closes,
and only `mapped`, which is for random access, keeps one open.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any, BinaryIO, Self

import numpy as np
from numpy.typing import DTypeLike, NDArray

from topicbtg.data.text.word_ids import offsets_of

_OFFSETS_AT_ONCE = 1 << 20
_ROWS_AT_ONCE = 20_000
HEADER_LOCK = threading.Lock()
"""Held while numpy parses a file's header with `ast`, which in Python 3.11 can fail in two threads at once."""


@dataclass(frozen=True)
class StoredArray:
    """An array in a `.npy` file. Pickling one sends only its path, so a task can take or return it cheaply."""

    path: Path

    @classmethod
    def save(cls, path: Path, array: NDArray[Any]) -> Self:
        with appending(path, array.dtype, array.shape[1:]) as writer:
            writer.append(array)
        return cls(path)

    def __reduce__(self) -> tuple[type[Self], tuple[Path]]:
        return type(self), (self.path,)

    def __len__(self) -> int:
        return len(self.map())

    def map(self) -> NDArray[Any]:
        """Map the file into memory, read-only. The mapping closes when its last view is freed."""
        with HEADER_LOCK:
            return np.asarray(np.lib.format.open_memmap(self.path, mode="r"))

    @cached_property
    def mapped(self) -> NDArray[Any]:
        """A mapping that stays open with this object, and that all threads share."""
        return self.map()

    def read(self, start: int = 0, stop: int | None = None) -> NDArray[Any]:
        return self.map()[start:stop].copy()

    def consume(self) -> NDArray[Any]:
        """Read the whole array and delete its file, as the receiver of a task's result does."""
        with HEADER_LOCK:
            array = np.load(self.path)
        self.path.unlink()
        return np.asarray(array)

    def pieces(self, size: int = 1 << 20) -> Iterator[NDArray[Any]]:
        """Read the array from start to end, `size` rows at a time."""
        return (self.read(start, start + size) for start in range(0, len(self), size))


@dataclass(frozen=True)
class StoredRows:
    """A ragged array on disk, such as a list of sentences: row i is `values[offsets[i] : offsets[i + 1]]`."""

    values: StoredArray
    offsets: StoredArray

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def read(self, rows: range) -> tuple[NDArray[Any], NDArray[np.int64]]:
        """Return the values of consecutive rows, and their offsets shifted to start at 0."""
        offsets = self.offsets.read(rows.start, rows.stop + 1)
        return self.values.read(offsets[0], offsets[-1]), offsets - offsets[0]

    def lengths(self, rows: range) -> NDArray[np.int64]:
        return np.diff(self.offsets.read(rows.start, rows.stop + 1))

    def take(self, rows: NDArray[np.int64]) -> tuple[NDArray[Any], NDArray[np.int64]]:
        """Return the values and offsets of scattered rows, as `read` does. `rows` must be in ascending order."""
        values, lengths = [self.values.read(0, 0)], [np.empty(0, np.int64)]
        for near in np.split(rows, np.flatnonzero(np.diff(rows // _ROWS_AT_ONCE)) + 1) if len(rows) else ():
            all_values, offsets = self.read(range(near[0], near[-1] + 1))
            is_taken = np.zeros(len(offsets) - 1, bool)
            is_taken[near - near[0]] = True
            values.append(all_values[np.repeat(is_taken, np.diff(offsets))])
            lengths.append(np.diff(offsets)[is_taken])
        return np.concatenate(values), offsets_of(np.concatenate(lengths))

    def shards(self, size: int) -> list[range]:
        """Divide the rows into consecutive ranges with about `size` values each."""
        ends, total = {0, len(self)}, len(self.values)
        for first in range(0, len(self), _OFFSETS_AT_ONCE):
            offsets = self.offsets.read(first, first + _OFFSETS_AT_ONCE + 1)
            marks = np.arange((offsets[0] // size + 1) * size, min(offsets[-1] + 1, total), size)
            ends.update((first + np.searchsorted(offsets, marks)).tolist())
        return [range(*run) for run in pairwise(sorted(ends))]


class ArrayWriter:
    """Appends rows to an open `.npy` file. Get one from `appending`."""

    def __init__(self, file: BinaryIO, dtype: DTypeLike, row_shape: tuple[int, ...]) -> None:
        self._file, self._dtype, self._row_shape = file, np.dtype(dtype), row_shape
        self.length = 0

    def append(self, rows: NDArray[Any]) -> None:
        self._file.write(np.ascontiguousarray(rows, self._dtype).reshape(-1).view(np.uint8).data)
        self.length += len(rows)

    def write_header(self) -> None:
        """Write the current shape at the start of the file.

        numpy pads the header, so a larger row count overwrites no data.
        """
        self._file.seek(0)
        header = {"descr": np.lib.format.dtype_to_descr(self._dtype), "fortran_order": False}
        np.lib.format.write_array_header_1_0(self._file, header | {"shape": (self.length, *self._row_shape)})


@contextmanager
def appending(path: Path, dtype: DTypeLike, row_shape: tuple[int, ...] = ()) -> Iterator[ArrayWriter]:
    """Open a `.npy` file to write in pieces. The bytes are those that `numpy.save` would write for all the rows."""
    with path.open("wb") as file:
        writer = ArrayWriter(file, dtype, row_shape)
        writer.write_header()
        yield writer
        writer.write_header()


@dataclass(frozen=True)
class RowWriter:
    """Appends rows to the two files of a `StoredRows`. Get one from `appending_rows`."""

    values: ArrayWriter
    offsets: ArrayWriter

    def append(self, values: NDArray[Any], offsets: NDArray[np.int64]) -> None:
        """Add rows, given as `StoredRows.read` returns them: values, and offsets that start at 0."""
        self.offsets.append(self.values.length + offsets[1:])
        self.values.append(values)


@contextmanager
def appending_rows(
    values: Path, offsets: Path, dtype: DTypeLike, row_shape: tuple[int, ...] = ()
) -> Iterator[RowWriter]:
    with appending(values, dtype, row_shape) as value_writer, appending(offsets, np.int64) as offset_writer:
        offset_writer.append(np.zeros(1, np.int64))
        yield RowWriter(value_writer, offset_writer)
