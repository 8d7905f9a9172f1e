"""An LDA model as word-topic counts, and the inference that both training and translation use."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from topicbtg.data.corpus import Sentences

_INFERENCE_ROUNDS = 20


@dataclass(frozen=True)
class DocumentTopics:
    distribution: NDArray[np.float32]
    word_topics: NDArray[np.uint16]
    """The most probable topic of each token. A stop word or rare word has none: the number of topics."""


@dataclass(frozen=True)
class TopicModel:
    content_words: NDArray[np.uint32]
    """The ids of the words that carry topics, in rising order."""
    counts: NDArray[np.float32]
    """[content words, topics]"""
    totals: NDArray[np.float32]
    """Tokens by topic."""
    priors: NDArray[np.float32]
    """Alpha, on a document's topics, and beta, on a topic's words."""

    @property
    def topics(self) -> int:
        return len(self.totals)

    def likelihoods(self, words: NDArray[np.uint32]) -> NDArray[np.float64]:
        """[words, topics]: p(word | topic), for content words."""
        beta = float(self.priors[1])
        counts = self.counts[np.searchsorted(self.content_words, words)]
        return (counts + np.float64(beta)) / (self.totals + beta * len(self.counts))

    def infer(self, words: NDArray[np.uint32]) -> DocumentTopics:
        """The fixed point that Gibbs sampling scatters around, so nothing but the document decides it."""
        alpha = float(self.priors[0])
        word_topics = np.full(len(words), self.topics, np.uint16)
        weights = np.full(self.topics, 1 / self.topics)
        rows = np.searchsorted(self.content_words, words)
        is_content = rows < len(self.content_words)
        is_content[is_content] = self.content_words[rows[is_content]] == words[is_content]
        if is_content.any():
            types, token_types, frequencies = np.unique(
                words[is_content], return_inverse=True, return_counts=True
            )
            likelihoods = self.likelihoods(types)
            # einsum, because BLAS would make the last digits depend on its threads.
            for _ in range(_INFERENCE_ROUNDS):
                shares = frequencies / np.einsum("wk,k->w", likelihoods, weights)
                weights = weights * np.einsum("wk,w->k", likelihoods, shares) + alpha
            word_topics[is_content] = (likelihoods * weights).argmax(axis=1)[token_types]
        return DocumentTopics((weights / weights.sum()).astype(np.float32), word_topics)

    def infer_part(
        self, words: NDArray[np.uint32], line_offsets: NDArray[np.int64], run: range, window: range
    ) -> DocumentTopics:
        """The topics of a run of lines, inferred from a window of lines around it."""
        first, last = line_offsets[[window.start, window.stop]]
        whole = self.infer(words[first:last])
        inside = slice(line_offsets[run.start] - first, line_offsets[run.stop] - first)
        return DocumentTopics(whole.distribution, whole.word_topics[inside])

    def top_words(self, count: int) -> NDArray[np.uint32]:
        """[topics, count]: the ids of each topic's commonest words."""
        return self.content_words[np.argsort(-self.counts, axis=0, kind="stable")[:count].T]


@dataclass(frozen=True)
class CorpusTopics:
    distributions: NDArray[np.float32]
    """[documents, topics]"""
    word_topics: NDArray[np.uint16]
    """One for each token of the corpus."""


def infer_corpus(
    model: TopicModel, text: Sentences, documents: Iterable[tuple[range, range]]
) -> CorpusTopics:
    """Each document is its sentences and the window of sentences that gives its topics."""
    inferred = [model.infer_part(text.words, text.offsets, *document) for document in documents]
    return CorpusTopics(
        np.stack([document.distribution for document in inferred]),
        np.concatenate([document.word_topics for document in inferred]),
    )
