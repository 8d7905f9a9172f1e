"""Closes connections whose client has stalled. uvicorn times only the silence between two requests."""

import asyncio

import h11
from uvicorn.protocols.http.h11_impl import H11Protocol

from topicbtg.server.settings import HEADER_SECONDS, UNREAD_SECONDS, UPLOAD_SECONDS

_CHECK_SECONDS = 1.0


class TimedConnection(H11Protocol):
    """uvicorn's h11 protocol (httptools sets no limit on headers), with a time limit on each wait for the client.

    The limits on headers and body are for the whole, so sending a byte now and then does not extend them.
    """

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._wait: object = None
        self._check()

    def connection_lost(self, exc: Exception | None) -> None:
        self._next_check.cancel()
        super().connection_lost(exc)

    def _check(self) -> None:
        now, unread = self.loop.time(), self.transport.get_write_buffer_size()
        # `cycle` is the latest request, so each request has its own time.
        if (wait := (self.cycle, self.conn.their_state, unread)) != self._wait:
            self._wait, self._waiting_since = wait, now
        if now - self._waiting_since > self._patience(unread):
            self.transport.abort()  # `close` would wait for the client to read
        self._next_check: asyncio.TimerHandle = self.loop.call_later(_CHECK_SECONDS, self._check)

    def _patience(self, unread: int) -> float:
        if unread:
            return UNREAD_SECONDS
        if self.conn.their_state is h11.IDLE:
            return HEADER_SECONDS
        if self.conn.their_state is h11.SEND_BODY:
            # A route that reads the body answers 408 first. This limit is for the routes that do not.
            return UPLOAD_SECONDS + 2 * _CHECK_SECONDS
        return float("inf")  # the client is waiting for us
