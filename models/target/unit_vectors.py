"""A table of vectors for the target network's units, trained a few rows at a time."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import embedding_bag

_DECAY = 0.99


class UnitVectors:
    """A unit's vector is the sum of its pieces'. Call `take`, run the backward pass, and call `update`.

    The optimiser is RMSprop with one average for each row. A row's average decays for all the steps that it has
    missed, so a step costs only what its own rows cost, however large the vocabulary is.
    """

    def __init__(self, pieces: NDArray[np.int64], width: int, spread: float, device: str) -> None:
        self._pieces = pieces
        size = int(pieces.max()) + 1
        self._table = (spread * torch.randn(size, width)).to(device)
        self._squares = torch.zeros(size, device=device)
        self._last_steps = torch.zeros(size, device=device)
        self._steps = 0
        self._taken = pieces[:0], self._table[:0]

    def take(self, units: NDArray[np.int64]) -> Tensor:
        pieces = self._pieces[units]
        vectors = embedding_bag(torch.as_tensor(pieces, device=self._table.device), self._table, mode="sum")
        self._taken = pieces, vectors.requires_grad_()
        return vectors

    def update(self, rate: float) -> None:
        (pieces, vectors), device = self._taken, self._table.device
        assert vectors.grad is not None
        order = pieces.ravel().argsort(kind="stable")
        in_order = pieces.ravel()[order]
        firsts = np.flatnonzero(np.diff(in_order, prepend=-1))
        used, owners, starts = (
            torch.as_tensor(array, device=device)
            for array in (in_order[firsts], order // pieces.shape[1], firsts)
        )
        gradients = embedding_bag(owners, vectors.grad, starts, mode="sum")
        self._steps += 1
        squares = self._squares[used] * _DECAY ** (self._steps - self._last_steps[used])
        squares += (1 - _DECAY) / gradients.shape[1] * torch.linalg.vector_norm(gradients, dim=1).square()
        self._squares[used], self._last_steps[used] = squares, self._steps
        gradients *= (-rate / (squares.sqrt() + 1e-6))[:, None]
        self._table.index_add_(0, used, gradients)

    def whole(self) -> Tensor:
        return self.take(np.arange(len(self._pieces))).detach()
