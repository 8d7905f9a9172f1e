"""Batch k-best MIRA (Cherry and Foster 2012) on a pool of candidates."""

import numpy as np
from numpy.typing import NDArray

from topicbtg.tuning._kernels import metric_width
from topicbtg.tuning.pool import CandidatePool
from topicbtg.tuning.settings import TuningSettings


class Mira:
    """Makes large-margin updates line by line, and keeps the running average that scores best on the pool."""

    def __init__(self, settings: TuningSettings, random: np.random.Generator) -> None:
        self._settings = settings
        self._random = random
        # Margins are in units of the metric, so MIRA's weights have a scale of their own. The decoder gets them
        # rescaled; the next round goes on from this norm.
        self._norm = 1.0

    def optimize(self, pool: CandidatePool, weights: NDArray[np.float64]) -> NDArray[np.float64]:
        # An update is as large as the feature's values, so one on a small scale would never move.
        kernels, units = pool.standardized()
        weights = np.where(pool.varying, weights, 0.0) * units
        weights *= self._norm / (np.abs(weights).sum() or 1)
        weight_sum = np.zeros_like(weights)
        background = np.ones(metric_width(pool.metric))
        averages = []
        for epoch in range(1, self._settings.epochs + 1):
            order = self._random.permutation(pool.line_count)
            kernels.mira_epoch(
                order, self._settings.max_step, self._settings.decay, weights, weight_sum, background
            )
            averages.append(weight_sum / (epoch * pool.line_count))
        best = max(averages, key=kernels.score)
        self._norm = np.abs(best).sum()
        return best / units
