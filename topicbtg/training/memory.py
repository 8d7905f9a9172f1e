"""`--memory-limit`, and the workspace that keeps the stages within it."""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from topicbtg.cluster.checks import building_workers
from topicbtg.cluster.workers import LOCAL
from topicbtg.data.errors import InputError
from topicbtg.model_folder import PARTS
from topicbtg.models.store.workspace import Workspace

PROGRAM_BYTES = 500_000_000
"""Python, torch and the vocabularies of a corpus of some millions of pairs."""
LOWEST_LIMIT = 10**9
SCRATCH = "scratch"

_SMALLEST_TASK = 200_000_000
_PROCESS_BYTES = 120_000_000
"""A process with Python, Dask and numpy."""
_SIZE = re.compile(r"(\d{1,20}(?:\.\d+)?)\s*([mgt])(i?)b?", re.IGNORECASE)
_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def memory_bytes(limit: int | str | None) -> int:
    """A number is bytes, text is a size such as `8G`, and None is half of the machine or container."""
    if limit is None:
        return max(_machine_bytes() // 2, LOWEST_LIMIT)
    size = limit
    if isinstance(limit, str) and (match := _SIZE.fullmatch(limit.strip())):
        size = int(float(match[1]) * (1024 if match[3] else 1000) ** (2 + "mgt".index(match[2].lower())))
    elif isinstance(limit, str) and re.fullmatch(r"\d{1,20}", limit.strip()):
        size = int(limit)
    if not isinstance(size, int) or size < LOWEST_LIMIT:
        raise InputError(f"--memory-limit is {limit!r}; use a size of at least 1G with its unit, such as 8G.")
    return size


def _machine_bytes() -> int:
    sizes = [os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")]
    for path in _CONTAINER_LIMITS:
        with suppress(OSError, ValueError):
            sizes.append(int(Path(path).read_text(encoding="ascii")))
    return min(sizes)


@contextmanager
def open_workspace(model: Path, limit: int, threads: int, cluster: str | None = None) -> Iterator[Workspace]:
    """The caller holds the model's `building` lock, so any scratch files there are a killed run's."""
    memory, scratch = limit - PROGRAM_BYTES, model.resolve() / PARTS / SCRATCH
    if cluster == LOCAL:
        # The scheduler and the workers are on this machine, so they count against the limit too.
        threads = min(threads, (memory - _PROCESS_BYTES) // (_SMALLEST_TASK + _PROCESS_BYTES))
        memory -= (threads + 1) * _PROCESS_BYTES
    threads = min(threads, memory // _SMALLEST_TASK)
    shutil.rmtree(scratch, ignore_errors=True)
    scratch.mkdir()
    try:
        with building_workers(cluster, threads, model, scratch) as workers:
            yield Workspace(workers.executor, workers.slots, threads, memory, scratch)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
