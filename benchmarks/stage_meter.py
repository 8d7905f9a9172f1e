"""Measures each training stage of this process: time, peak resident memory and temporary files. Linux only."""

import os
import re
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from topicbtg.model_folder import PARTS
from topicbtg.training.memory import SCRATCH

_SECONDS_BETWEEN_LOOKS = 0.2


class StageMeter:
    """A stopwatch for time, memory and disk.

    Memory is the kernel's own high-water mark. The disk is polled, so a brief peak can be missed.
    """

    def __init__(self, model: Path) -> None:
        self._parts = model.resolve() / PARTS
        self._lock = threading.Lock()
        self._restart()
        threading.Thread(target=self._watch_disk, daemon=True).start()

    def lap(self) -> dict[str, float]:
        """Return the cost since the last lap. `disk_bytes` is the peak size of scratch files and unfinished parts."""
        with self._lock:
            peak = re.findall(r"VmHWM:\s*(\d+) kB", Path("/proc/self/status").read_text(encoding="utf-8"))[0]
            cost = {
                "wall_seconds": time.perf_counter() - self._wall,
                "cpu_seconds": time.process_time() - self._cpu,
                "memory_bytes": int(peak) * 1024,
                "disk_bytes": self._disk,
            }
            self._restart()
        return cost

    def _restart(self) -> None:
        # Writing 5 resets the kernel's high-water mark of resident memory.
        Path("/proc/self/clear_refs").write_text("5", encoding="ascii")
        self._wall, self._cpu, self._disk = time.perf_counter(), time.process_time(), 0

    def _watch_disk(self) -> None:
        while True:
            with self._lock:
                self._disk = max(self._disk, sum(self._file_sizes()))
            time.sleep(_SECONDS_BETWEEN_LOOKS)

    def _file_sizes(self) -> Iterator[int]:
        for top in (self._parts / SCRATCH, *self._parts.glob("*.partial")):
            for folder, _, names in os.walk(top):
                for name in names:
                    with suppress(FileNotFoundError):
                        yield Path(folder, name).stat().st_blocks * 512
        # KenLM deletes its temporary files as soon as it has opened them.
        for descriptor in Path("/proc/self/fd").iterdir():
            with suppress(FileNotFoundError):
                if (status := descriptor.stat()).st_nlink == 0:
                    yield status.st_blocks * 512
