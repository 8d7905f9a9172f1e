"""The threads that translate, and the bounded queue before them."""

import asyncio
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from fastapi import HTTPException, Request, Response
from pydantic import BaseModel
from starlette.requests import ClientDisconnect

from topicbtg.server.bodies import JSON

Item = TypeVar("Item")


class Client:
    """The sender of a request, as the thread that translates it sees them."""

    has_gone = False

    def while_waiting(self, items: Iterable[Item]) -> Iterator[Item]:
        """Yields the items until the client leaves, so that one who times out and retries cannot hold every thread."""
        for item in items:
            if self.has_gone:
                raise ClientDisconnect
            yield item


class Workers:
    """The thread pool and its queue. Only the event loop uses this class, so the count needs no lock."""

    def __init__(self, threads: int, max_queue: int) -> None:
        self._executor = ThreadPoolExecutor(threads)
        self._threads, self._max_queue = threads, max_queue
        self._admitted = 0

    @property
    def working(self) -> int:
        return min(self._admitted, self._threads)

    @property
    def waiting(self) -> int:
        return self._admitted - self.working

    async def answer(self, request: Request, work: Callable[[Client], BaseModel]) -> Response:
        """Runs `work` on a thread and sends its result as JSON."""
        body = await self.run(request, lambda client: work(client).model_dump_json(exclude_none=True))
        return Response(body, media_type=JSON)

    async def run(self, request: Request, work: Callable[[Client], Item]) -> Item:
        """Runs `work` on a thread. The request's body must have been read."""
        if self._admitted >= self._threads + self._max_queue:
            raise HTTPException(
                503, f"The queue of {self._max_queue} requests is full. Try again soon.", {"Retry-After": "1"}
            )
        client = Client()
        job = self._executor.submit(work, client)
        self._admitted += 1

        async def notice_departure() -> None:
            # After the body, the only message is that the client has gone.
            await request.receive()
            client.has_gone = True
            job.cancel()

        watcher = asyncio.create_task(notice_departure())
        try:
            return await asyncio.wrap_future(job)
        except asyncio.CancelledError:
            if client.has_gone:
                raise ClientDisconnect from None
            # Nothing else cancels a request. Passed on, it would be logged as a crash.
            raise HTTPException(503, "The server is stopping.") from None
        finally:
            self._admitted -= 1
            watcher.cancel()
