"""The training text as a translation memory: the model's `memory` part. docs/model-folder.md lists its arrays."""

from collections.abc import Iterator, Sequence
from hashlib import blake2b
from typing import Any

import numpy as np
from numpy.typing import NDArray

from topicbtg.data.terms.translation_memory import memory_key
from topicbtg.model_folder import ModelFolder

PART = "memory"
ENTRY = np.dtype([("context", "<u8"), ("count", "<u4"), ("pair", "<u4")])
"""One distinct translation of a source in one context: how often training saw it, and the last pair that has it."""
_MOST_TRIED = 4


def text_hash(text: str) -> bytes:
    """Eight bytes that stand for a text, whatever its white space."""
    return blake2b(memory_key(text).encode(), digest_size=8).digest()


def text_hashes(texts: Sequence[str]) -> NDArray[np.uint64]:
    return np.frombuffer(b"".join(map(text_hash, texts)), "<u8")


class TrainingMemory:
    def __init__(self, folder: ModelFolder) -> None:
        memory, text, links = (folder.part(name) for name in (PART, "text", "links"))
        self._sources, self._entries = memory.array("sources"), memory.array("entries")
        self._text, self._offsets = memory.array("written_targets"), memory.array("written_offsets")
        arrays = {name: memory.array(name) for name in ("postings", "posting_offsets")}
        arrays |= {"links": links.array("pairs"), "link_offsets": links.array("offsets")}
        for name in ("source_words", "source_offsets", "target_words", "target_offsets"):
            arrays[name] = text.array(name)
        self.arrays: dict[str, NDArray[Any]] = {f"training.{name}": array for name, array in arrays.items()}

    def ranked(self, source: str, context: str) -> Iterator[tuple[int, int]]:
        """The pair and the count of each translation: by context, then by frequency, and then the latest first."""
        wanted = np.uint64(int.from_bytes(text_hash(source), "little"))
        first = int(self._sources.searchsorted(wanted))
        if first == len(self._sources) or self._sources[first] != wanted:
            return iter(())
        own, none = text_hashes([context, ""]).tolist()
        entries = self._entries[first : self._sources.searchsorted(wanted, "right")].tolist()
        entries.sort(key=lambda entry: (entry[0] == own, entry[0] == none, *entry[1:]), reverse=True)
        return ((pair, count) for _, count, pair in entries[:_MOST_TRIED])

    def target(self, pair: int) -> str:
        """A pair's translation as its translator wrote it."""
        return self._text[self._offsets[pair] : self._offsets[pair + 1]].tobytes().decode()
