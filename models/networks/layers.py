"""What the layers of both networks have in common."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

ROW_STEP = 64
"""torch compiles a kernel for each new shape of a product, so rows are padded to multiples of this."""


def applied(layer: nn.Linear, inputs: Tensor) -> Tensor:
    """`layer(inputs)`, by way of a padded matrix."""
    rows = inputs.flatten(0, -2)
    outputs: Tensor = layer(nn.functional.pad(rows, (0, 0, 0, -len(rows) % ROW_STEP)))
    return torch.unflatten(outputs[: len(rows)], 0, inputs.shape[:-1])


def with_bias(layer: nn.Linear) -> Tensor:
    """The layer as one matrix, whose last column is the bias."""
    return torch.column_stack([layer.weight, layer.bias])


def as_arrays(tensors: dict[str, Tensor]) -> dict[str, NDArray[Any]]:
    return {name: np.array(tensor.numpy(force=True), order="C") for name, tensor in tensors.items()}
