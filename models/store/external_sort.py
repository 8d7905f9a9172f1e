"""Groups more records than memory holds. Tasks write sorted runs, and other tasks read one range of keys from all.

A record is a structured array's row with an unsigned field `key`. Equal keys are never parted, but their order is
arbitrary. So a reader that treats each key by itself, in any order of its records, gives the same result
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
    records: StoredArray
    length: int
    marks: NDArray[np.uint64]
    """Keys at even steps, which tell how the records are spread."""


@dataclass(frozen=True)
class KeyRange:
    runs: tuple[StoredArray, ...]
    low: int
    high: int

    def read(self) -> Records:
        """In the order of their keys."""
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
    """`records` are sorted by key."""
    keys = records["key"]
    stride = min(max(len(keys) // _FEWEST_MARKS, 1), _WIDEST_STRIDE)
    # Were the first mark always the first key, runs of like keys would all put their marks in the same places.
    phase = int(keys.sum()) % stride
    return Run(StoredArray.save(new_file(folder), records), len(keys), keys[phase::stride].astype(np.uint64))


def key_ranges(runs: Sequence[Run], workspace: Workspace, bytes_a_record: int) -> list[KeyRange]:
    """Rising ranges, none empty, for one task each. A key with more than a task's share makes its range larger."""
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
    """numpy moves records without fields several times as fast."""
    return records.view(f"V{records.itemsize}")
