"""Says what a run will take, and refuses one that the disk cannot hold."""

import shutil
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path

from topicbtg.data.errors import InputError
from topicbtg.data.progress import Reporter
from topicbtg.model_folder import PARTS
from topicbtg.training.estimate import Need, peak_disk, peak_memory

_MARGIN = 1.25
"""The factor by which the estimate may be wrong, in either direction."""


class RoomCheck:
    """Checks the free disk before each part is built, so a run that has nothing to build needs no room."""

    def __init__(
        self, model: Path, estimate: Callable[[], Mapping[str, Need]], memory_limit: int, reporter: Reporter
    ) -> None:
        self._model, self._memory_limit, self._reporter = model, memory_limit, reporter
        self._estimate = cache(estimate)
        self._has_spoken = False

    def __call__(self, part: str) -> None:
        if part not in self._estimate():
            return
        # A new text changes every part. Otherwise those that are there may well be kept.
        coming = {
            name: need
            for name, need in self._estimate().items()
            if part in ("text", name) or not any((self._model / PARTS).glob(f"{name}-{'?' * 16}"))
        }
        disk, free = peak_disk(coming.values()), shutil.disk_usage(self._model).free
        if disk > free * _MARGIN:
            raise InputError(
                f"Training needs about {_size(disk)} of disk for {self._model}, which has {_size(free)} free. "
                "Make room, give --model a folder on a larger disk, or lower phrases.longest with --set."
            )
        if not self._has_spoken:
            self._has_spoken = True
            self._tell(coming, disk, free)

    def _tell(self, coming: Mapping[str, Need], disk: float, free: int) -> None:
        memory, kept = peak_memory(coming.values()), sum(need.part for need in coming.values())
        doubt = f" Only {_size(free)} is free, which may be too little." if disk * _MARGIN > free else ""
        self._reporter.notice(
            f"Training will take about {_size(memory)} of memory and {_size(disk)} of disk, of which "
            f"{_size(kept)} stays.{doubt}"
        )
        if "lm" in coming and peak_memory([coming["lm"]]) > self._memory_limit:
            self._reporter.notice(
                f"KenLM holds the whole language model in memory to build it, about {_size(coming['lm'].memory)}, "
                "whatever --memory-limit says. For a smaller one, add --set lm.minimum_counts=1,2,2."
            )


def _size(count: float) -> str:
    return f"{count / 1e9:,.1f} GB" if count >= 1e9 else f"{max(count / 1e6, 0.1):,.{int(count < 1e7)}f} MB"
