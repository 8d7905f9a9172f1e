"""Two-class maximum entropy: logistic regression on binary features under a Gaussian prior."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, sparse, special

from topicbtg.data.progress import Advance, ignore_progress


@dataclass(frozen=True)
class Block:
    """A chunk of training examples. Working on one chunk at a time keeps temporary arrays small."""

    columns: NDArray[np.int32]
    """[examples, features an example]: the indices of the features that fire in each example."""
    labels: NDArray[np.bool_]


def fit(
    blocks: Sequence[Block],
    variances: NDArray[np.floating],
    iterations: int,
    advance: Advance = ignore_progress,
) -> NDArray[np.float32]:
    """Fit the weights by L-BFGS. `variances` gives each weight's prior variance; 0 holds that weight at zero.

    The blocks' columns are overwritten, since a copy would double the memory.
    """
    counts = np.zeros(len(variances), np.int64)
    for block in blocks:
        np.add.at(counts, block.columns.ravel(), 1)
    # Only the features that occur are optimised; the prior holds the others at zero.
    seen = np.flatnonzero((counts > 0) & (variances > 0))
    weights = np.zeros(len(variances), np.float32)
    if not len(seen):
        return weights
    precision = 1 / variances[seen].astype(np.float64)
    # Dividing by the root of the expected curvature lets frequent and rare features converge together.
    scale = 1 / np.sqrt(0.2 * counts[seen] + precision)
    del counts
    matrices = _as_matrices(blocks, seen, len(variances))

    def loss_and_gradient(scaled: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        current = scaled * scale
        loss, gradient = (precision * current**2).sum() / 2, precision * current
        padded = np.append(current, 0).astype(np.float32)
        pull = np.zeros_like(padded)
        for matrix, block in zip(matrices, blocks, strict=True):
            signs = np.where(block.labels, np.float32(-1), np.float32(1))
            margins = signs * (matrix @ padded)
            pull += matrix.T @ (signs * special.expit(margins))
            loss += (np.maximum(margins, 0) + np.log1p(np.exp(-np.abs(margins)))).sum(dtype=np.float64)
        return loss, (gradient + pull[:-1]) * scale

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


def _as_matrices(blocks: Sequence[Block], seen: NDArray[np.int64], features: int) -> list[sparse.csr_array]:
    """Turn each block into a sparse 0/1 matrix, renumbering its columns in place.

    There is a column for each feature in `seen`, and a last one for all others. The matrices share one array of ones.
    """
    numbers = np.full(features, len(seen), np.int32)
    numbers[seen] = np.arange(len(seen))
    ones = np.ones(max(block.columns.size for block in blocks), np.float32)
    matrices = []
    for block in blocks:
        columns = block.columns
        columns[:] = numbers[columns]
        row_offsets = np.arange(0, columns.size + 1, columns.shape[1], dtype=np.int32)
        arrays = ones[: columns.size], columns.ravel(), row_offsets
        matrices.append(sparse.csr_array(arrays, (len(columns), len(seen) + 1)))
    return matrices
