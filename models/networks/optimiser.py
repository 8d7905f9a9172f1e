"""The optimiser of the networks' layers: Muon for large matrices, and Adam for the rest."""

from collections.abc import Sequence

import torch
from torch import Tensor

_SMALLEST_SIDE = 64
_MOMENTUM = 0.9
_MATRIX_RATE = 0.13
"""Times the learning rate and the root of its longer side, this is the step of an orthogonal matrix."""
_POLYNOMIALS = ((8.2, -23.5, 17.3), (4.1, -2.9, 0.54), (3.3, -2.4, 0.5))
"""Odd polynomials that, one after another, take singular values from 0.005 to 1 to between about 0.5 and 3.
More of them would be more exact, and they already take a tenth of the training time."""


class Optimiser:
    """Muon (Jordan et al. 2024) steps equally far in every direction of a matrix's gradient, which in a short training
    gains more from each batch than Adam does."""

    def __init__(self, parameters: Sequence[Tensor], number_type: torch.dtype) -> None:
        self._parameters, self._number_type = parameters, number_type
        self._momenta = [
            torch.zeros_like(each) if each.dim() == 2 and min(each.shape) >= _SMALLEST_SIDE else None
            for each in parameters
        ]
        others = [each for each, momentum in zip(parameters, self._momenta, strict=True) if momentum is None]
        self._adam = torch.optim.Adam(others, betas=(0.9, 0.99), fused=True)

    def step(self, gradients: Sequence[Tensor], rate: float) -> None:
        """Changes the parameters, and uses up the gradients."""
        for parameter, gradient, momentum in zip(self._parameters, gradients, self._momenta, strict=True):
            if momentum is None:
                parameter.grad = gradient
                continue
            momentum.lerp_(gradient, 1 - _MOMENTUM)
            direction = orthogonalised(gradient.lerp_(momentum, _MOMENTUM).to(self._number_type))
            parameter.data.add_(direction, alpha=-_MATRIX_RATE * rate * max(parameter.shape) ** 0.5)
        self._adam.param_groups[0]["lr"] = rate
        self._adam.step()


def orthogonalised(matrix: Tensor) -> Tensor:
    """The matrix with its singular values set to about 1, by Newton-Schulz iteration."""
    if matrix.shape[0] > matrix.shape[1]:
        return orthogonalised(matrix.T.contiguous()).T
    matrix = matrix / (1.02 * torch.linalg.vector_norm(matrix) + 1e-9)
    for first, third, fifth in _POLYNOMIALS:
        square = matrix @ matrix.T
        powers = torch.addmm(square, square, square, beta=third, alpha=fifth)
        matrix = torch.addmm(matrix, powers, matrix, beta=first)
    return matrix
