"""Minimum error rate training (Och 2003) on a pool of candidates, guarded against fitting its noise."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
from numpy.typing import NDArray

from topicbtg.tuning.pool import CandidatePool
from topicbtg.tuning.search_space import SearchSpace
from topicbtg.tuning.settings import TuningSettings

Vector = NDArray[np.float64]

# Points of the metric below which a step is not worth taking.
_SMALLEST_GAIN = 1e-4


class Mert:
    """Climbs from several points near the current weights, and averages where the climbs end."""

    def __init__(self, settings: TuningSettings, random: np.random.Generator, threads: int) -> None:
        self._settings = settings
        self._random = random
        self._threads = threads

    def optimize(self, pool: CandidatePool, weights: Vector) -> Vector:
        settings = self._settings
        weights = np.where(pool.varying, weights, 0)
        space = SearchSpace(pool, weights, settings.reach)
        directions = np.vstack([space.axes(), space.draw(settings.random_directions, self._random)])
        starts = [weights, *(weights + settings.scatter * space.draw(settings.restarts - 1, self._random))]
        with ThreadPoolExecutor(self._threads) as executor:
            slopes = list(executor.map(pool.kernels.model_scores, directions))
            climb = partial(self._climb, pool, directions, slopes)
            # Each climb has its own generator, so the result does not depend on which thread runs it.
            ends = list(executor.map(climb, starts, self._random.spawn(len(starts))))
        if not settings.average_restarts:
            return max(ends, key=pool.kernels.score)
        average: Vector = np.mean([end / (np.abs(end).sum() or 1) for end in ends], axis=0)
        return average

    def _climb(
        self,
        pool: CandidatePool,
        directions: Vector,
        slopes: list[NDArray[np.float32]],
        weights: Vector,
        random: np.random.Generator,
    ) -> Vector:
        reach = self._settings.reach
        scores = pool.kernels.model_scores(weights)
        for _ in range(self._settings.sweeps):
            moved = False
            for index in random.permutation(len(directions)):
                edges, heights = pool.kernels.surface(scores, slopes[index], -reach, reach)
                if step := choose_step(edges, heights, self._settings.smoothing):
                    weights = weights + step * directions[index]
                    scores += np.float32(step) * slopes[index]
                    moved = True
            if not moved:
                break
        return weights


def choose_step(edges: Vector, heights: Vector, smoothing: float) -> float:
    """The best step on a surface that is `heights[i]` from `edges[i]` to `edges[i + 1]`; 0 if none gains.

    The steps tried are the middles of the intervals. Each is judged by the mean of the surface within
    `smoothing` of it, because a narrow peak is luck that unseen text will not repeat.
    """
    steps = np.append(0, (edges[:-1] + edges[1:]) / 2)
    if smoothing:
        area = np.append(0, np.cumsum(heights * np.diff(edges)))
        left = np.maximum(steps - smoothing, edges[0])
        right = np.minimum(steps + smoothing, edges[-1])
        merits = (np.interp(right, edges, area) - np.interp(left, edges, area)) / (right - left)
    else:
        merits = heights[np.searchsorted(edges, steps, side="right") - 1]
    best = np.flatnonzero(merits >= merits.max() - _SMALLEST_GAIN)
    return float(min(steps[best], key=abs))
