"""An LDA model as word-topic counts, and the inference that both training and translation use."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from topicbtg.data.records import record
from topicbtg.data.text.vocabulary import Vocabulary

_INFERENCE_ROUNDS = 20


@record
class DocumentTopics:
    distribution: NDArray[np.float32]
    """p(topic | document)."""
    word_topics: NDArray[np.uint16]
    """Each token's most probable topic. A stop word or rare word gets `TopicModel.topics`, which means "none"."""


@record
class TopicModel:
    content_words: NDArray[np.uint32]
    """The ids of the words that carry topics, in ascending order."""
    counts: NDArray[np.float32]
    """[content words, topics]: how often the sampler assigned each word to each topic."""
    totals: NDArray[np.float32]
    """[topics]: the tokens assigned to each topic."""
    priors: NDArray[np.float32]
    """The Dirichlet priors: alpha, on a document's topics, and beta, on a topic's words."""

    @property
    def topics(self) -> int:
        return len(self.totals)

    def rows(self, words: NDArray[np.uint32]) -> NDArray[np.int64]:
        """Return each word's row in `counts`, or `len(counts)` for a word that is not a content word."""
        rows = np.searchsorted(self.content_words, words)
        if len(self.content_words):
            rows[self.content_words.take(rows, mode="clip") != words] = len(self.content_words)
        return rows

    def likelihoods(self, rows: NDArray[np.int64]) -> NDArray[np.float64]:
        """[rows, topics]: p(word | topic)."""
        beta = float(self.priors[1])
        likelihoods = self.counts[rows] + np.float64(beta)
        likelihoods /= self.totals + beta * len(self.counts)
        return likelihoods

    def infer(self, words: NDArray[np.uint32]) -> DocumentTopics:
        """Infer a document's topic distribution, and the topic of each of its tokens."""
        word_topics = np.full(len(words), self.topics, np.uint16)
        rows = self.rows(words)
        is_content = rows < len(self.content_words)
        types, token_types, frequencies = np.unique(rows[is_content], return_inverse=True, return_counts=True)
        distribution, type_topics = self.fit(types, frequencies)
        word_topics[is_content] = type_topics[token_types]
        return DocumentTopics(distribution, word_topics)

    def fit(
        self, rows: NDArray[np.int64], frequencies: NDArray[np.int64]
    ) -> tuple[NDArray[np.float32], NDArray[np.int64]]:
        """Return the topic distribution of a bag of content words, and each word's most probable topic under it.

        An EM-style fixed-point iteration stands in for Gibbs sampling, so the result depends on the document alone and
        not on chance.
        """
        alpha, likelihoods = float(self.priors[0]), self.likelihoods(rows)
        weights = np.full(self.topics, 1 / self.topics)
        # einsum, because BLAS would make the last digits depend on its threads.
        for _ in range(_INFERENCE_ROUNDS if len(rows) else 0):
            shares = frequencies / np.einsum("wk,k->w", likelihoods, weights)
            weights = weights * np.einsum("wk,w->k", likelihoods, shares) + alpha
        likelihoods *= weights
        return (weights / weights.sum()).astype(np.float32), likelihoods.argmax(axis=1)

    def infer_part(
        self, words: NDArray[np.uint32], line_offsets: NDArray[np.int64], run: range, window: range
    ) -> DocumentTopics:
        """Infer topics from the lines in `window`, and return the word topics of the lines in `run` only."""
        first, last = line_offsets[[window.start, window.stop]]
        whole = self.infer(words[first:last])
        inside = slice(line_offsets[run.start] - first, line_offsets[run.stop] - first)
        return DocumentTopics(whole.distribution, whole.word_topics[inside])

    def without(self, stop_words: Iterable[str], vocabulary: Vocabulary) -> "TopicModel":
        """Return the same model, in which these lower-cased words carry no topic."""
        stopped = frozenset(stop_words)
        kept = np.array(
            [vocabulary.words[word].lower() not in stopped for word in self.content_words.tolist()], bool
        )
        return TopicModel(self.content_words[kept], self.counts[kept], self.totals, self.priors)

    def top_words(self, count: int) -> NDArray[np.uint32]:
        """[topics, count]: the ids of each topic's commonest words."""
        return self.content_words[np.argsort(-self.counts, axis=0, kind="stable")[:count].T]
