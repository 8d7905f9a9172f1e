"""Text as flat arrays of word ids."""

from collections.abc import Sequence
from itertools import chain

import numpy as np
from numpy.typing import ArrayLike, NDArray

from topicbtg.data.records import record


def offsets_of(lengths: ArrayLike) -> NDArray[np.int64]:
    """Where each of some consecutive runs starts, and where the last one ends."""
    return np.concatenate([np.zeros(1, np.int64), np.cumsum(lengths, dtype=np.int64)])


@record
class Sentences:
    words: NDArray[np.uint32]
    offsets: NDArray[np.int64]

    @classmethod
    def from_lists(cls, sentences: Sequence[Sequence[int]]) -> "Sentences":
        words = np.fromiter(chain.from_iterable(sentences), np.uint32)
        return cls(words, offsets_of([len(sentence) for sentence in sentences]))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, sentence: int) -> NDArray[np.uint32]:
        return self.words[self.offsets[sentence] : self.offsets[sentence + 1]]

    @property
    def lengths(self) -> NDArray[np.int64]:
        return np.diff(self.offsets)

    def renumbered(self, new_ids: NDArray[np.uint32]) -> "Sentences":
        return Sentences(new_ids[self.words], self.offsets)


@record
class ParallelCorpus:
    source: Sentences
    target: Sentences
    document_offsets: NDArray[np.int64]
    """The first sentence of each document, and the number of sentences."""

    def __len__(self) -> int:
        return len(self.source)

    def document_of(self, sentences: NDArray[np.integer]) -> NDArray[np.int64]:
        return np.searchsorted(self.document_offsets, sentences, side="right") - 1
