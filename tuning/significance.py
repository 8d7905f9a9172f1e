"""Confidence intervals and the paired bootstrap test (Koehn 2004), for any metric that adds up by line.

The unit that is resampled is a line or a document. With few units the plain bootstrap is too sure of itself:
it understates their variance and takes it as known. Both results therefore pass through Student's t
distribution, which changes nothing visible from a few hundred units up.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr, ndtri, stdtr, stdtrit

Array = NDArray[np.float64]

CONFIDENCE = 0.95


@dataclass(frozen=True)
class Estimate:
    score: float
    ci: tuple[float, float]
    """The 95% confidence interval."""
    p: float | None
    """Two-sided, against the first system; None for that system."""


def paired_bootstrap(
    systems: Sequence[Array],
    score: Callable[[Array], float],
    *,
    samples: int,
    seed: int,
    starts: Sequence[int] | None = None,
) -> list[Estimate]:
    """Estimate each system's score, from its [lines, statistics] array, and compare it with the first's.

    Every system meets the same draws. `starts` holds the first line of each document, to draw whole ones.
    """
    units = np.array(systems)
    if starts is not None:
        units = np.add.reduceat(units, starts, axis=1)
    count = units.shape[1]
    random = np.random.default_rng(seed)
    observed = [score(sums) for sums in units.sum(axis=1)]
    resampled = np.empty((len(systems), samples))
    for sample in range(samples):
        times_drawn = np.bincount(random.integers(count, size=count), minlength=count).astype(np.float64)
        resampled[:, sample] = [score(sums) for sums in np.einsum("u,kus->ks", times_drawn, units)]
    return [
        Estimate(
            observed[k],
            _interval(resampled[k], count),
            _p_value(observed[k] - observed[0], resampled[k] - resampled[0], count) if k else None,
        )
        for k in range(len(systems))
    ]


def _interval(scores: Array, units: int) -> tuple[float, float]:
    tail = (1 - CONFIDENCE) / 2
    if units > 1:
        tail = ndtr(stdtrit(units - 1, tail) * np.sqrt(units / (units - 1)))
    low, high = np.quantile(scores, [tail, 1 - tail])
    return float(low), float(high)


def _p_value(difference: float, resampled: Array, units: int) -> float:
    """How often chance alone moves the difference as far as it lies from 0. A tie counts as that far."""
    if difference == 0 or units < 2:
        return 1.0
    as_far = np.count_nonzero(np.abs(resampled - difference) >= abs(difference))
    plain = (as_far + 1) / (len(resampled) + 1)
    return float(2 * stdtr(units - 1, ndtri(plain / 2) * np.sqrt((units - 1) / units)))
