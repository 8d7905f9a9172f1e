"""Rewrites a KenLM probing model in about a third of its size.

Each n-gram keeps 24 bits of its hash and its two scores in fixed point, six bytes in all. The file holds a header, the
sorted hashes of the words' spellings, their ids, the unigrams by id, and a hash table for each higher order.
csrc/lm/compact_model.hh reads it.
"""

import struct
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from topicbtg.models.lm.language_model import HIGHEST_ORDER, ProbingTables

# These mirror csrc/lm/compact_model.hh.
_HEADER = struct.Struct(f"<16sII{HIGHEST_ORDER}I")
_MAGIC = b"topicbtg lm 1\n"
_MOST_PROBES = 96
_PROBABILITY_STEPS, _BACKOFF_STEPS = 128, 256
"""For each unit of a base-10 logarithm."""
_ZERO_BACKOFF = 2048
_FULLNESS = 0.7
_PIECE_BITS = 3
"""A table is filled in pieces, by this many leading bits of the keys, to need little memory beyond itself."""


def write_compact(model: ProbingTables, path: Path) -> None:
    words = np.sort(model.words[model.words["key"] != 0], order="key")
    slots = [len(model.unigrams), *[0] * (HIGHEST_ORDER - 1)]
    with path.open("wb") as file:
        file.seek(_HEADER.size)
        file.write(words["key"].tobytes() + words["id"].tobytes())
        file.write(
            _six_bytes(np.append(_scores(model.unigrams), np.zeros(_MOST_PROBES, np.uint64))).tobytes()
        )
        for order, buckets in enumerate(model.ngrams, 1):
            table = _hash_table(buckets)
            slots[order] = len(table) - _MOST_PROBES
            file.write(table.data)
        file.seek(0)
        file.write(_HEADER.pack(_MAGIC, 1 + len(model.ngrams), len(words), *slots))


def _scores(entries: NDArray[np.void]) -> NDArray[np.uint64]:
    """Each entry without its fingerprint.

    KenLM keeps two facts in sign bits. A probability has one if no longer n-gram ends in the entry, and a back-off
    weight is -0 if none starts with it.
    """
    probabilities = entries["probability"]
    costs = np.rint(np.fmin(np.abs(probabilities) * _PROBABILITY_STEPS, (1 << 11) - 1))
    scores: NDArray[np.uint64] = np.signbit(probabilities).astype(np.uint64) | costs.astype(np.uint64) << 1
    if "backoff" in (entries.dtype.names or ()):
        backoffs = np.nan_to_num(entries["backoff"])
        codes = np.rint(np.clip(backoffs, -8, 8) * _BACKOFF_STEPS + _ZERO_BACKOFF).clip(1, (1 << 12) - 1)
        scores |= np.where((backoffs == 0) & np.signbit(backoffs), 0, codes).astype(np.uint64) << 12
    scores <<= 24
    return scores


def _hash_table(buckets: NDArray[np.void]) -> NDArray[np.uint16]:
    """Build a table for linear probing, with spare slots at its end in place of wrapping round."""
    count = int(np.count_nonzero(buckets["key"]))
    slots = int(count / _FULLNESS) + 1
    while (table := _table_of_size(buckets, slots)) is None:
        if (slots := slots + slots // 8 + 1) > 100 * count:
            raise RuntimeError("its hashes are not random")
    return table


def _table_of_size(buckets: NDArray[np.void], slots: int) -> NDArray[np.uint16] | None:
    """Return None if some entry would lie too far from its home slot."""
    table, first_free = np.zeros((slots + _MOST_PROBES, 3), np.uint16), 0
    pieces, is_filled = np.empty(len(buckets), np.uint8), buckets["key"] != 0
    np.right_shift(buckets["key"], 64 - _PIECE_BITS, out=pieces, casting="unsafe")
    for piece in range(1 << _PIECE_BITS):
        entries = buckets[(pieces == piece) & is_filled]
        entries = entries.take(np.argsort(entries["key"]))
        keys, ranks = entries["key"], np.arange(len(entries))
        homes = ((keys >> 32) * np.uint64(slots) >> 32).astype(np.int64)
        # In the order of their homes, each entry takes its own or the slot after the one before it.
        places = np.maximum.accumulate(np.maximum(homes - ranks, first_free)) + ranks
        if (places - homes).max(initial=0) >= _MOST_PROBES:
            return None
        table[places] = _six_bytes(np.maximum(keys >> 8 & 0xFFFFFF, 1) | _scores(entries))
        first_free = places.max(initial=first_free - 1) + 1
    return table


def _six_bytes(entries: NDArray[np.uint64]) -> NDArray[np.uint16]:
    return entries.view(np.uint16).reshape(-1, 4)[:, :3]
