"""A parallel map over a stream, in bounded memory."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from queue import SimpleQueue
from typing import TypeVar

from topicbtg.options import thread_pool

Job = TypeVar("Job")
Result = TypeVar("Result")

_JOBS_AHEAD = 4


def map_in_order(work: Callable[[Job], Result], jobs: Iterator[Job], threads: int) -> Iterator[Result]:
    """Yields each result as soon as those before it are out, even while `jobs` is waiting for its input."""
    if threads == 1:
        yield from map(work, jobs)
        return
    pending: SimpleQueue[Future[Result] | BaseException | None] = SimpleQueue()
    room = threading.Semaphore(_JOBS_AHEAD * threads)

    with thread_pool(threads) as executor:

        def feed() -> None:
            try:
                for job in jobs:
                    room.acquire()
                    pending.put(executor.submit(work, job))
                pending.put(None)
            except BaseException as error:
                pending.put(error)

        # A daemon, because nothing can interrupt a read from a pipe.
        threading.Thread(target=feed, daemon=True).start()
        try:
            while (next_up := pending.get()) is not None:
                if isinstance(next_up, BaseException):
                    raise next_up
                yield next_up.result()
                room.release()
        finally:
            # The feeder wakes, finds the pool shut and ends.
            executor.shutdown(wait=False, cancel_futures=True)
            room.release()
