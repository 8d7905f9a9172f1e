"""The pipeline's fourth step: orders a line's candidates by what the search could not see.

Whatever judges a whole candidate is a `Rescorer`. Its values become features with weights of their own, and tuning
sees them as it sees the decoder's.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from topicbtg.decoder.defaults import MOST_CANDIDATES
from topicbtg.decoder.mbr import rank_by_consensus
from topicbtg.decoder.search import Candidates
from topicbtg.translation.source_document import Batch


class Rescorer(Protocol):
    @property
    def features(self) -> Sequence[str]: ...

    @property
    def candidates(self) -> int:
        """How many candidates of each line it wants to choose from."""

    def values(self, batch: Batch, found: Candidates) -> NDArray[np.float32]:
        """[candidates, features]"""


_LEAST_RESCORING_BEAM = 10


class WithinBeam:
    """A system's rescorer, with no more candidates than the beam has hypotheses.

    A very small beam asks for speed and leaves few candidates to choose from, so the rescorer is not run and its
    values are 0.
    """

    def __init__(self, rescorer: Rescorer, beam: int) -> None:
        self._rescorer, self._is_run = rescorer, beam >= _LEAST_RESCORING_BEAM
        self.features = rescorer.features
        self.candidates = min(rescorer.candidates, beam) if self._is_run else 1

    def values(self, batch: Batch, found: Candidates) -> NDArray[np.float32]:
        if self._is_run:
            return self._rescorer.values(batch, found)
        return np.zeros((len(found.scores), len(self.features)), np.float32)


def rescored(
    batch: Batch,
    found: Candidates,
    rescorers: Sequence[Rescorer],
    weights: Mapping[str, float],
    shortlist: int = MOST_CANDIDATES,
    count: int = MOST_CANDIDATES,
) -> Candidates:
    """Each line's best `count` candidates under their new scores, with a column of features for each of the `weights`.

    `found` has the columns of the other weights, or none. Only a line's first `shortlist` candidates change places.
    The others follow in their old order, so that asking for a longer list never changes the start of it.
    """
    added = [name for rescorer in rescorers for name in rescorer.features]
    values = np.hstack([rescorer.values(batch, found) for rescorer in rescorers])
    scores = found.scores + (values * np.array([weights[name] for name in added], np.float32)).sum(axis=1)
    features = found.features
    if features.size:
        columns = [name for name in weights if name not in added] + added
        features = np.hstack([features, values])[:, [columns.index(name) for name in weights]]
    lines = np.repeat(np.arange(len(batch.lines)), np.diff(found.line_offsets))
    ranks = np.arange(len(lines)) - found.line_offsets[lines]
    order = np.lexsort((np.where(ranks < shortlist, -scores, np.inf), lines))
    return replace(found, scores=scores, features=features).in_order(order[ranks < count])


def best_of_lines(found: Candidates, count: int, mbr_unit: float | None) -> list[Sequence[int]]:
    """For each line, up to `count` candidates: by score or, given the scale of the scores, by consensus."""
    spans = pairwise(found.line_offsets.tolist())
    if mbr_unit is None:
        return [range(first, last)[:count] for first, last in spans]
    return [rank_by_consensus(found, first, last, mbr_unit)[:count] for first, last in spans]
