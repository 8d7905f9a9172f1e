"""The control: each document is read under another document's topics."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from topicbtg.models.topics.model import TopicModel
from topicbtg.translation.given_topics import under_topics
from topicbtg.translation.source_document import SourceDocument


def derangement(count: int, seed: int) -> NDArray[np.int64]:
    """A random permutation that moves everything: each item follows the next in a shuffled circle."""
    circle = np.random.default_rng(seed).permutation(count)
    others = np.empty(count, np.int64)
    others[circle] = np.roll(circle, 1)
    return others


def exchange_topics(
    documents: Sequence[SourceDocument], model: TopicModel, seed: int
) -> list[SourceDocument]:
    others = derangement(len(documents), seed).tolist()
    return [
        under_topics(document, documents[other].encoded.topics, model)
        for document, other in zip(documents, others, strict=True)
    ]
