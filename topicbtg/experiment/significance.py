"""Compares two systems that were each tuned several times, allowing for the test sample and tuning noise.

A run's score varies with the sample (alike for all runs of a system), with the run (alike for all samples), and
with the two together. A paired bootstrap of the runs' mean measures the first and third of these; the spread
of the runs measures the second and third. Their sum, with the third counted once, is the variance of a
difference. Three runs say little about their own variance, so the test is Student's, with Satterthwaite's
degrees of freedom. Resampling the runs as well would take that variance as known, and be too sure.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtr, stdtrit

Array = NDArray[np.float64]

SAMPLES = 1000
_ORDER = 4
_SAMPLES_AT_ONCE = 100


@dataclass(frozen=True)
class Resampled:
    observed: Array
    """[runs]"""
    scores: Array
    """[runs, samples]"""
    units: int


@dataclass(frozen=True)
class Difference:
    gain: float
    ci: tuple[float, float] | None
    """The 95% interval, unless there is only one unit."""
    p: float
    """Two-sided."""


def bleu(sums: Array) -> Array:
    """sacreBLEU's score of the summed statistics on the last axis, for many sums at once."""
    length, reference_length = sums[..., 0], sums[..., 1]
    matches, totals = sums[..., 2 : 2 + _ORDER], sums[..., 2 + _ORDER :]
    smoothed = np.where(matches > 0, matches, 0.5 ** np.cumsum(matches == 0, axis=-1))
    precision = np.log(smoothed / np.maximum(totals, 1)).mean(axis=-1)
    brevity = np.minimum(1 - reference_length / np.maximum(length, 1), 0)
    return np.where(matches.any(axis=-1) & totals.all(axis=-1), 100 * np.exp(precision + brevity), 0.0)


def resample(
    runs: Sequence[Array], starts: Sequence[int] | None, seed: int, samples: int = SAMPLES
) -> Resampled:
    """Takes [lines, statistics] for each run. Equal seeds give equal draws, which pairs two systems.

    `starts` holds the first line of each document, to draw whole ones.
    """
    units = np.array(runs)
    if starts is not None:
        units = np.add.reduceat(units, starts, axis=1)
    count = units.shape[1]
    random = np.random.default_rng(seed)
    scores = []
    for first in range(0, samples, _SAMPLES_AT_ONCE):
        size = min(_SAMPLES_AT_ONCE, samples - first)
        drawn = random.integers(count, size=(size, count)) + count * np.arange(size)[:, None]
        times_drawn = np.bincount(drawn.ravel(), minlength=size * count).reshape(size, count)
        scores.append(bleu(times_drawn.astype(np.float64) @ units))
    return Resampled(bleu(units.sum(axis=1)), np.concatenate(scores, axis=1), count)


def compare(system: Resampled, other: Resampled) -> Difference:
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
    margin = float(stdtrit(freedom, 0.975)) * error
    return Difference(gain, (gain - margin, gain + margin), float(2 * stdtr(freedom, -abs(gain) / error)))
