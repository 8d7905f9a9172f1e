"""The context network's training data: each source word's position in the target, and each phrase's translation."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from topicbtg.data.text.word_ids import ParallelCorpus, offsets_of
from topicbtg.models.alignment.links import Links
from topicbtg.models.tbrae.examples import Integers, TrainingPairs

_DISCOUNT = 0.5


@dataclass(frozen=True)
class Batch:
    """Sentences of one length, and the phrases that their forced derivations used."""

    words: NDArray[np.int64]
    """[length, sentences]"""
    places: NDArray[np.float32]
    """[length, sentences]: the mean target position that a word is linked to, or NaN for an unlinked word."""
    topics: NDArray[np.float32]
    """[sentences, topics]"""
    sentence: NDArray[np.int64]
    """[phrases]: each phrase's sentence in the batch. `begin` and `end` give its span there."""
    begin: NDArray[np.int64]
    end: NDArray[np.int64]
    chosen: NDArray[np.int64]
    """[phrases]: which candidate translation the forced derivation used."""
    log_priors: NDArray[np.float32]
    """[phrases, candidates]: the phrase table's leave-one-out ln p(target | source), padded with minus infinity."""
    candidate_words: NDArray[np.int64]
    candidate_offsets: NDArray[np.int64]
    """[phrases * candidates + 1]: where each candidate starts in `candidate_words`."""


class Examples:
    """Builds training batches from a word-aligned corpus and the phrase pairs of its forced derivations.

    `positions` gives, for each row of `pairs`, where that use of the phrase starts in the source text.
    """

    def __init__(
        self,
        corpus: ParallelCorpus,
        links: Links,
        pairs: TrainingPairs,
        positions: Integers,
        document_topics: NDArray[np.float32],
    ) -> None:
        self.corpus = corpus
        self.document_topics = document_topics
        self._pairs = pairs
        self._positions = positions
        self._places = _mean_places(corpus, links)
        self._chosen = _chosen_candidates(pairs)
        self._counts = _candidate_counts(pairs, self._chosen)
        usable = np.flatnonzero(self._chosen >= 0)
        self._rows = usable[np.argsort(positions[usable], kind="stable")]
        self._first_row = np.searchsorted(positions[self._rows], corpus.source.offsets)

    def batch(self, sentences: NDArray[np.int64]) -> Batch:
        """Build the batch for `sentences`, which must all have the same length."""
        source, pairs = self.corpus.source, self._pairs
        starts = source.offsets[sentences]
        tokens = starts + np.arange(len(source[sentences[0]]))[:, None]
        row_counts = self._first_row[sentences + 1] - self._first_row[sentences]
        rows = self._rows[_runs(self._first_row[sentences], row_counts)]
        sentence = np.repeat(np.arange(len(sentences)), row_counts)
        begin = self._positions[rows] - starts[sentence]

        groups = pairs.group[rows]
        first, last = pairs.candidate_offsets[groups, None], pairs.candidate_offsets[groups + 1, None]
        candidates = first + np.arange((last - first).max(initial=1))
        is_real = candidates < last
        candidates = np.where(is_real, candidates, first)
        # Leave this use out of the counts: a sentence to be translated is not in the table's training text.
        counts = (self._counts[candidates] - (candidates == self._chosen[rows, None]) - _DISCOUNT) * is_real
        with np.errstate(divide="ignore"):
            log_priors = np.log(counts / counts.sum(axis=1, keepdims=True))
        lengths = (pairs.candidate_length[candidates] * is_real).ravel().astype(np.int64)
        words = self.corpus.target.words[_runs(pairs.candidate_start[candidates.ravel()], lengths)]
        return Batch(
            words=source.words[tokens].astype(np.int64),
            places=self._places[tokens],
            topics=self.document_topics[self.corpus.document_of(sentences)],
            sentence=sentence,
            begin=begin,
            end=begin + pairs.source_length[rows],
            chosen=self._chosen[rows] - first[:, 0],
            log_priors=log_priors.astype(np.float32),
            candidate_words=words.astype(np.int64),
            candidate_offsets=offsets_of(lengths),
        )


def _runs(starts: Integers, lengths: NDArray[np.int64]) -> NDArray[np.int64]:
    """Concatenate the ranges `start, ..., start + length - 1`."""
    offsets = offsets_of(lengths)
    return np.repeat(starts - offsets[:-1], lengths) + np.arange(offsets[-1], dtype=np.int64)


def _mean_places(corpus: ParallelCorpus, links: Links) -> NDArray[np.float32]:
    sources, size = links.in_corpus(corpus)[0], len(corpus.source.words)
    with np.errstate(invalid="ignore"):
        means = np.bincount(sources, links.pairs[:, 1], size) / np.bincount(sources, minlength=size)
    return means.astype(np.float32)


def _chosen_candidates(pairs: TrainingPairs) -> NDArray[np.int64]:
    """Return the index of each row's own translation among all candidates, or -1 if it is too rare to be one."""
    chosen = np.full(len(pairs), -1)
    rows = np.arange(len(pairs))
    candidates = pairs.candidate_offsets[pairs.group].astype(np.int64)
    while len(rows):
        found = (pairs.candidate_start[candidates] == pairs.target_start[rows]) & (
            pairs.candidate_length[candidates] == pairs.target_length[rows]
        )
        chosen[rows[found]] = candidates[found]
        goes_on = ~found & (candidates + 1 < pairs.candidate_offsets[pairs.group[rows] + 1])
        rows, candidates = rows[goes_on], candidates[goes_on] + 1
    return chosen


def _candidate_counts(pairs: TrainingPairs, chosen: NDArray[np.int64]) -> NDArray[np.float32]:
    """Recover each candidate's count: the smallest that agrees with the table's probabilities and the derivations.

    Every candidate was extracted at least once. One that a derivation used was extracted at least twice, and about as
    often as it was used. So the counts are exact for a rare phrase, which is where leaving one out matters.
    """
    probabilities = np.exp(pairs.candidate_log_probability, dtype=np.float32)
    uses = np.bincount(chosen[chosen >= 0], minlength=len(probabilities))
    least = np.where(uses, np.maximum(uses, 2), 1)
    totals = np.maximum.reduceat(least / probabilities, pairs.candidate_offsets[:-1])
    counts: NDArray[np.float32] = probabilities * np.repeat(totals, np.diff(pairs.candidate_offsets))
    return counts.astype(np.float32)
