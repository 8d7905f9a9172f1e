"""Items that arrive once, are read several times, and may not fit in memory."""

import pickle
import tempfile
import weakref
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import pairwise
from typing import IO, Generic, TypeVar

from topicbtg.data.errors import InputError

Item = TypeVar("Item")

HELD_BYTES = 8 << 20
"""A smaller spool never touches the disk."""
BATCH = 500


class Spool(Generic[Item]):
    """Its file has no name, so only this process can write what it unpickles, and a killed run leaves nothing."""

    def __init__(self, name: str, items: Iterable[Item] = (), batch: int | None = None) -> None:
        """`name` says in a message what is kept. Large items need a smaller `batch`."""
        self._name, self._batch, self._count = name, batch or BATCH, 0
        self._file = tempfile.SpooledTemporaryFile(HELD_BYTES)  # noqa: SIM115
        self._offsets = [0]
        self._last: list[Item] = []
        weakref.finalize(self, _discard, self._file)
        self.extend(items)

    def extend(self, items: Iterable[Item]) -> None:
        for item in items:
            self.append(item)

    def append(self, item: Item) -> None:
        if len(self._last) == self._batch:
            self._write(pickle.dumps(self._last))
            self._last = []
        self._last.append(item)
        self._count += 1

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[Item]:
        """Passes may overlap, but not in different threads."""
        for start, end in pairwise(self._offsets):
            self._file.seek(start)
            yield from pickle.loads(self._file.read(end - start))
        yield from self._last

    def _write(self, data: bytes) -> None:
        try:
            self._file.seek(self._offsets[-1])
            self._offsets.append(self._offsets[-1] + len(data))
            self._file.write(data)
            self._file.flush()
        except OSError as error:
            raise InputError(
                f"{self._name} cannot be copied to a temporary file: {error.strerror}. "
                "Set TMPDIR to a folder with room for it, or give plain text in ordinary files."
            ) from None


def _discard(file: IO[bytes]) -> None:
    # On a full disk, closing tries again to write what is in the buffer.
    with suppress(OSError):
        file.close()
