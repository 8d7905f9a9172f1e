"""Options that mean the same wherever they apply."""

import os
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from topicbtg.data.errors import InputError

PathLike = str | os.PathLike[str]
MOST_THREADS = 1024


def require_range(option: str, value: int, lowest: int, highest: int) -> None:
    if not hasattr(value, "__index__") or not lowest <= value <= highest:
        raise InputError(f"{option} is {value!r}; use a whole number from {lowest} to {highest}.")


def require_seed(seed: int) -> None:
    require_range("--seed", seed, 0, 2**31 - 1)


def thread_count(threads: int | None) -> int:
    """None means every core that this process may use."""
    if threads is None:
        return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    require_range("--threads", threads, 1, MOST_THREADS)
    return threads


def path_list(paths: PathLike | Sequence[PathLike]) -> list[Path]:
    return [Path(paths)] if isinstance(paths, str | os.PathLike) else [Path(path) for path in paths]


def require_new_output(option: str, output: PathLike | None, inputs: Iterable[PathLike | None]) -> None:
    if output is None or not Path(output).is_file():
        return
    for path in map(Path, filter(None, inputs)):
        if path.exists() and (path.samefile(output) or path.resolve() in Path(output).resolve().parents):
            raise InputError(f"{option} {output} would overwrite an input. Choose another file.")


@contextmanager
def thread_pool(threads: int) -> Iterator[ThreadPoolExecutor]:
    """When the block ends early, drops the work that has not started. Ctrl-C does not wait for the rest."""
    executor = ThreadPoolExecutor(threads)
    interrupted = False
    try:
        yield executor
    except KeyboardInterrupt:
        interrupted = True
        raise
    finally:
        executor.shutdown(wait=not interrupted, cancel_futures=True)
