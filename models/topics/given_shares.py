"""Builds a topic model around topic shares that the user gives for each training document.

Only p(word | topic) is learnt, by expectation maximisation with the shares held fixed. The decoder needs it for
each word's topic, and to infer the shares of a document that comes without any.
"""

from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from topicbtg.data.progress import Advance, tracked
from topicbtg.models.store.disk_arrays import StoredArray, appending
from topicbtg.models.store.part import save_arrays
from topicbtg.models.topics.lda import TopicSettings
from topicbtg.models.topics.model import TopicModel

_ROUNDS = 15
_PIECE_TOKENS = 20_000


def write_given_topics(
    folder: Path,
    words: StoredArray,
    offsets: NDArray[np.int64],
    shares: NDArray[np.float64],
    is_content: NDArray[np.bool_],
    settings: TopicSettings,
    advance: Advance,
) -> None:
    """Writes the arrays that LDA would. Document d is `words[offsets[d]:offsets[d + 1]]`, and has `shares[d]`."""
    content_words = np.flatnonzero(is_content).astype(np.uint32)
    priors = np.array([settings.alpha, settings.beta], np.float32)

    def model_of(counts: NDArray[np.float32]) -> TopicModel:
        return TopicModel(content_words, counts, counts.sum(axis=0), priors)

    # Like LDA, this learns from a sample of a large text: here, every n-th document.
    step = max(len(words) // settings.token_limit, 1)
    model = model_of(np.zeros((len(content_words), settings.topics), np.float32))
    for _ in tracked(range(_ROUNDS), advance):
        counts = np.zeros_like(model.counts)
        for document, piece in _pieces(words, offsets, step):
            rows, frequencies = np.unique(model.rows(piece[is_content[piece]]), return_counts=True)
            posteriors = model.likelihoods(rows) * shares[document]
            counts[rows] += posteriors * (frequencies / posteriors.sum(axis=1))[:, None]
        model = model_of(counts)
    save_arrays(folder, vars(model) | {"distributions": shares.astype(np.float32)})
    with appending(folder / "word_topics.npy", np.uint16) as word_topics:
        for document, piece in _pieces(words, offsets, 1):
            topics, has_topic = np.full(len(piece), model.topics, np.uint16), is_content[piece]
            topics[has_topic] = (model.likelihoods(model.rows(piece[has_topic])) * shares[document]).argmax(
                axis=1
            )
            word_topics.append(topics)


def _pieces(
    words: StoredArray, offsets: NDArray[np.int64], step: int
) -> Iterator[tuple[int, NDArray[np.uint32]]]:
    """Every `step`-th document's number with its words, in pieces that bound the memory."""
    for document in range(0, len(offsets) - 1, step):
        start, end = offsets[document : document + 2].tolist()
        for first, last in pairwise([*range(start, end, _PIECE_TOKENS), end]):
            yield document, words.read(first, last)
