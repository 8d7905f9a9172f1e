"""Minimum Bayes risk over an n-best list, by consensus (DeNero, Chiang and Knight 2009).

Each candidate is scored with BLEU against the list's expected n-gram counts, which takes time linear in the list.
"""

import numpy as np
from numpy.typing import NDArray

from topicbtg.decoder.search import Candidates

MBR_CANDIDATES = 200
_SHARPNESS = 4.0
"""Nats of probability for each factor of ten that the language model would give."""
_ORDER = 4
_HASH_BASE = np.uint64(0x9E3779B97F4A7C15)


def rank_by_consensus(found: Candidates, first: int, last: int, unit: float) -> list[int]:
    """One line's candidates, best first. `unit` is the scale of their scores."""
    gains = expected_bleu(
        found.words, found.word_offsets[first : last + 1], found.scores[first:last] * (_SHARPNESS / unit)
    )
    ranked: list[int] = (first + np.argsort(-gains, kind="stable")).tolist()
    return ranked


def expected_bleu(
    words: NDArray[np.uint32], offsets: NDArray[np.int64], log_probabilities: NDArray[np.floating]
) -> NDArray[np.float64]:
    """Each candidate's BLEU against the n-gram counts that the whole list leads one to expect.

    Candidate i is `words[offsets[i]:offsets[i + 1]]`. The log probabilities need not be normalised.
    """
    probabilities = np.exp(log_probabilities.astype(np.float64) - log_probabilities.max())
    probabilities /= probabilities.sum()
    lengths = np.diff(offsets)
    count = len(lengths)
    text = words[offsets[0] : offsets[-1]].astype(np.uint64) + np.uint64(1)
    owners = np.repeat(np.arange(count), lengths)
    log_bleu = np.minimum(1 - (probabilities * lengths).sum() / np.maximum(lengths, 1), 0)
    hashes = text
    for order in range(1, _ORDER + 1):
        whole = owners[: len(hashes)] == owners[order - 1 :]
        ngrams = np.unique(hashes[whole], return_inverse=True)[1]
        uses, times = np.unique(ngrams * count + owners[order - 1 :][whole], return_counts=True)
        ngram, owner = np.divmod(uses, count)
        expected = np.bincount(ngram, times * probabilities[owner])
        matches = np.bincount(owner, np.minimum(times, expected[ngram]), count)
        log_bleu += np.log((matches + 1) / (np.maximum(lengths - order + 1, 0) + 1)) / _ORDER
        hashes = hashes[:-1] * _HASH_BASE + text[order:]
    return np.asarray(np.exp(log_bleu))
