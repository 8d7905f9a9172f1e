"""Word alignment: Gibbs sampling in both directions, joined by grow-diag-final-and."""

import math
from concurrent.futures import Executor
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from topicbtg.data.corpus import ParallelCorpus
from topicbtg.data.progress import Advance, ignore_progress
from topicbtg.data.vocabulary import Numbering, Vocabulary
from topicbtg.models import _alignment
from topicbtg.models.links import Links

WORDS, JUMPS, FERTILITY = range(3)
VOTING_SWEEPS = 4


@dataclass(frozen=True)
class AlignmentSettings:
    chains: int = 2
    """Independent samples in each direction, whose link probabilities are averaged."""
    stem_length: int = 5
    """Words that share this many first letters are aligned as one, which pools their inflections."""
    link_probability: float = 0.3
    """A link needs this mean probability over the two directions."""
    effort: float = 5000
    """Sweeps of the last model, times the square root of the number of sentences."""


def align(
    corpus: ParallelCorpus,
    source_vocabulary: Vocabulary,
    target_vocabulary: Vocabulary,
    settings: AlignmentSettings,
    *,
    seed: int,
    executor: Executor,
    advance: Advance = ignore_progress,
) -> Links:
    stems = Numbering()
    source, target = (
        side.renumbered(
            stems.encode(w[: settings.stem_length] if w.isalpha() else w for w in vocabulary.words)
        )
        for side, vocabulary in ((corpus.source, source_vocabulary), (corpus.target, target_vocabulary))
    )
    grid = _alignment.Grid(source, target, len(stems))
    sweeps = min(max(round(settings.effort / math.sqrt(len(corpus))), VOTING_SWEEPS + 2), 60)
    warm_up = max(sweeps // 4, 3)
    schedule = [WORDS] * warm_up + [JUMPS] * warm_up + [FERTILITY] * sweeps
    # All the votes of one direction must fit in a byte.
    weight = 255 // (settings.chains * VOTING_SWEEPS)
    votes = np.zeros((2, grid.cells), np.uint8)

    for chain in range(settings.chains):
        samplers = [_alignment.Sampler(grid, backward, seed, chain) for backward in (False, True)]
        for done, model in enumerate(schedule):
            voting = done >= len(schedule) - VOTING_SWEEPS
            ballots: list[NDArray[np.uint8] | None] = list(votes) if voting else [None, None]
            list(executor.map(_alignment.Sampler.sweep, samplers, [model] * 2, ballots, [weight] * 2))
            advance(1 / (settings.chains * len(schedule)))
    # Each direction chooses by the votes of both, which removes most links that only one of them believes in.
    quorum = round(settings.link_probability * 2 * weight * settings.chains * VOTING_SWEEPS)
    pooled = votes.sum(axis=0, dtype=np.uint16)
    return Links(*_alignment.symmetrize(pooled, quorum, source.lengths, target.lengths))
