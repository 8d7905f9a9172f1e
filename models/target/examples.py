"""The target network's training data: the events of word-aligned sentences, and rivals for their softmax."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from topicbtg.data.text.word_ids import ParallelCorpus
from topicbtg.models.alignment.links import Links
from topicbtg.models.networks.lexicon import UnitLexicon
from topicbtg.models.target import _target
from topicbtg.models.target.settings import HISTORY

Integers = NDArray[np.int64]

_FREQUENCY_POWER = 0.75
_WEIGHT_OF_A_TRANSLATION = 8


@dataclass(frozen=True)
class Events:
    """One head's events, sentence by sentence in the order of reading. csrc/target/events.hh explains the columns."""

    units: Integers
    history: Integers
    previous: Integers
    positions: Integers
    counts: Integers
    """How many each sentence has."""


@dataclass(frozen=True)
class Rivals:
    """A sample of the target units, which stands for all of them in a softmax."""

    units: Integers
    """In ascending order."""
    log_priors: NDArray[np.float32]
    log_chances: NDArray[np.float32]
    """ln of the probability that each had of being drawn."""


class TargetExamples:
    def __init__(self, corpus: ParallelCorpus, links: Links, lexicon: UnitLexicon) -> None:
        self._corpus, self._links, self._first = corpus, links, lexicon.first_target_unit
        arrays = {f"target.{name}": array for name, array in lexicon.partner_arrays().items()}
        self._reader = _target.EventReader(arrays | {"target_units": lexicon.target_units}, len(lexicon))
        self._strengths = lexicon.unit_strengths()
        self.log_priors = np.log(np.maximum(lexicon.counts, 1) / len(corpus.target.words)).astype(np.float32)
        """ln of each unit's frequency."""
        frequencies = lexicon.counts[self._first :] ** _FREQUENCY_POWER
        self._frequencies = frequencies / frequencies.sum()

    def events(self, sentences: Integers) -> list[Events]:
        """The events of each head."""
        offsets = self._corpus.target.offsets
        counts = offsets[sentences + 1] - offsets[sentences] + 1
        tables = [rows.astype(np.int64) for rows in self._reader.events(self._corpus, self._links, sentences)]
        return [
            Events(rows[:, 0], rows[:, 1 : 1 + HISTORY], rows[:, -2], rows[:, -1], counts) for rows in tables
        ]

    def rivals(self, source: Integers, own: Integers, count: int, random: np.random.Generator) -> Rivals:
        """Draws `count` target units, among them all of a batch's `own`.

        The real rivals of a word are the other translations of its `source`, so those are the likeliest to be drawn.
        """
        present, uses = np.unique(source, return_counts=True)
        as_translation = (uses @ self._strengths[present])[self._first :]
        weights = _WEIGHT_OF_A_TRANSLATION * as_translation + len(own) * self._frequencies
        units, log_chances = _drawn(np.unique(own), weights, self._first, count, random)
        return Rivals(units, self.log_priors[units], log_chances)


def _drawn(
    certain: Integers, weights: NDArray[np.float64], first: int, count: int, random: np.random.Generator
) -> tuple[Integers, NDArray[np.float32]]:
    """Adds to the `certain` units by priority sampling (Duffield, Lund and Thorup 2007), which has a fixed size.

    `weights` are those of the units from `first` on.
    """
    weights[certain[certain >= first] - first] = 0
    wanted = count - len(certain) if len(certain) < count else count
    others = np.flatnonzero(weights)
    chances = np.ones(len(others))
    if len(others) > wanted:
        priorities = weights[others] / (1 - random.random(len(others)))
        threshold = np.partition(priorities, -wanted - 1)[-wanted - 1]
        others = others[priorities > threshold]
        chances = np.minimum(weights[others] / threshold, 1)
    units = np.concatenate([certain, first + others])
    order = units.argsort()
    return units[order], np.append(np.zeros(len(certain)), np.log(chances))[order].astype(np.float32)
