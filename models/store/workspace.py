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
"""The most memory that one task is given, in bytes. Larger tasks are no faster."""


@dataclass(frozen=True)
class Workspace:
    executor: Executor
    """Runs the tasks, perhaps on other machines that see the scratch folder and the model under the same paths."""
    slots: int
    """How many tasks the executor runs at once."""
    threads: int
    """How many threads to use for work that stays in this process."""
    memory: int
    """Bytes for a stage's data, over all its threads: `--memory-limit` less what the program itself takes."""
    scratch: Path

    @property
    def task_memory(self) -> int:
        return min(self.memory // self.threads, LARGEST_TASK)

    def portion(self, items: int, bytes_each: int) -> int:
        """Return how many items one task should take: no more than fit in memory, and leaving work for every worker."""
        return max(min(self.task_memory // bytes_each, -(-items // (2 * self.slots))), 1)

    def map(self, task: Callable[[Job], Result], jobs: Iterable[Job]) -> Iterator[Result]:
        """Run `task` on each job in parallel and yield the results in order, submitting only a few jobs ahead.

        The task and the jobs must be picklable and small; pass large data in files. A task runs again if its worker is
        lost, so it must delete nothing and write only to a `new_file`.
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
        """Create a temporary folder in the scratch folder, and delete it on exit."""
        with tempfile.TemporaryDirectory(dir=self.scratch, ignore_cleanup_errors=True) as name:
            # A temporary folder is private by default, but a worker may run as another user of the shared disk.
            Path(name).chmod(self.scratch.stat().st_mode)
            yield Path(name)


@dataclass
class TaskProgress:
    """The progress callback of a long task, which fills `share` of its stage's progress bar.

    A copy that is pickled to another process reports nothing, so call `finish` when the task returns.
    """

    advance: Advance
    share: float
    done: float = 0

    def __call__(self, part: float) -> None:
        self.done += part
        self.advance(part * self.share)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (ignore_progress, self.share)

    def finish(self) -> None:
        """Report whatever the task has not reported itself."""
        self(max(1 - self.done, 0))


def new_file(folder: Path) -> Path:
    """Return a unique path in `folder`, so that even two runs of one task never write the same file."""
    return folder / uuid.uuid4().hex
