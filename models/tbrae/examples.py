"""The training data of the phrase embeddings: the corpus sample, and the phrase pairs that forced decoding used."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.integer[Any]]


@dataclass(frozen=True)
class Side:
    """One language of a sample of the training corpus, with its topic model's results."""

    words: NDArray[np.uint32]
    """The word id of every token. Id 0 is the unknown word; the others are in order of falling corpus frequency."""
    offsets: NDArray[np.int64]
    """[sentences + 1]: where each sentence starts in `words`."""
    vocabulary_size: int
    document_topics: NDArray[np.float32]
    """[documents, topics]: p(topic | document). Both sides number their documents alike."""
    word_topic_counts: NDArray[np.float32]
    """[words that get a vector, topics], with zero rows for stop words and rare words."""


@dataclass(frozen=True)
class TrainingPairs:
    """One row for each use of a phrase pair in a forced derivation, and the translations it competed with.

    A phrase is a start in its side's `words` and a length. Equal phrases have equal starts and lengths.
    """

    source_start: Integers
    source_length: Integers
    target_start: Integers
    target_length: Integers
    document: Integers
    group: Integers
    """The index of the row's source phrase among the distinct source phrases."""
    candidate_offsets: Integers
    """[groups + 1]: where each source phrase's commonest translations start in the `candidate_` arrays.

    A row's own target is usually among them, but a rare one may not be.
    """
    candidate_start: Integers
    candidate_length: Integers
    candidate_log_probability: NDArray[np.floating[Any]]
    """The phrase table's natural log of p(target | source)."""

    def __len__(self) -> int:
        return len(self.group)
