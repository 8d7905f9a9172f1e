"""Two-class maximum entropy: logistic regression on binary features under a Gaussian prior."""

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, sparse, special

from topicbtg.data.progress import Advance, ignore_progress


def fit(
    columns: NDArray[np.int32],
    labels: NDArray[np.bool_],
    variances: NDArray[np.float64],
    iterations: int,
    advance: Advance = ignore_progress,
) -> NDArray[np.float32]:
    """One weight for each variance. A row of `columns` lists the features that fire in one example."""
    # Only the features that occur are optimised; the prior holds the others at zero.
    counts = np.bincount(columns.ravel(), minlength=len(variances))
    seen = (counts > 0) & (variances > 0)
    fires = seen[columns]
    row_offsets = np.concatenate([[0], np.cumsum(fires.sum(axis=1))])
    numbers = (np.cumsum(seen, dtype=np.int32) - 1)[columns[fires]]
    examples = sparse.csr_matrix(
        (np.ones(len(numbers), np.float32), numbers, row_offsets), (len(columns), np.count_nonzero(seen))
    )
    precision = 1 / variances[seen]
    # Dividing by the root of the expected curvature lets frequent and rare features converge together.
    scale = 1 / np.sqrt(0.2 * counts[seen] + precision)
    signs = np.where(labels, np.float32(-1), np.float32(1))

    def loss_and_gradient(scaled: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        weights = scaled * scale
        margins = signs * (examples @ weights.astype(np.float32))
        gradient = examples.T @ (signs * special.expit(margins)) + precision * weights
        losses = np.maximum(margins, 0) + np.log1p(np.exp(-np.abs(margins)))
        return losses.sum(dtype=np.float64) + (precision * weights**2).sum() / 2, gradient * scale

    weights = np.zeros(len(variances), np.float32)
    if seen.any():
        found = optimize.minimize(
            loss_and_gradient,
            np.zeros(len(scale)),
            jac=True,
            method="L-BFGS-B",
            callback=lambda _: advance(1 / iterations),
            options={"maxiter": iterations, "ftol": 1e-5},
        )
        weights[seen] = found.x * scale
    return weights
