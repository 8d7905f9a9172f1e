"""How much each source topic favours each target word: a unigram language model for the document."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from topicbtg.data.corpus import Sentences

_PRIOR_OCCURRENCES = 5
"""Each word is taken to have occurred this often more, with no liking for any topic."""


def topic_word_ratios(
    target_documents: Sentences, source_topics: NDArray[np.float32], vocabulary_size: int
) -> NDArray[np.float32]:
    """[target words, topics]: p(word | topic) / p(word). Each document's words are shared out among its topics."""
    counts = sparse.csr_matrix(
        (
            np.ones(len(target_documents.words), np.float32),
            target_documents.words.astype(np.int64),
            target_documents.offsets,
        ),
        (len(target_documents), vocabulary_size),
    )
    by_topic = counts.T @ source_topics.astype(np.float64)
    shares = by_topic.sum(axis=0) / by_topic.sum()
    ratios: NDArray[np.float32] = (
        (by_topic / shares + _PRIOR_OCCURRENCES) / (by_topic.sum(axis=1, keepdims=True) + _PRIOR_OCCURRENCES)
    ).astype(np.float32)
    return ratios
