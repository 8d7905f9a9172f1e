"""The control: each document is read under another document's topics."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from topicbtg.models.topics import TopicModel
from topicbtg.text_codec import SourceDocument


def derangement(count: int, seed: int) -> NDArray[np.int64]:
    """A random permutation that moves everything: each item follows the next in a shuffled circle."""
    circle = np.random.default_rng(seed).permutation(count)
    others = np.empty(count, np.int64)
    others[circle] = np.roll(circle, 1)
    return others


def with_topics(
    document: SourceDocument, distribution: NDArray[np.float32], model: TopicModel
) -> SourceDocument:
    """Each content word takes its most probable topic under the given distribution."""
    tokens = document.encoded.tokens.copy()
    content = np.flatnonzero(tokens["topic"] < model.topics)
    beta = float(model.priors[1])
    counts = model.counts[np.searchsorted(model.content_words, tokens["word"][content])]
    likelihoods = (counts + np.float64(beta)) / (model.totals + beta * len(model.counts))
    tokens["topic"][content] = (likelihoods * distribution).argmax(axis=1)
    return replace(document, encoded=replace(document.encoded, tokens=tokens, topics=distribution))


def exchange_topics(
    documents: Sequence[SourceDocument], model: TopicModel, seed: int
) -> list[SourceDocument]:
    others = derangement(len(documents), seed).tolist()
    return [
        with_topics(document, documents[other].encoded.topics, model)
        for document, other in zip(documents, others, strict=True)
    ]
