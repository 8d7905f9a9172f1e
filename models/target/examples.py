"""The target network's training data: the events of word-aligned sentences, and rivals for their softmax."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from topicbtg.data.text.word_ids import ParallelCorpus, offsets_of
from topicbtg.models.alignment.links import Links
from topicbtg.models.target import _target
from topicbtg.models.target.lexicon import UnitLexicon
from topicbtg.models.target.settings import BOUNDARY, HISTORY

Integers = NDArray[np.int64]

_FREQUENCY_POWER = 0.75
_WEIGHT_OF_A_TRANSLATION = 8


@dataclass(frozen=True)
class Events:
    """The columns of one head's events. Event in csrc/target/events.hh explains them."""

    units: Integers
    history: Integers
    positions: Integers
    previous: Integers
    jumps: Integers


@dataclass(frozen=True)
class Batch:
    source: Integers
    """The units of the source sentences, one after another, each between two boundaries. Positions point into it."""
    offsets: Integers
    heads: list[Events]


@dataclass(frozen=True)
class Rivals:
    """A sample of the target units, which stands for all of them in a softmax."""

    units: Integers
    """In ascending order."""
    log_chances: NDArray[np.float32]
    """ln of the probability that each had of being drawn."""


class Examples:
    def __init__(self, corpus: ParallelCorpus, links: Links, lexicon: UnitLexicon) -> None:
        self.corpus, self.lexicon = corpus, lexicon
        self._links = links
        self._reader = _target.EventReader(lexicon.arrays(), len(lexicon))
        self._strengths = lexicon.unit_strengths()
        self.counts = np.zeros(len(lexicon), np.int64)
        """How often each unit occurs."""
        for side, units in ((corpus.source, lexicon.source_units), (corpus.target, lexicon.target_units)):
            np.add.at(self.counts, units, np.bincount(side.words, minlength=len(units)))
        self.counts[BOUNDARY] = len(corpus.source)
        frequencies = self.counts[lexicon.first_target_unit :] ** _FREQUENCY_POWER
        self._frequencies = frequencies / frequencies.sum()

    def batch(self, sentences: Integers) -> Batch:
        corpus = self.corpus
        tables = [rows.astype(np.int64) for rows in self._reader.events(corpus, self._links, sentences)]
        heads = [Events(rows[:, 0], rows[:, 1 : 1 + HISTORY], *rows[:, 1 + HISTORY :].T) for rows in tables]
        offsets = offsets_of(corpus.source.offsets[sentences + 1] - corpus.source.offsets[sentences] + 2)
        starts = offsets[:-1].repeat(
            corpus.target.offsets[sentences + 1] - corpus.target.offsets[sentences] + 1
        )
        for events in heads:
            events.positions[:] += starts
            events.previous[:] += starts
        is_word = np.ones(offsets[-1], bool)
        is_word[offsets[:-1]] = is_word[offsets[1:] - 1] = False
        source = np.full(offsets[-1], BOUNDARY)
        source[is_word] = self.lexicon.source_units[
            np.concatenate([corpus.source[at] for at in sentences.tolist()])
        ]
        return Batch(source, offsets, heads)

    def rivals(self, batch: Batch, count: int, random: np.random.Generator) -> Rivals:
        """Draws `count` target units, among them all those of the batch.

        The real rivals of a word are the other translations of its source, so those are the likeliest to be drawn.
        """
        own, first = batch.heads[0].units, self.lexicon.first_target_unit
        present, uses = np.unique(batch.source, return_counts=True)
        as_translation = (uses @ self._strengths[present])[first:]
        weights = _WEIGHT_OF_A_TRANSLATION * as_translation + len(own) * self._frequencies
        return _drawn(np.unique(own), weights, first, count, random)


def _drawn(
    certain: Integers, weights: NDArray[np.float64], first: int, count: int, random: np.random.Generator
) -> Rivals:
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
    return Rivals(units[order], np.append(np.zeros(len(certain)), np.log(chances))[order].astype(np.float32))
