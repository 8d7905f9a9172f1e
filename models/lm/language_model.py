"""The target language model: a KenLM binary file, and how our word ids map to its own."""

import re
import shutil
import struct
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from topicbtg.data.errors import InputError
from topicbtg.data.text.vocabulary import Vocabulary
from topicbtg.models.lm import _lm
from topicbtg.models.store.part import Part

BINARY_FILE = "model.kenlm"
COMPACT_FILE = "model.compact"
"""Takes the binary file's place in a pack, and in any large model that `train` estimates. See compact.py."""
HIGHEST_ORDER = 6

# KenLM gives these words a meaning, and ends a word at a control character.
_RESERVED = re.compile(r"^(?=\\*(?:<s>|</s>|<unk>|<UNK>)$)")
_CONTROL_PICTURES = {code: 0x2400 + code for code in range(0x21)}

# KenLM's binary format, version 5: after 88 constant bytes come the order, the hash tables' room for each entry,
# the data structure, and whether the words follow the tables. Then each order has a 64-bit count.
_MAGIC = b"mmap lm http://kheafield.com/code format version 5"
_HEADER = struct.Struct("=88xB3xfIB7x")
_STRUCTURES = 6
_WEIGHTS = {0: ["probability", "backoff"], 1: ["probability", "backoff", "rest"]}
"""An n-gram's numbers in the two structures that are hash tables. The others are tries."""


@dataclass(frozen=True)
class LanguageModelSettings:
    order: int = 5
    minimum_counts: tuple[int, ...] = (1, 1, 1, 2)
    """How often an n-gram of each order must occur to be kept. The last value serves the higher orders."""
    compact: bool = True
    """Whether a large model is stored with rounded scores, in a third of the room."""

    def minimum_count_by_order(self) -> list[int]:
        return [*self.minimum_counts, *[self.minimum_counts[-1]] * self.order][: self.order]


@dataclass(frozen=True)
class LanguageModelWords:
    """KenLM's id and a frequency for each target word, indexed by our own word ids."""

    ids: NDArray[np.uint32]
    frequencies: NDArray[np.float32]
    """log10 of the word's share of the text: a better guess than Kneser-Ney's when its context is unknown."""


@dataclass(frozen=True)
class ProbingTables:
    """The tables of a KenLM binary file of the probing kind, mapped. An empty bucket has the key 0."""

    words: NDArray[np.void]
    """The hash of each spelling, and its id."""
    unigrams: NDArray[np.void]
    ngrams: list[NDArray[np.void]]
    """For each order from 2 up."""

    @classmethod
    def of(cls, path: Path) -> Self | None:
        """None for any other kind of file. Raises RuntimeError if the file is damaged."""
        size = path.stat().st_size
        content = np.memmap(path, np.uint8, "r") if size else np.empty(0, np.uint8)
        if content[: len(_MAGIC)].tobytes() != _MAGIC:
            return None
        _require(size > _HEADER.size + 8 * HIGHEST_ORDER, "it is cut short")
        order, room, structure, has_words = _HEADER.unpack_from(content.data)
        _require(2 <= order <= HIGHEST_ORDER, f"its order is {order}")
        counts = struct.unpack_from(f"={order}Q", content.data, _HEADER.size)
        is_sound = structure < _STRUCTURES and has_words <= 1 and 1 <= room <= size
        _require(is_sound and counts[0] > 0 and max(counts) < size, "its header is impossible")
        if structure not in _WEIGHTS:
            return None

        start = -(-(_HEADER.size + 8 * order) // 8) * 8 + 8
        (id_bound,) = struct.unpack_from("=I", content.data, start - 4)

        def next_array(length: int, fields: list[tuple[str, str]]) -> NDArray[np.void]:
            nonlocal start
            first, start = start, start + length * np.dtype(fields).itemsize
            _require(start <= size, "it is shorter than its header says")
            return np.ndarray(length, fields, content, first)

        def next_table(count: int, fields: list[tuple[str, str]]) -> NDArray[np.void]:
            buckets = max(count + 1, int(np.float32(room) * np.float32(count)))
            table = next_array(buckets, [("key", "u8"), *fields])
            # A search for an absent n-gram ends only at an empty bucket.
            has_room = not table["key"][:64].all() or not table["key"].all()
            _require(has_room, "one of its hash tables is overwritten")
            return table

        weights = [(name, "f4") for name in _WEIGHTS[structure]]
        words = next_table(counts[0], [("id", "u4")])
        _require(words["id"].max() < id_bound <= counts[0] + 1, "its vocabulary points outside itself")
        unigrams = next_array(counts[0] + 1, weights)[:id_bound]
        ngrams = [
            *(next_table(count, weights) for count in counts[1:-1]),
            next_table(counts[-1], weights[:1]),
        ]
        _require(
            not has_words or content[start : start + 5].tobytes() == b"<unk>", "it does not fit its header"
        )
        return cls(words, unigrams, ngrams)


def binary_path(part: Part) -> Path:
    return part.path(COMPACT_FILE if COMPACT_FILE in part.files else BINARY_FILE)


def spell(word: str) -> str:
    """Escapes a token so that KenLM reads it as one ordinary word."""
    if word.isalnum():
        return word
    return _RESERVED.sub(r"\\", word.translate(_CONTROL_PICTURES))


def check_binary(path: Path) -> None:
    """Checks a binary file for damage that would make KenLM crash or loop, reading only a few pages of it.

    Raises RuntimeError, as KenLM does for the damage that it finds itself.
    """
    ProbingTables.of(path)


def _require(sound: object, fault: str) -> None:
    if not sound:
        raise RuntimeError(fault)


def index_words(binary: Path, vocabulary: Vocabulary, word_counts: NDArray[np.int64]) -> LanguageModelWords:
    model = _lm.BinaryModel(binary)
    ids = np.fromiter((model.index(spell(word)) for word in vocabulary.words), np.uint32)
    counts = word_counts + 0.1
    return LanguageModelWords(ids, np.log10(counts / counts.sum()).astype(np.float32))


def import_model(path: Path, binary: Path) -> None:
    """Copies a user's KenLM binary file, or builds one from their ARPA file, which may be compressed."""
    from topicbtg.models.lm.given_arpa import build_from_arpa

    try:
        check_binary(path)
        if _lm.is_binary(path):
            _lm.BinaryModel(path)
            shutil.copyfile(path, binary)
        else:
            build_from_arpa(path, binary)
    except RuntimeError as error:
        raise InputError(
            f"{path} cannot be used as a language model: {kenlm_reason(error)} "
            f"Give an ARPA or KenLM binary file of order 2 to {HIGHEST_ORDER}."
        ) from None


def kenlm_reason(error: Exception) -> str:
    """KenLM's message without its first line, which names a place in KenLM's source.

    A long one quotes a line of the file, and is shortened in the middle, since its end gives the cause.
    """
    reason = " ".join(str(error).split("\n", 1)[-1].split()).rstrip(".") + "."
    return reason if len(reason) <= 500 else f"{reason[:200]} ... {reason[-200:]}"
