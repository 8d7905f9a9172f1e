"""Writes the language model of a pack, in about a third of the size of KenLM's probing model that it is made from.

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


def write_compact(model: ProbingTables, path: Path) -> None:
    words = np.sort(_filled(model.words), order="key")
    slots = [len(model.unigrams), *[0] * (HIGHEST_ORDER - 1)]
    with path.open("wb") as file:
        file.seek(_HEADER.size)
        file.write(words["key"].tobytes() + words["id"].tobytes())
        file.write(_six_bytes(np.append(_scores(model.unigrams), np.zeros(_MOST_PROBES, np.uint64))))
        for order, buckets in enumerate(model.ngrams, 1):
            table = _hash_table(_filled(buckets))
            slots[order] = len(table) - _MOST_PROBES
            file.write(_six_bytes(table))
        file.seek(0)
        file.write(_HEADER.pack(_MAGIC, 1 + len(model.ngrams), len(words), *slots))


def _filled(buckets: NDArray[np.void]) -> NDArray[np.void]:
    return buckets.compress(buckets["key"] != 0)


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


def _hash_table(entries: NDArray[np.void]) -> NDArray[np.uint64]:
    """A table for linear probing, with spare slots at its end in place of wrapping round."""
    order = np.argsort(entries["key"])
    keys, ranks = entries["key"][order], np.arange(len(entries))
    slots = int(len(keys) / _FULLNESS) + 1
    while True:
        homes = ((keys >> 32) * np.uint64(slots) >> 32).astype(np.int64)
        # In the order of their homes, each entry takes its own or the slot after the one before it.
        places = np.maximum.accumulate(homes - ranks) + ranks
        if (places - homes).max(initial=0) < _MOST_PROBES:
            break
        if (slots := 2 * slots) > 100 * len(keys):
            raise RuntimeError("its hashes are not random")
    table = np.zeros(slots + _MOST_PROBES, np.uint64)
    table[places] = np.maximum(keys >> 8 & 0xFFFFFF, 1) | _scores(entries)[order]
    return table


def _six_bytes(entries: NDArray[np.uint64]) -> bytes:
    return entries.view(np.uint16).reshape(-1, 4)[:, :3].tobytes()
