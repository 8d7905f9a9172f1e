"""The target network's layers in torch: a convolutional source encoder, and a head for each direction.

The word vectors are kept apart, in unit_vectors.py, because a training step changes only a few of them.
"""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from topicbtg.models.target.settings import HISTORY, JUMPS

NEAR = (-2, -1, 0, 1, 2)
FAR = (-3, 0, 3)
"""The offsets that the encoder's first and second layer read. csrc/target/network.cc mirrors them."""


class Head(nn.Module):
    """Predicts a target word from the words before it, and from the source words that it and the last one translate."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self._widths = {
            "history": HISTORY * width,
            "previous": 2 * width,
            "current": 2 * width,
            "jumps": JUMPS + 1,
        }
        self.hidden = nn.Linear(sum(self._widths.values()), 4 * width, bias=False)
        self.output = nn.Linear(4 * width, 2 * width)

    def forward(self, history: Tensor, previous: Tensor, current: Tensor, jumps: Tensor) -> Tensor:
        """Returns each event's query, whose product with a unit's output vector is that unit's logit."""
        # One column for each jump, and a column of ones for the bias.
        columns = torch.arange(JUMPS + 1, device=jumps.device)
        flags = (jumps[:, None] == columns) | (columns == JUMPS)
        inputs = torch.cat([part.to(current.dtype) for part in (history, previous, current, flags)], dim=1)
        queries: Tensor = self.output(self.hidden(inputs).relu_()) + current
        return queries

    def tensors(self) -> dict[str, Tensor]:
        """The hidden layer is cut up, so that rescoring can multiply each source state once for all candidates."""
        *layers, jumps = torch.split(self.hidden.weight, list(self._widths.values()), dim=1)
        cut = {
            name: nn.functional.pad(layer, (0, 1)) for name, layer in zip(self._widths, layers, strict=False)
        }
        return cut | {"jump_vectors": (jumps[:, :-1] + jumps[:, -1:]).T, "output": _with_bias(self.output)}


class Network(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.width = width
        self.near = nn.Linear(len(NEAR) * width, 2 * width)
        self.whole = nn.Linear(width, 2 * width)
        self.far = nn.Linear(len(FAR) * 2 * width, 2 * width)
        self.heads = nn.ModuleList([Head(width), Head(width)])

    def read(self, near: Tensor, summaries: Tensor, sentences: Tensor, far: Tensor) -> Tensor:
        """Returns the state of each source position.

        `near` holds the word vectors around each position, `sentences` its sentence and `far` the positions that the
        second layer reads. A sentence's row of `summaries` is its mean word vector.
        """
        first = (self.near(near) + rows(self.whole(summaries), sentences[:, None])).relu_()
        states: Tensor = first + self.far(rows(first, far)).relu_()
        return states

    def arrays(self) -> dict[str, NDArray[Any]]:
        """Exports the layers as the arrays that csrc/target/network.cc reads. A layer's bias is its last column."""
        tensors = {name: _with_bias(getattr(self, name)) for name in ("near", "whole", "far")}
        tensors["shape"] = torch.tensor([self.width], dtype=torch.int32)
        for number, head in enumerate(self.heads):
            assert isinstance(head, Head)
            tensors |= {f"heads.{number}.{name}": tensor for name, tensor in head.tensors().items()}
        return {name: np.array(tensor.numpy(force=True), order="C") for name, tensor in tensors.items()}


def _with_bias(layer: nn.Linear) -> Tensor:
    return torch.column_stack([layer.weight, layer.bias])


def rows(table: Tensor, indices: Tensor) -> Tensor:
    """For each row of `indices`, those rows of `table` side by side.

    The look-up is in float32, since its gradient adds up many small terms, which bfloat16 would round away.
    """
    return table.float().index_select(0, indices.flatten()).view(len(indices), -1).to(table.dtype)
