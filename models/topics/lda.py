"""Trains LDA with tomotopy's collapsed Gibbs sampler, and keeps only the counts."""

import warnings
from dataclasses import dataclass

import numpy as np

from topicbtg.data.progress import Advance, ignore_progress
from topicbtg.data.text.word_ids import Sentences
from topicbtg.models.topics.model import TopicModel
from topicbtg.models.topics.training_text import Draw

_SWEEPS_A_CHECK = 25
_FLAT = 0.001
"""Sampling stops when a check finds the log-likelihood improved by less than this share."""
_FIXED_BYTES = 60_000_000
"""The memory needed whatever the sample's size: one shard of the text, and one document as strings."""


@dataclass(frozen=True)
class TopicSettings:
    topics: int = 30
    alpha: float = 0.1
    """The Dirichlet prior on a document's topics."""
    beta: float = 0.1
    """The Dirichlet prior on a topic's words."""
    sweeps: int = 1000
    """The most Gibbs sweeps; sampling stops sooner if the likelihood is flat."""
    minimum_count: int = 3
    """A word that occurs less often gets no topic."""
    token_limit: int = 5_000_000
    """The content tokens to train on. A larger text is sampled by document."""


def affordable_documents(draw: Draw, topics: int, memory: int) -> int:
    """Return how many of the drawn documents LDA can train on within `memory` bytes.

    The bytes allowed for each distinct word also cover inference with the trained model.
    """
    a_token, a_document, a_word = 30, 500 + 4 * topics, 250 + 16 * topics
    costs = np.cumsum(draw.tokens * a_token + a_document + draw.new_words * a_word)
    return int(np.searchsorted(costs, memory - _FIXED_BYTES, side="right"))


def train_topics(
    documents: Sentences, settings: TopicSettings, seed: int, advance: Advance = ignore_progress
) -> TopicModel:
    """Train an LDA model. Each document must have at least one word, and only content words."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # tomotopy's extension types trip deprecation warnings on import
        import tomotopy

    sampler = tomotopy.LDAModel(k=settings.topics, alpha=settings.alpha, eta=settings.beta, seed=seed)
    sampler.optim_interval = 0
    for number in range(len(documents)):
        sampler.add_doc(list(map(str, documents[number].tolist())))

    words = np.unique(documents.words)
    counts = np.zeros((len(words), settings.topics), np.float32)
    if len(documents):
        likelihood, done = -np.inf, 0.0
        for first in range(0, settings.sweeps, _SWEEPS_A_CHECK):
            # With more than one worker, tomotopy's result is not reproducible.
            sampler.train(min(_SWEEPS_A_CHECK, settings.sweeps - first), workers=1)
            previous, likelihood = likelihood, sampler.ll_per_word
            advance((1 - done) / 5)
            done += (1 - done) / 5
            if likelihood - previous < _FLAT * abs(likelihood):
                break
        for number, document in enumerate(sampler.docs):
            np.add.at(counts, (np.searchsorted(words, documents[number]), document.topics), np.float32(1))
    return TopicModel(
        words, counts, counts.sum(axis=0), np.array([settings.alpha, settings.beta], np.float32)
    )
