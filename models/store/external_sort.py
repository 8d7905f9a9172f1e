"""An external sort, which groups records by key when they do not fit in memory.

First, each task sorts some records and writes them to a file, a "run" (`save_run`). Then `key_ranges` divides the keys
among new tasks, and each of those reads its range from every run (`KeyRange.read`).

A record is a row of a structured array with an unsigned field `key`. Records with equal keys always fall in one range,
but in arbitrary order. So a reader that treats each key by itself, and ignores that order, gives the same result
whatever the memory limit and the number of workers.
"""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from topicbtg.models.store.disk_arrays import StoredArray
from topicbtg.models.store.workspace import Workspace, new_file

Records = NDArray[np.void]

_WIDEST_STRIDE = 1024
_FEWEST_MARKS = 256


@dataclass(frozen=True)
class Run:
    """A file of records sorted by key."""

    records: StoredArray
    length: int
    marks: NDArray[np.uint64]
    """An evenly spaced sample of the keys, from which `key_ranges` estimates their distribution."""


@dataclass(frozen=True)
class KeyRange:
    """The records of all runs with `low <= key < high`: the input of one task."""

    runs: tuple[StoredArray, ...]
    low: int
    high: int

    def read(self) -> Records:
        """Return the records, sorted by key."""
        pieces = []
        for run in self.runs:
            records = run.map()
            start = bisect_left(records["key"], self.low)
            stop = bisect_left(records["key"], self.high, start)
            pieces.append(_as_bytes(records[start:stop]).copy())
        joined = np.concatenate(pieces).view(records.dtype)
        del pieces
        return sorted_by_key(joined)


def sorted_by_key(records: Records) -> Records:
    order = np.argsort(np.ascontiguousarray(records["key"]))
    return _as_bytes(records).take(order).view(records.dtype)


def save_run(folder: Path, records: Records) -> Run:
    """Write records that are already sorted by key to a new file in `folder`."""
    keys = records["key"]
    stride = min(max(len(keys) // _FEWEST_MARKS, 1), _WIDEST_STRIDE)
    # Vary where the sample starts. Otherwise runs with similar keys would all sample the same few keys.
    phase = int(keys.sum()) % stride
    return Run(StoredArray.save(new_file(folder), records), len(keys), keys[phase::stride].astype(np.uint64))


def key_ranges(runs: Sequence[Run], workspace: Workspace, bytes_a_record: int) -> list[KeyRange]:
    """Divide the keys into ascending, non-empty ranges that each fit in one task's memory.

    A key is never split, so one with more records than a task should take makes its range larger.
    """
    size = workspace.portion(record_count(runs), bytes_a_record)
    runs = [run for run in runs if run.length]
    if not runs:
        return []
    marks = np.concatenate([run.marks for run in runs])
    order = np.argsort(marks)
    weights = np.repeat([run.length / len(run.marks) for run in runs], [len(run.marks) for run in runs])
    before = np.cumsum(weights[order]) - weights[order]
    cuts = np.unique(marks[order][np.flatnonzero(np.diff(before // size)) + 1])
    files = tuple(run.records for run in runs)
    return [KeyRange(files, *ends) for ends in pairwise([0, *cuts[cuts > marks.min()].tolist(), 1 << 64])]


def record_count(runs: Sequence[Run]) -> int:
    return sum(run.length for run in runs)


def delete(runs: Sequence[Run]) -> None:
    for run in runs:
        run.records.path.unlink()


def _as_bytes(records: Records) -> Records:
    """View records as opaque bytes, which numpy copies several times as fast as records with fields."""
    return records.view(f"V{records.itemsize}")
