"""The directions that MERT searches, in a unit that suits features of any scale."""

import numpy as np
from numpy.typing import NDArray

from topicbtg.tuning.pool import CandidatePool

# No step changes the weights by more than this share of their L1 norm. A feature that hardly varies could
# otherwise take a huge weight at no cost, and leave nothing for the others after rescaling.
_LONGEST_STEP = 0.3
# Keeps random directions from running along combinations of features that cancel out.
_RIDGE = 0.05
# A feature that varies this much less often than the commonest moves only along its own axis, where a step
# needs evidence about it. Carried along by random moves, it would drift with nothing to pull it back.
_RARE = 0.05


class SearchSpace:
    """Gives [D, F] directions, each long enough to move model scores as far as `weights` spreads them.

    A direction is shortened if `reach` times it would be too long a step. Frozen features stay at 0.
    """

    def __init__(self, pool: CandidatePool, weights: NDArray[np.float64], reach: float) -> None:
        self._varying = pool.varying
        self._shares = pool.nonzero_shares()
        moments = pool.second_moments()
        self._moments = moments + _RIDGE * np.diag(moments.diagonal())
        if not weights.any():
            weights = pool.varying / pool.varying.sum()
        self._spread = np.sqrt(weights @ self._moments @ weights)
        self._longest = _LONGEST_STEP * np.abs(weights).sum() / reach

    def axes(self) -> NDArray[np.float64]:
        """A direction along each varying feature, scaled by the candidates that the feature sets apart."""
        variances = self._moments.diagonal()[self._varying] / self._shares[self._varying]
        return self._scale(np.eye(len(self._varying))[self._varying], variances)

    def draw(self, count: int, random: np.random.Generator) -> NDArray[np.float64]:
        """Random directions, uniform once the features are decorrelated. They follow ridges on which axes zigzag."""
        common = self._shares >= _RARE * self._shares.max()
        root = np.linalg.cholesky(self._moments[np.ix_(common, common)])
        noise = random.normal(size=(len(root), count))
        directions = np.zeros((count, len(common)))
        directions[:, common] = np.linalg.solve(root.T, noise).T
        return self._scale(directions, np.square(noise).sum(axis=0))

    def _scale(self, directions: NDArray[np.float64], variances: NDArray[np.float64]) -> NDArray[np.float64]:
        lengths = np.minimum(
            self._spread / np.sqrt(variances), self._longest / np.abs(directions).sum(axis=1)
        )
        scaled: NDArray[np.float64] = directions * lengths[:, None]
        return scaled
