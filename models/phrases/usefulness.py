"""Estimates how often translation will use a phrase pair that was seen once, and drops the least useful ones.

Such pairs are nine tenths of a table, and most of them are never used.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from topicbtg.data.text.word_ids import offsets_of
from topicbtg.models.phrases.table import COSTS_PER_NAT
from topicbtg.models.phrases.table_writer import Entries

USUAL_REPEAT_RATE = 0.05


def expected_uses(
    options: NDArray[np.void],
    ranks: NDArray[np.integer[Any]],
    source_lengths: NDArray[np.integer[Any]] | int,
    repeat_rate: float = USUAL_REPEAT_RATE,
) -> NDArray[np.float64]:
    """Return how often each pair will be used, in translating a new text as long as the training text.

    `ranks` are the pairs' places among their source phrase's translations, from 0. `repeat_rate` is the Good-Turing
    estimate of how often a pair that was seen once will recur; the more repetitive the corpus, the more its long pairs
    are worth. A pair is also likelier to be used if its target is common and its words translate each other.

    The coefficients are a logistic regression on the pairs that `baseline` and `full` used in Chinese to English.
    """
    _, inverse, _, inverse_lexical = options["costs"][:, :4].T / COSTS_PER_NAT
    log_uses = -1 + 0.29 * inverse - 0.19 * inverse_lexical - 0.61 * np.log1p(ranks)
    uses: NDArray[np.float64] = np.exp(log_uses + 0.14 * math.log(repeat_rate) * source_lengths)
    return uses


def useful_entries(entries: Entries, least_use: float, repeat_rate: float) -> Entries:
    """Keep every translation of a single word, every pair that recurs, and the others that reach `least_use`."""
    options, counts = entries.options, entries.option_counts
    rows = np.repeat(np.arange(len(counts)), counts)
    ranks = np.arange(len(options)) - offsets_of(counts)[rows]
    lengths = np.count_nonzero(entries.phrases, axis=1)[rows]
    is_kept = (lengths == 1) | (options["count"] > 1)
    is_kept |= expected_uses(options, ranks, lengths, repeat_rate) >= least_use
    counts = np.bincount(rows[is_kept], minlength=len(counts)).astype(np.uint16)
    return Entries(entries.phrases[counts > 0], counts[counts > 0], options.compress(is_kept))
