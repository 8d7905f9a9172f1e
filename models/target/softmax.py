"""The cross-entropy of the target network's output layer."""

from typing import Any

import torch
from torch import Tensor


class CrossEntropy(torch.autograd.Function):
    """For each query, minus the log probability of its chosen vector under the softmax of its products with them all.

    The table of logits is by far the largest tensor in training. This gradient is written out so that the table is
    passed over once, where autograd would take half a dozen passes.
    """

    @staticmethod
    def forward(context: Any, queries: Tensor, vectors: Tensor, chosen: Tensor) -> Tensor:
        probabilities = (queries @ vectors.T).softmax(1)
        own = probabilities.gather(1, chosen[:, None])
        # What is left is the gradient of the logits.
        context.save_for_backward(queries, vectors, probabilities.scatter_(1, chosen[:, None], own - 1))
        return -own[:, 0].float().clamp_min(1e-30).log()

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, Tensor, None]:
        queries, vectors, of_logits = context.saved_tensors
        outer = gradients[0][:, None].to(queries.dtype)
        return (of_logits @ vectors) * outer, of_logits.T @ (queries * outer), None
