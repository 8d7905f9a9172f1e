"""Text of any size that is read twice: to be counted and checked before any work, and then in blocks."""

import hashlib
import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Self

from topicbtg.data.errors import InputError
from topicbtg.data.files.lines import read_lines
from topicbtg.data.files.spool import Spool

BLOCK_CHARACTERS = 500_000
SAMPLE_LINES = 2000
_LONGEST_SAMPLED = 5000


class LineBlocks:
    """Iterating gives blocks of whole lines in UTF-8, each line ended by a line feed."""

    def __init__(
        self, name: str, lines: Iterable[str], files: Sequence[Path] = (), encoding: str = "utf-8"
    ) -> None:
        """Reads all the `lines`. They come from `files` again or, without any, from a temporary copy."""
        self.name, self.lines, self.characters = name, 0, 0
        self.sample: list[str] = []
        """Evenly spaced lines, cut short if very long. Texts of one length give the same places."""
        self._files, self._encoding, self._spacing = files, encoding, 1
        self._copy = None if files else Spool[bytes](name, batch=1)
        digest = hashlib.sha256()
        for batch in _batches(lines):
            self._take_note(batch)
            digest.update(block := _packed(batch))
            if self._copy is not None:
                self._copy.append(block)
        self.checksum = digest.hexdigest()

    @classmethod
    def read(cls, name: str, files: Sequence[Path], encoding: str) -> Self:
        """A pipe cannot be read twice, so it is copied."""
        return cls(name, _lines(files, encoding), files if all(map(os.path.isfile, files)) else (), encoding)

    def __iter__(self) -> Iterator[bytes]:
        digest = hashlib.sha256()
        for block in self._copy or map(_packed, _batches(_lines(self._files, self._encoding))):
            digest.update(block)
            yield block
        if digest.hexdigest() != self.checksum:
            raise InputError(f"{self.name} changed while it was being read. Rerun when it is complete.")

    def _take_note(self, batch: list[str]) -> None:
        self.sample += (
            line[:_LONGEST_SAMPLED] for line in batch[-self.lines % self._spacing :: self._spacing]
        )
        while len(self.sample) > SAMPLE_LINES:
            self.sample, self._spacing = self.sample[::2], 2 * self._spacing
        self.lines += len(batch)
        self.characters += sum(map(len, batch))


def lines_of(block: bytes) -> list[str]:
    return block.decode().split("\n")[:-1]


def _lines(files: Sequence[Path], encoding: str) -> Iterator[str]:
    return chain.from_iterable(read_lines(file, encoding) for file in files)


def _batches(lines: Iterable[str]) -> Iterator[list[str]]:
    batch, size = [], 0
    for line in lines:
        batch.append(line)
        size += len(line) + 1
        if size >= BLOCK_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _packed(batch: list[str]) -> bytes:
    return "\n".join(batch).encode() + b"\n"
