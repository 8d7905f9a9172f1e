"""The phrase table: a trie of source phrases over scored options, laid out to be memory-mapped."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

# These mirror csrc/common/offset.hh and csrc/phrases/table.hh.
OFFSET = np.dtype([("low", "<u4"), ("high", "u1")])
OPTION = np.dtype(
    [
        ("target", OFFSET),
        ("length", "u1"),
        ("count", "u1"),
        ("orientation", "u1", (2, 3)),
        ("costs", "<u2", 6),
    ]
)
"""One translation of a source phrase: where its words are in `target_text`, its count and its scores."""
NODE = np.dtype([("word", "<u4"), ("children", OFFSET), ("options", OFFSET), ("option_count", "<u2")])
COSTS_PER_NAT = 256
"""A probability p is stored in fixed point as a "cost": -ln p times this scale, rounded."""
ORIENTATION_COSTS_PER_NAT = 16


@dataclass(frozen=True)
class PhraseSettings:
    longest: int = 7
    """The maximum phrase length in words, on either side."""
    options: int = 20
    """How many translations are kept for each source phrase."""
    singleton_length: int = 7
    """A source phrase longer than this is kept only if it was extracted at least twice."""
    least_use: float = 0.025
    """A pair that was seen once is kept only if usefulness.py expects this many uses of it. 0 keeps them all."""


@dataclass(frozen=True)
class PhraseTable:
    """Look-ups in a phrase table. A trie node is an index into `nodes`; a one-word phrase's node is its word id."""

    nodes: NDArray[np.void]
    options: NDArray[np.void]
    target_text: NDArray[np.uint32]
    """The words that the options point into. For an extracted table, that is the corpus's target side."""

    def children(self, node: int) -> range:
        return range(*(high << 32 | low for low, high in self.nodes["children"][node : node + 2].tolist()))

    def child(self, node: int, word: int) -> int | None:
        children, words = self.children(node), self.nodes["word"]
        found = bisect_left(words, word, children.start, children.stop)
        return found if found < children.stop and words[found] == word else None

    def find(self, phrase: Sequence[int]) -> int | None:
        """Return the node of a source phrase, or None. A node that is only a prefix of others has no options."""
        node: int | None = phrase[0]
        for word in phrase[1:]:
            node = None if node is None else self.child(node, word)
        return node

    def option_numbers(self, node: int) -> range:
        """Return the indices in `options` of a node's translations, best first."""
        _, _, (low, high), count = self.nodes[node].item()
        return range(high << 32 | low, (high << 32 | low) + count)

    def translations(self, node: int) -> list[tuple[list[int], np.void]]:
        """Return each of a node's translations as its target word ids and its `OPTION` record."""
        numbers = self.option_numbers(node)
        options = self.options[numbers.start : numbers.stop]
        places = zip(options["target"].tolist(), options["length"].tolist(), options, strict=True)
        return [
            (self.target_text[high << 32 | low :][:length].tolist(), option)
            for (low, high), length, option in places
        ]


def read_offsets(field: NDArray[np.void]) -> NDArray[np.int64]:
    """Unpack an array of 40-bit `OFFSET` records into integers."""
    offsets: NDArray[np.int64] = field["high"].astype(np.int64) << 32 | field["low"]
    return offsets


def write_offsets(field: NDArray[np.void], offsets: NDArray[np.integer[Any]]) -> None:
    """Pack integers into an array of 40-bit `OFFSET` records, in place."""
    field["low"], field["high"] = offsets & 0xFFFFFFFF, offsets >> 32
