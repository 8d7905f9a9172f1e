"""A number for every distinct n-gram of a text, so that phrases can be counted and compared as integers."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from topicbtg.data.corpus import Sentences, offsets_of

NONE = np.iinfo(np.uint32).max


@dataclass(frozen=True)
class NgramIndex:
    """N-grams are numbered by length, then in order of their word ids. A word's number is its id."""

    ids: NDArray[np.uint32]
    """[n - 1, position]: the n-gram that starts there, or NONE where it would leave the sentence."""
    positions: NDArray[np.uint32]
    """Where each n-gram occurs. It is 0 for a word that does not."""
    level_offsets: NDArray[np.int64]
    """The first number of each length, and the count of all."""

    def __len__(self) -> int:
        return len(self.positions)

    def level(self, length: int) -> slice:
        return slice(int(self.level_offsets[length - 1]), int(self.level_offsets[length]))

    def lengths(self, ngrams: NDArray[np.uint32]) -> NDArray[np.uint8]:
        return np.searchsorted(self.level_offsets, ngrams, side="right").astype(np.uint8)

    def prefixes(self, length: int) -> NDArray[np.uint32]:
        """For each n-gram of this length, the number of all but its last word."""
        return np.asarray(self.ids[length - 2].take(self.positions[self.level(length)]))

    def suffixes(self, length: int) -> NDArray[np.uint32]:
        return np.asarray(self.ids[length - 2].take(self.positions[self.level(length)] + 1))


def index_ngrams(text: Sentences, vocabulary_size: int, longest: int) -> NgramIndex:
    ids = np.full((longest, len(text.words)), NONE, np.uint32)
    ids[0] = text.words
    starts = np.arange(len(text.words), dtype=np.uint32)
    words_left = (np.repeat(text.offsets[1:], text.lengths) - starts).astype(np.uint32)
    positions = [np.zeros(vocabulary_size, np.uint32)]
    positions[0][text.words] = starts
    count = vocabulary_size
    for length in range(2, longest + 1):
        starts = starts[words_left[starts] >= length]
        keys = ids[length - 2][starts].astype(np.int64) * vocabulary_size + text.words[starts + (length - 1)]
        order = np.argsort(keys)
        is_new = np.diff(keys[order], prepend=-1) != 0
        in_order = starts[order]
        ids[length - 1][in_order] = np.cumsum(is_new) + (count - 1)
        # The earliest occurrence, because the order of equal keys differs between processors.
        positions.append(np.minimum.reduceat(in_order, np.flatnonzero(is_new)))
        count += len(positions[-1])
    if count >= NONE:
        raise OverflowError("the text has more distinct phrases than 32 bits can number")
    return NgramIndex(ids, np.concatenate(positions), offsets_of([len(level) for level in positions]))
