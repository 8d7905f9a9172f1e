"""Parallel maps over a stream, in bounded memory.

Input is read by daemon threads, because nothing can interrupt a read from a pipe.
"""

import threading
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import Executor, Future
from queue import SimpleQueue
from typing import TypeVar

from topicbtg.options import thread_pool

Job = TypeVar("Job")
Result = TypeVar("Result")

_JOBS_AHEAD = 4


def map_in_threads(
    work: Callable[[Job], Result], jobs: Iterator[Job], threads: int
) -> Generator[Result, None, None]:
    """Run `map_in_order` on a pool of `threads` threads, or a plain `map` for one thread."""
    if threads == 1:
        yield from map(work, jobs)
        return
    with thread_pool(threads) as executor:
        yield from map_in_order(work, jobs, executor, threads)


def map_in_order(
    work: Callable[[Job], Result], jobs: Iterator[Job], executor: Executor, slots: int
) -> Generator[Result, None, None]:
    """Run `work` on each job in parallel and yield the results in order, reading only a few jobs ahead.

    A result is yielded as soon as its turn comes, even while `jobs` is blocked on input. `slots` is how many tasks the
    executor runs at once.
    """
    pending: SimpleQueue[Future[Result] | BaseException | None] = SimpleQueue()
    room, ended = threading.Semaphore(_JOBS_AHEAD * slots), threading.Event()

    def feed() -> None:
        try:
            for job in jobs:
                room.acquire()
                if ended.is_set():
                    return
                pending.put(executor.submit(work, job))
            pending.put(None)
        except BaseException as error:
            pending.put(error)

    threading.Thread(target=feed, daemon=True).start()
    try:
        while (next_up := pending.get()) is not None:
            if isinstance(next_up, BaseException):
                raise next_up
            yield next_up.result()
            room.release()
    finally:
        ended.set()
        room.release()
        while not pending.empty():
            if isinstance(unwanted := pending.get(), Future):
                unwanted.cancel()


def bundled(jobs: Iterator[tuple[Job, int]], size: int) -> Iterator[list[Job]]:
    """Group (job, size) pairs into lists of jobs with a total size of up to about `size`.

    A bundle holds whatever has been read when it is asked for, so slow input gives small bundles and no delay.
    """
    changed = threading.Condition()
    ready: list[Job] = []
    filled, ended = 0, False
    errors: list[BaseException] = []

    def read() -> None:
        nonlocal filled, ended
        try:
            for job, job_size in jobs:
                with changed:
                    while filled >= size and not ended:
                        changed.wait()
                    if ended:
                        return
                    ready.append(job)
                    filled += max(job_size, 1)
                    changed.notify()
        except BaseException as error:
            errors.append(error)
        with changed:
            ended = True
            changed.notify()

    threading.Thread(target=read, daemon=True).start()
    try:
        while True:
            with changed:
                while not (ready or ended):
                    changed.wait()
                bundle, ready, filled = ready, [], 0
                changed.notify()
            if not bundle:
                break
            yield bundle
    finally:
        with changed:
            ended = True
            changed.notify()
    if errors:
        raise errors[0]
