"""A table of vectors for the networks' units, trained a few rows at a time."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import embedding_bag

_SPREAD = 0.1
_DECAY = 0.99


class TakenVectors:
    """The vectors of the units that one batch uses. Autograd stops at `values`."""

    def __init__(self, units: NDArray[np.int64], values: Tensor, all_units: int) -> None:
        self.units, self.values = units, values.requires_grad_()
        self._rows = np.empty(all_units, np.int64)
        self._rows[units] = np.arange(len(units))
        self.vectors, self.biases = values[:, :-1].contiguous(), values[:, -1]

    def rows(self, units: NDArray[np.int64]) -> Tensor:
        return torch.as_tensor(self._rows[units], device=self.values.device)

    def of(self, units: NDArray[np.int64]) -> Tensor:
        """An array of units gives an array of vectors."""
        return self.vectors.index_select(0, self.rows(units.ravel())).view(*units.shape, -1)


class UnitVectors:
    """A unit's vector, and its bias as a word to predict, are the sums of its pieces'.

    The optimiser is RMSprop with one average for each row. A row's average decays for all the steps that it has
    missed, so a step costs only what its own rows cost, however large the vocabulary is.
    """

    def __init__(self, pieces: NDArray[np.int64], width: int, device: str) -> None:
        self._pieces = pieces
        size = int(pieces.max()) + 1
        self._table = torch.column_stack([_SPREAD * torch.randn(size, width), torch.zeros(size)]).to(device)
        self._squares = torch.zeros(size, device=device)
        self._last_steps = torch.zeros(size, device=device)
        self._steps = 0

    def take(self, arrays: Sequence[NDArray[np.int64]]) -> TakenVectors:
        """Takes the vectors of every unit in these arrays."""
        is_used = np.zeros(len(self._pieces), bool)
        for units in arrays:
            is_used[units] = True
        used = np.flatnonzero(is_used)
        pieces = torch.as_tensor(self._pieces[used], device=self._table.device)
        return TakenVectors(used, embedding_bag(pieces, self._table, mode="sum"), len(is_used))

    def whole(self) -> TakenVectors:
        return self.take([np.arange(len(self._pieces))])

    def update(self, units: NDArray[np.int64], of_units: Tensor, rate: float) -> None:
        """Takes a step, given a gradient for each of these units. A unit may be listed more than once."""
        pieces = self._pieces[units]
        order = pieces.ravel().argsort(kind="stable")
        in_order = pieces.ravel()[order]
        firsts = np.flatnonzero(np.diff(in_order, prepend=-1))
        used, owners, starts = (
            torch.as_tensor(array, device=self._table.device)
            for array in (in_order[firsts], order // pieces.shape[1], firsts)
        )
        gradients = embedding_bag(owners, of_units, starts, mode="sum")
        self._steps += 1
        squares = self._squares[used] * _DECAY ** (self._steps - self._last_steps[used])
        squares += (1 - _DECAY) / gradients.shape[1] * torch.linalg.vector_norm(gradients, dim=1).square()
        self._squares[used], self._last_steps[used] = squares, self._steps
        gradients *= (-rate / (squares.sqrt() + 1e-6))[:, None]
        self._table.index_add_(0, used, gradients)
