"""What the server's owner chooses, and the limits that hold for everyone."""

import re
from dataclasses import dataclass, field

from topicbtg.data.errors import InputError
from topicbtg.options import require_range

MOST_LINES = 10_000
MOST_PAIRS = 1000
"""To learn in one request."""
MOST_TRANSLATIONS = 20
"""The most translations of one line. With `MOST_LINES`, this bounds the size of an answer."""
MOST_DETAILED_CHARACTERS = 50_000
"""Phrases and their alternatives make an answer a hundred times as large as its request."""
LONGEST_LINE = MOST_DETAILED_CHARACTERS
"""The translator cannot be stopped within a line, so a longer one is cut up or, in a file, refused."""
FILE_GROWTH = 20
"""A file may be this many times as large as any other request, for most of it is markup and pictures."""
MOST_CODES = 2000
"""Tags and placeholders in one segment of the workbench."""
MOST_DOWNLOADS = 100
DOWNLOAD_SECONDS = 300
"""How long a translated file waits to be fetched."""
HEADER_SECONDS = 20
UPLOAD_SECONDS = 60
UNREAD_SECONDS = 60
"""How long a client may go without reading any more of its answer."""


@dataclass(frozen=True)
class Settings:
    threads: int
    max_bytes: int
    max_queue: int
    api_key: str | None = field(default=None, repr=False)
    learns: bool = False

    @property
    def max_file_bytes(self) -> int:
        return FILE_GROWTH * self.max_bytes

    def __post_init__(self) -> None:
        require_range("--max-bytes", self.max_bytes, 1, 2**30)
        require_range("--max-queue", self.max_queue, 0, 100_000)
        if self.api_key is not None and not re.fullmatch(r"[!-~]+", self.api_key):
            raise InputError(
                "The API key must fit in an HTTP header. Use ASCII letters, digits and signs, without spaces."
            )
