"""Confidence intervals and significance tests for any metric whose statistics add up by line.

Both tests rest on one paired bootstrap (Koehn 2004), which resamples lines or whole documents:

- `paired_bootstrap` compares single outputs, for `evaluate`.
- `compare_runs` compares systems that were each tuned several times, for `experiment`.

With few units the plain bootstrap is too sure of itself: it understates their variance and takes it as known.
Every result therefore passes through Student's t distribution, which changes nothing visible from a few hundred
units up.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr, ndtri, stdtr, stdtrit

Array = NDArray[np.float64]
Score = Callable[[Array], float]
"""A metric's score for one row of summed statistics."""

CONFIDENCE = 0.95


@dataclass(frozen=True)
class Estimate:
    score: float
    ci: tuple[float, float]
    """The 95% confidence interval."""
    p: float | None
    """Two-sided, against the first system; None for that system."""


@dataclass(frozen=True)
class Resampled:
    """The scores of some outputs on the test set, and on each bootstrap sample of it."""

    observed: Array
    """[outputs]"""
    scores: Array
    """[outputs, samples]"""
    units: int


@dataclass(frozen=True)
class Difference:
    gain: float
    ci: tuple[float, float] | None
    """The 95% interval, unless there is only one unit."""
    p: float
    """Two-sided."""


def resample(
    outputs: Sequence[Array], score: Score, *, samples: int, seed: int, starts: Sequence[int] | None = None
) -> Resampled:
    """Scores bootstrap samples of each output's [lines, statistics] array.

    Equal seeds give equal draws, which pairs the outputs. `starts` holds the first line of each document, to draw
    whole documents.
    """
    units = np.array(outputs)
    if starts is not None:
        units = np.add.reduceat(units, starts, axis=1)
    count = units.shape[1]
    random = np.random.default_rng(seed)
    scores = np.empty((len(outputs), samples))
    for sample in range(samples):
        times_drawn = np.bincount(random.integers(count, size=count), minlength=count).astype(np.float64)
        scores[:, sample] = [score(sums) for sums in np.einsum("u,kus->ks", times_drawn, units)]
    return Resampled(np.array([score(sums) for sums in units.sum(axis=1)]), scores, count)


def paired_bootstrap(
    systems: Sequence[Array], score: Score, *, samples: int, seed: int, starts: Sequence[int] | None = None
) -> list[Estimate]:
    """Estimates each system's score, and tests it against the first system's."""
    drawn = resample(systems, score, samples=samples, seed=seed, starts=starts)
    gains, resampled_gains = drawn.observed - drawn.observed[0], drawn.scores - drawn.scores[0]
    return [
        Estimate(
            float(drawn.observed[k]),
            interval(drawn.scores[k], drawn.units),
            _p_value(gains[k], resampled_gains[k], drawn.units) if k else None,
        )
        for k in range(len(systems))
    ]


def all_pairs(
    systems: Sequence[Array], score: Score, *, samples: int, seed: int, starts: Sequence[int] | None = None
) -> list[list[float]]:
    """The p-value of the difference between each two systems, by the test of `paired_bootstrap`."""
    drawn = resample(systems, score, samples=samples, seed=seed, starts=starts)
    runs = list(zip(drawn.observed, drawn.scores, strict=True))
    return [
        [_p_value(own - other, owns - others, drawn.units) for own, owns in runs] for other, others in runs
    ]


def interval(scores: Array, units: int) -> tuple[float, float]:
    """The percentile interval of bootstrap scores, widened when the units are few."""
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


def compare_runs(system: Resampled, other: Resampled) -> Difference:
    """Tests the difference between the means of two systems' tuning runs, which were resampled with one seed.

    A run's score varies with the sample (alike for all runs of a system), with the run (alike for all samples),
    and with the two together. The bootstrap of the runs' mean measures the first and third of these; the spread
    of the runs measures the second and third. Their sum, with the third counted once, is the variance of the
    difference. Three runs say little about their own variance, so the test is Student's, with Satterthwaite's
    degrees of freedom. Resampling the runs as well would take that variance as known, and be too sure.
    """
    gain = float(system.observed.mean() - other.observed.mean())
    units = system.units
    if units < 2:
        return Difference(gain, None, 1.0)
    # A bootstrap understates a variance by this factor.
    unbias = units / (units - 1)
    variance = unbias * float(np.var(system.scores.mean(axis=0) - other.scores.mean(axis=0), ddof=1))
    uncertainty = variance**2 / (units - 1)
    for each in (system, other):
        if (runs := len(each.observed)) > 1:
            spread = float(np.var(each.observed, ddof=1)) / runs
            departures = each.scores - each.scores.mean(axis=0)
            counted_twice = unbias * float(np.var(departures, axis=1, ddof=1).sum()) / (runs - 1) / runs
            if spread > counted_twice:
                variance += spread - counted_twice
                uncertainty += spread**2 / (runs - 1)
    if variance < 1e-18:
        return Difference(gain, (gain, gain), float(abs(gain) < 1e-9))
    freedom, error = max(variance**2 / uncertainty, 1), variance**0.5
    margin = float(stdtrit(freedom, (1 + CONFIDENCE) / 2)) * error
    return Difference(gain, (gain - margin, gain + margin), float(2 * stdtr(freedom, -abs(gain) / error)))
