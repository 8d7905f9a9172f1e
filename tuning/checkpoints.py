"""Lets an interrupted tuning run go on, by keeping each round's n-best lists on disk.

The optimisers are deterministic. A second run that reads the stored lists in place of decoding therefore proposes
the same weights round by round, and ends exactly as an unbroken run would.
"""

import hashlib
import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from topicbtg.tuning.nbest import NbestLists

Decode = Callable[[NDArray[np.float64]], NbestLists]


class Checkpoints:
    """Stands in for `decode`. `settings` spells out whatever decides a decoding besides the weights."""

    def __init__(self, decode: Decode, folder: Path, settings: str) -> None:
        self._decode, self._root, self._settings = decode, folder, settings
        self._folder: Path | None = None
        self.was_stored = False
        """Whether the last call was answered from the disk."""

    def __call__(self, weights: NDArray[np.float64]) -> NbestLists:
        if self._folder is None:
            return self._decode_first(weights)
        path = self._folder / f"{_digest(weights)}.npz"
        lists = _load(path)
        self.was_stored = lists is not None
        if lists is None:
            lists = self._decode(weights)
            _save(path, lists)
        return lists

    def discard(self) -> None:
        shutil.rmtree(self._root, ignore_errors=True)

    def _decode_first(self, weights: NDArray[np.float64]) -> NbestLists:
        """The starting weights are always decoded: equal lists show that neither model nor program has changed."""
        lists = self._decode(weights)
        self._folder = self._root / _digest(self._settings.encode(), weights, *vars(lists).values())
        if not self._folder.is_dir():
            self.discard()
        return lists


def _digest(*values: Any) -> str:
    digest = hashlib.sha256()
    for value in values:
        digest.update(np.asarray(value).tobytes())
    return digest.hexdigest()[:24]


def _load(path: Path) -> NbestLists | None:
    """Reads a round's lists. Returns None if the file is missing or fails its checksums."""
    with suppress(OSError, ValueError, TypeError, EOFError, BadZipFile), path.open("rb") as file:
        arrays = np.load(file, allow_pickle=False)
        values: dict[str, Any] = {
            name: array if array.ndim else float(array) for name, array in arrays.items()
        }
        return NbestLists(**values)
    return None


def _save(path: Path, lists: NbestLists) -> None:
    """Stores a round's lists if the disk has room. Tuning goes on either way."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        np.savez(path, **vars(lists))
    except OSError:
        with suppress(OSError):
            path.unlink()
