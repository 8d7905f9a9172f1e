"""What a training stage may use: workers, memory and a scratch folder."""

import tempfile
import uuid
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, wait
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from topicbtg.data.progress import Advance, ignore_progress

Job = TypeVar("Job")
Result = TypeVar("Result")

LARGEST_TASK = 512 << 20
"""Bytes. A larger task is no faster."""


@dataclass(frozen=True)
class Workspace:
    executor: Executor
    """Its workers may be other machines, which see the scratch folder and the model under the same paths."""
    slots: int
    """How many tasks the executor runs at once."""
    threads: int
    """For work that stays in this process."""
    memory: int
    """Bytes for a stage's own data, in all its threads: the limit, less what the program itself takes."""
    scratch: Path

    @property
    def task_memory(self) -> int:
        return min(self.memory // self.threads, LARGEST_TASK)

    def portion(self, items: int, bytes_each: int) -> int:
        """How many of the items one task should take: no more than its memory holds, and some for every worker."""
        return max(min(self.task_memory // bytes_each, -(-items // (2 * self.slots))), 1)

    def map(self, task: Callable[[Job], Result], jobs: Iterable[Job]) -> Iterator[Result]:
        """Yields the results in order, and takes only a few jobs ahead.

        The task and the jobs must pickle, and be small: large data goes by file. A lost worker's task runs
        again, so a task deletes nothing and writes only to a `new_file`.
        """
        pending: deque[Future[Result]] = deque()
        try:
            for job in jobs:
                pending.append(self.executor.submit(task, job))
                if len(pending) > 2 * self.slots:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        except Exception:
            # The scratch folder cannot be cleared while a task still writes to it.
            wait([future for future in pending if not future.cancel()])
            raise

    @contextmanager
    def folder(self) -> Iterator[Path]:
        """An empty folder, deleted afterwards."""
        with tempfile.TemporaryDirectory(dir=self.scratch, ignore_cleanup_errors=True) as name:
            # A worker may be another user of the shared disk.
            Path(name).chmod(self.scratch.stat().st_mode)
            yield Path(name)


@dataclass
class TaskProgress:
    """A long task's share of a stage. In another process it is silent, and `finish` reports it all."""

    advance: Advance
    share: float
    done: float = 0

    def __call__(self, part: float) -> None:
        self.done += part
        self.advance(part * self.share)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (ignore_progress, self.share)

    def finish(self) -> None:
        self(max(1 - self.done, 0))


def new_file(folder: Path) -> Path:
    """A name that no other task has, even a second run of this one."""
    return folder / uuid.uuid4().hex
