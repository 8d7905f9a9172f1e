"""Translated files that wait in memory to be fetched, because LibreTranslate answers an upload with an address."""

import asyncio
import secrets
from urllib.parse import quote

from fastapi import HTTPException, Response

from topicbtg.server.settings import DOWNLOAD_SECONDS, MOST_DOWNLOADS


class Downloads:
    """Only the event loop uses this class, so it needs no lock."""

    def __init__(self, max_bytes: int) -> None:
        self._max_bytes = max_bytes
        self._waiting: dict[str, tuple[str, bytes, asyncio.TimerHandle]] = {}

    def hold(self, name: str, content: bytes) -> str:
        """Returns the file's key, which cannot be guessed and ends in its name."""
        held = sum(len(each) for _, each, _ in self._waiting.values())
        if len(self._waiting) >= MOST_DOWNLOADS or held > self._max_bytes:
            raise HTTPException(
                503, "Too many translated files wait to be fetched. Try again soon.", {"Retry-After": "10"}
            )
        key = f"{secrets.token_hex(16)}.{name}"
        expiry = asyncio.get_running_loop().call_later(DOWNLOAD_SECONDS, self._waiting.pop, key)
        self._waiting[key] = name, content, expiry
        return key

    def take(self, key: str) -> Response:
        """Answers with the file, and forgets it."""
        if key not in self._waiting:
            raise HTTPException(
                404, f"There is no such file. Each can be fetched once, within {DOWNLOAD_SECONDS} seconds."
            )
        name, content, expiry = self._waiting.pop(key)
        expiry.cancel()
        disposition = f"attachment; filename*=UTF-8''{quote(name, safe='')}"
        return Response(content, 200, {"Content-Disposition": disposition}, "application/octet-stream")
