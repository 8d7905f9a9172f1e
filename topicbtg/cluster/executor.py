"""Dask as a `concurrent.futures` executor, which turns a lost scheduler or stuck workers into one error, not a hang."""

import asyncio
import logging
import pickle
import threading
import uuid
from collections.abc import Callable, Coroutine
from concurrent.futures import Executor, Future
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

from distributed import Client, KilledWorker
from distributed.client import FutureCancelledError

from topicbtg.cluster.tasks import Unfit, packed
from topicbtg.data.errors import InputError

Result = TypeVar("Result")

START_SECONDS = 5.0
"""How long to wait for the scheduler to answer, and then again for its first worker to appear."""
LOST_SECONDS = 20.0
"""How long tasks wait for a silent scheduler, or for a worker after the last has gone."""
_LOOKS = 20
"""A timeout is counted as this many polls, and not by the clock, since a native call may stall this process."""
_LOGGERS = ("tornado.application", "distributed.client", "distributed.batched", "distributed.core")


class DaskExecutor(Executor):
    """Runs tasks through an asynchronous Dask client, on an event loop in a thread of its own.

    Call `connect` first. A task's exception reaches the caller unchanged, and a lost worker's tasks run again. Each
    worker runs `check` before its first task.
    """

    def __init__(self, check: Callable[[], None]) -> None:
        self._pack = partial(packed, uuid.uuid4().hex, pickle.dumps(check))
        self._address = ""
        self._client: Client = None
        self._waiting: set[asyncio.Task[Any]] = set()
        self._failure: InputError | None = None
        self._closing = threading.Lock()
        self._loop = asyncio.new_event_loop()
        # Without this, asyncio prints a request that a lost scheduler never answered when it is garbage-collected.
        self._loop.set_exception_handler(lambda loop, context: None)
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        for name in _LOGGERS:
            logging.getLogger(name).addFilter(self._is_foreign)

    def connect(self, address: str) -> int:
        """Connect to the scheduler and check every worker. Returns the workers' total number of threads."""
        self._address = address
        return self._start(self._connect).result()

    def submit(self, task: Callable[..., Result], /, *arguments: Any, **keywords: Any) -> Future[Result]:
        payload = self._pack(partial(task, *arguments, **keywords))
        with self._closing:
            if self._loop.is_closed():
                raise RuntimeError("cannot schedule new futures after shutdown")
            return self._start(self._run, payload)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """Close the connection. Unfinished tasks are always cancelled, whatever the arguments."""
        with self._closing:
            if self._loop.is_closed():
                return
            self._start(self._close).result()
            self._loop.call_soon_threadsafe(self._loop.stop)
            self._thread.join()
            self._loop.close()
            for name in _LOGGERS:
                logging.getLogger(name).removeFilter(self._is_foreign)

    def _is_foreign(self, record: logging.LogRecord) -> bool:
        """Filter the log, keeping only the records of other threads, such as those of the caller's own Dask client.

        Our client would log, with tracebacks, the same failures that we raise as plain errors.
        """
        return record.thread != self._thread.ident

    def _start(self, work: Callable[..., Coroutine[Any, Any, Result]], *arguments: Any) -> Future[Result]:
        return asyncio.run_coroutine_threadsafe(work(*arguments), self._loop)

    async def _connect(self) -> int:
        try:
            self._client = Client(
                self._address, timeout=START_SECONDS, set_as_default=False, asynchronous=True
            )
            # Something that is not a scheduler may accept the connection and then say nothing.
            await asyncio.wait_for(self._client, 1.2 * START_SECONDS)
        except Exception as error:
            reason = getattr(getattr(error.__cause__, "__cause__", None), "real_error", None) or error
            raise InputError(
                f"No Dask scheduler answers at {self._address} ({str(reason) or 'timed out'}). "
                "Start `dask scheduler` there, or give --cluster the address that it prints."
            ) from None
        threads = await self._threads(START_SECONDS)
        # A worker that is slow to answer is not refused, for its first task checks it too.
        with suppress(OSError):
            asking = self._client.run(pickle.loads, self._pack(int), on_error="return")
            for worker, answer in (await asyncio.wait_for(asking, START_SECONDS)).items():
                if refusal := _refusal(f"The worker {worker}", answer):
                    raise refusal
        self._watcher = asyncio.create_task(self._watch())
        return threads

    async def _threads(self, patience: float) -> int:
        """Wait up to `patience` seconds for usable workers, and return their total number of threads."""
        asking, fault = None, self._lost()
        for _ in range(_LOOKS):
            if self._client.status != "running":
                raise self._lost()
            asking = asking or asyncio.ensure_future(self._client.scheduler.identity())
            await asyncio.wait([asking], timeout=patience / _LOOKS)
            if asking.done():
                if asking.exception():
                    raise self._lost()
                workers = asking.result()["workers"]
                if not (found := self._fault(workers)):
                    return sum(int(worker["nthreads"]) for worker in workers.values())
                asking, fault = None, found
                await asyncio.sleep(patience / _LOOKS)
        raise fault

    def _fault(self, workers: dict[str, Any]) -> InputError | None:
        """Return the error to raise if no worker exists or a paused one holds up the work, and otherwise None."""
        if not workers:
            return InputError(
                f"The scheduler at {self._address} has no workers. Start some with "
                f"`dask worker {self._address}`; if there were any, their logs say why they ended."
            )
        # A paused worker with no running task will never free memory, and Dask may leave its queued tasks with it.
        tasks = {address: worker["metrics"].get("task_counts", {}) for address, worker in workers.items()}
        stuck = [
            each
            for each in workers
            if workers[each]["status"] == "paused" and not tasks[each].get("executing")
        ]
        for address in stuck:
            if tasks[address].get("ready") or len(stuck) == len(workers):
                return InputError(
                    f"The worker {address} has paused at its Dask memory limit, which counts the mapped pages of "
                    "a model. Restart the workers with --memory-limit 0."
                )
        return None

    async def _watch(self) -> None:
        """Poll the scheduler while tasks are pending, and fail them all if it is lost or has no usable workers."""
        try:
            while True:
                await asyncio.sleep(LOST_SECONDS / _LOOKS)
                if self._waiting:
                    await self._threads(LOST_SECONDS)
        except InputError as error:
            self._failure = error
            for task in self._waiting:
                task.cancel()

    async def _run(self, payload: bytes) -> Any:
        if self._failure or self._client.status != "running":
            raise self._failure or self._lost()
        task = asyncio.current_task()
        assert task
        self._waiting.add(task)
        future = self._client.submit(pickle.loads, payload, key=f"topicbtg-{uuid.uuid4().hex}")
        try:
            return pickle.loads(await future)
        except asyncio.CancelledError:
            if self._failure:
                raise self._failure from None
            raise
        except KilledWorker as error:
            raise InputError(
                f"Workers keep dying on one task, the last at {error.last_worker.address}. They may lack memory: "
                "start them with --memory-limit 0, or with fewer threads."
            ) from None
        except Exception as error:
            if future.status == "error":
                raise _refusal("A worker", error) or error from None
            if isinstance(error, FutureCancelledError | OSError):
                raise self._lost() from None
            raise
        finally:
            self._waiting.discard(task)
            future.release()

    def _lost(self) -> InputError:
        return InputError(
            f"The scheduler at {self._address} was lost. Start it again, and rerun the command."
        )

    async def _close(self) -> None:
        if self._client:
            with suppress(Exception):
                await self._client.close(timeout=1)
        others = asyncio.all_tasks() - {asyncio.current_task()}
        for task in others:
            task.cancel()
        await asyncio.gather(*others, return_exceptions=True)


def _refusal(worker: str, answer: object) -> InputError | None:
    """Turn a worker's failed check or failed import into an error for the user. Any other answer gives None."""
    if isinstance(answer, Unfit):
        return InputError(f"{worker} {answer}")
    if isinstance(answer, ImportError):
        return InputError(
            f"{worker} cannot run topicbtg ({answer}). Install it there, and restart the worker."
        )
    return None
