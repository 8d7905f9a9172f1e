"""Translating under topics that the caller chooses."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from topicbtg.data.errors import InputError
from topicbtg.models.topics.model import TopicModel
from topicbtg.translation.source_document import SourceDocument


def topic_shares(weights: Sequence[float] | None, model: TopicModel) -> NDArray[np.float32]:
    """The weights scaled to a sum of 1. Without any, every topic has the same share."""
    try:
        values = np.ones(model.topics) if weights is None else np.array(weights, np.float64)
    except (TypeError, ValueError, OverflowError):
        values = np.empty(0)
    if values.shape != (model.topics,):
        raise InputError(f"The topics must be a list of {model.topics} numbers, one for each of the model's.")
    if not (np.isfinite(values).all() and values.min() >= 0 and values.any()):
        raise InputError("Each topic's weight must be a number of 0 or more, and one must be above 0.")
    # A document's own shares must come back to the last digit, to give its own translation.
    if values.max() > 1 or abs(values.sum() - 1) > 1e-6:
        values /= values.max()  # or the sum could overflow
        values /= values.sum()
    return values.astype(np.float32)


def under_topics(document: SourceDocument, shares: NDArray[np.float32], model: TopicModel) -> SourceDocument:
    """Each word's own topic follows from the document's, so it changes too."""
    tokens = document.encoded.tokens.copy()
    has_topic = tokens["topic"] < model.topics
    words, token_words = np.unique(tokens["word"][has_topic], return_inverse=True)
    tokens["topic"][has_topic] = (model.likelihoods(model.rows(words)) * shares).argmax(axis=1)[token_words]
    return replace(document, encoded=replace(document.encoded, tokens=tokens, topics=shares))
