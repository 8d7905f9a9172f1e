"""Trains LDA with tomotopy's collapsed Gibbs sampler, and keeps only the counts."""

import warnings
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from topicbtg.data.corpus import Sentences
from topicbtg.data.progress import Advance, ignore_progress
from topicbtg.data.stop_words import stop_list
from topicbtg.data.vocabulary import Vocabulary
from topicbtg.models.topics import TopicModel

_SWEEPS_A_CHECK = 25
_FLAT = 0.001
"""Sampling stops when a check finds the log-likelihood improved by less than this share."""
_STOP_WORD_DOCUMENT_SHARE = 0.5
_STOP_WORD_DOCUMENTS = 20
"""With fewer documents than this, a topic word can well be in half of them."""


@dataclass(frozen=True)
class TopicSettings:
    topics: int = 30
    alpha: float = 0.1
    beta: float = 0.1
    sweeps: int = 1000
    minimum_count: int = 3
    token_limit: int = 5_000_000
    """A larger text is sampled by document."""


def content_words(
    documents: Sentences, vocabulary: Vocabulary, language: str, minimum_count: int
) -> NDArray[np.bool_]:
    """For each word, whether it may carry a topic. Without a stop list, the most widespread words are dropped."""
    is_content = np.bincount(documents.words, minlength=len(vocabulary)) >= minimum_count
    stop_words = stop_list(language)
    if stop_words is None and len(documents) >= _STOP_WORD_DOCUMENTS:
        owners = np.repeat(np.arange(len(documents)), documents.lengths)
        spread = np.bincount(
            np.unique(owners << 32 | documents.words) & 0xFFFFFFFF, minlength=len(vocabulary)
        )
        is_content &= spread <= _STOP_WORD_DOCUMENT_SHARE * len(documents)
    for word in np.flatnonzero(is_content).tolist():
        spelling = vocabulary.words[word]
        is_content[word] = spelling.lower() not in (stop_words or ()) and any(map(str.isalpha, spelling))
    return is_content


def train_topics(
    documents: Sentences,
    is_content: NDArray[np.bool_],
    settings: TopicSettings,
    seed: int,
    advance: Advance = ignore_progress,
) -> TopicModel:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # tomotopy's extension types trip deprecation warnings on import
        import tomotopy

    sampler = tomotopy.LDAModel(k=settings.topics, alpha=settings.alpha, eta=settings.beta, seed=seed)
    sampler.optim_interval = 0
    texts = []
    tokens = 0
    for number in np.random.default_rng(seed).permutation(len(documents)).tolist():
        words = documents[number][is_content[documents[number]]]
        if len(words) and tokens < settings.token_limit:
            sampler.add_doc(list(map(str, words.tolist())))
            texts.append(words)
            tokens += len(words)

    words, rows = np.unique(np.concatenate([np.empty(0, np.uint32), *texts]), return_inverse=True)
    counts = np.zeros((len(words), settings.topics), np.float32)
    if texts:
        likelihood, done = -np.inf, 0.0
        for first in range(0, settings.sweeps, _SWEEPS_A_CHECK):
            # Only one worker repeats exactly.
            sampler.train(min(_SWEEPS_A_CHECK, settings.sweeps - first), workers=1)
            previous, likelihood = likelihood, sampler.ll_per_word
            advance((1 - done) / 5)
            done += (1 - done) / 5
            if likelihood - previous < _FLAT * abs(likelihood):
                break
        np.add.at(counts, (rows, np.concatenate([document.topics for document in sampler.docs])), 1)
    return TopicModel(
        words, counts, counts.sum(axis=0), np.array([settings.alpha, settings.beta], np.float32)
    )
