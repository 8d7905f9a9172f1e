"""Minimum error rate training (Och 2003) on a pool of candidates, guarded against fitting its noise."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numpy.typing import NDArray

from topicbtg.tuning.pool import CandidatePool
from topicbtg.tuning.settings import TuningSettings

Vector = NDArray[np.float64]

# BLEU points below which a step is not worth taking.
_SMALLEST_GAIN = 1e-4
# No step changes the weights by more than this share of their L1 norm. A feature that hardly varies could
# otherwise take a huge weight at no cost, and leave nothing for the others after rescaling.
_LONGEST_STEP = 0.3
# Keeps random directions from running along combinations of features that cancel out.
_RIDGE = 0.05


class Mert:
    """Climbs from several points near the current weights, and averages where the climbs end."""

    def __init__(self, settings: TuningSettings, random: np.random.Generator, threads: int) -> None:
        self._settings = settings
        self._random = random
        self._threads = threads

    def optimize(self, pool: CandidatePool, weights: Vector) -> Vector:
        weights = np.where(pool.varying, weights, 0)
        directions = _draw_directions(pool, weights, self._settings.random_directions, self._random)
        with ThreadPoolExecutor(self._threads) as executor:
            slopes = list(executor.map(pool.kernels.model_scores, directions))

            def restart(number: int, random: np.random.Generator) -> Vector:
                offset = random.normal(size=len(directions)) * self._settings.reach / len(directions) ** 0.5
                start = weights + offset @ directions if number else weights
                return self._climb(pool, start, directions, slopes, random)

            # Each climb has its own generator, so the result does not depend on which thread runs it.
            generators = self._random.spawn(self._settings.restarts)
            ends = list(executor.map(restart, range(len(generators)), generators))
        average: Vector = np.mean([end / (np.abs(end).sum() or 1) for end in ends], axis=0)
        return average

    def _climb(
        self,
        pool: CandidatePool,
        weights: Vector,
        directions: Vector,
        slopes: list[NDArray[np.float32]],
        random: np.random.Generator,
    ) -> Vector:
        reach = self._settings.reach
        scores = pool.kernels.model_scores(weights)
        for _ in range(self._settings.sweeps):
            moved = False
            for index in random.permutation(len(directions)):
                edges, bleus = pool.kernels.surface(scores, slopes[index], -reach, reach)
                if step := choose_step(edges, bleus, self._settings.smoothing):
                    weights = weights + step * directions[index]
                    scores += np.float32(step) * slopes[index]
                    moved = True
            if not moved:
                break
        return weights


def choose_step(edges: Vector, bleus: Vector, smoothing: float) -> float:
    """The best step on a surface that is `bleus[i]` from `edges[i]` to `edges[i + 1]`; 0 if none gains.

    The steps tried are the middles of the intervals. Each is judged by the mean of the surface within
    `smoothing` of it, because a narrow peak is luck that unseen text will not repeat.
    """
    steps = np.append(0, (edges[:-1] + edges[1:]) / 2)
    if smoothing:
        area = np.append(0, np.cumsum(bleus * np.diff(edges)))
        left = np.maximum(steps - smoothing, edges[0])
        right = np.minimum(steps + smoothing, edges[-1])
        merits = (np.interp(right, edges, area) - np.interp(left, edges, area)) / (right - left)
    else:
        merits = bleus[np.searchsorted(edges, steps, side="right") - 1]
    best = np.flatnonzero(merits >= merits.max() - _SMALLEST_GAIN)
    return float(min(steps[best], key=abs))


def _draw_directions(
    pool: CandidatePool, weights: Vector, random_count: int, random: np.random.Generator
) -> Vector:
    """[D, F]: each varying feature's axis, then random directions.

    Each is as long as it takes to move model scores as far as `weights` spreads them, so one reach and one
    smoothing width suit features of any scale. The random ones are drawn in the space where features are
    uncorrelated: they follow the ridges on which steps along the axes zigzag.
    """
    free = np.flatnonzero(pool.varying)
    moments = pool.second_moments()[np.ix_(free, free)]
    moments += _RIDGE * np.diag(np.diag(moments))
    whitened = np.linalg.solve(np.linalg.cholesky(moments).T, random.normal(size=(len(free), random_count)))
    drawn = np.vstack([np.eye(len(free)), whitened.T])

    current = weights[free] if weights.any() else np.full(len(free), 1 / len(free))
    lengths = np.minimum(
        np.sqrt(current @ moments @ current / np.einsum("df,fg,dg->d", drawn, moments, drawn)),
        2 * _LONGEST_STEP * np.abs(current).sum() / np.abs(drawn).sum(axis=1),
    )
    directions = np.zeros((len(drawn), len(weights)))
    directions[:, free] = drawn * lengths[:, None]
    return directions
