"""Och's MERT without guards, for n-best lists that will not change: the best score that many restarts can find."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
from numpy.typing import NDArray

from topicbtg.tuning.mert import choose_step
from topicbtg.tuning.pool import CandidatePool

Vector = NDArray[np.float64]

_REACH = 50.0
"""Weights and directions have length 1, so a step this long turns the weights almost fully into the direction."""
_RANDOM_DIRECTIONS = 10
_MOST_SWEEPS = 20
# Small pools have many narrow peaks and are quick to search, so they get more restarts.
_CANDIDATES_IN_ALL_CLIMBS, _FEWEST_RESTARTS, _MOST_RESTARTS = 1_000_000, 10, 300


class ExactMert:
    """Climbs from the given weights and from random ones, and keeps the best end."""

    def __init__(self, random: np.random.Generator, threads: int) -> None:
        self._random, self._threads = random, threads

    def optimize(self, pool: CandidatePool, weights: Vector) -> Vector:
        # Each feature is measured in units of its usual difference, so that random directions treat all alike.
        kernels, units = pool.standardized()
        restarts = min(max(_CANDIDATES_IN_ALL_CLIMBS // len(pool), _FEWEST_RESTARTS), _MOST_RESTARTS)
        starts = (
            np.vstack([weights * units, self._random.normal(size=(restarts, len(weights)))]) * pool.varying
        )

        def climb(axes: Vector, start: Vector, random: np.random.Generator) -> Vector:
            point = _of_length_one(start)
            scores = kernels.model_scores(point)
            for _ in range(_MOST_SWEEPS):
                drawn = random.normal(size=(_RANDOM_DIRECTIONS, len(point))) * pool.varying
                moved = False
                for direction in map(_of_length_one, random.permutation(np.vstack([axes, drawn]))):
                    edges, merits = kernels.surface(scores, kernels.model_scores(direction), -_REACH, _REACH)
                    if step := choose_step(edges, merits, smoothing=0):
                        point, moved = _of_length_one(point + step * direction), True
                        scores = kernels.model_scores(point)
                if not moved:
                    break
            return point

        with ThreadPoolExecutor(self._threads) as executor:
            axes = np.eye(len(weights))[pool.varying]
            ends = list(executor.map(partial(climb, axes), starts, self._random.spawn(len(starts))))
        best: Vector = max(ends, key=kernels.score) / units
        return best


def _of_length_one(vector: Vector) -> Vector:
    return vector / (float(np.linalg.norm(vector)) or 1)
