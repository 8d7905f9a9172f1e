"""The loss of a sampled softmax that is also trained to need no normalising."""

from typing import Any

import torch
from torch import Tensor

_NORMALISER_WEIGHT = 0.1


class SelfNormalisedLoss(torch.autograd.Function):
    """The cross-entropy plus a squared error on each log normaliser (Devlin et al. 2014), summed over the events.

    The table of logits is by far the largest tensor in training. This gradient is written out so that the table is
    passed over once, where autograd would take half a dozen passes.
    """

    @staticmethod
    def forward(
        context: Any, queries: Tensor, vectors: Tensor, biases: Tensor, chosen: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Returns the loss and, for reports, each event's log probability and log normaliser."""
        lowered = vectors.to(queries.dtype)
        logits = torch.addmm(biases.to(queries.dtype), queries, lowered.T)
        probabilities = logits.softmax(1)
        own_logits, own = (
            table.gather(1, chosen[:, None])[:, 0].float() for table in (logits, probabilities)
        )
        log_probabilities = own.clamp_min(1e-30).log()
        normalisers = own_logits - log_probabilities
        context.save_for_backward(queries, lowered, probabilities, chosen, normalisers)
        context.mark_non_differentiable(log_probabilities, normalisers)
        loss = _NORMALISER_WEIGHT * normalisers.square().sum() - log_probabilities.sum()
        return loss, log_probabilities, normalisers

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, Tensor, Tensor, None]:
        queries, vectors, probabilities, chosen, normalisers = context.saved_tensors
        # A logit's gradient is its probability times the event's scale, less 1 if it is the chosen one.
        outer = gradients[0]
        scales = (outer * (1 + 2 * _NORMALISER_WEIGHT * normalisers))[:, None].to(queries.dtype)
        of_queries = (probabilities @ vectors) * scales - outer * vectors.index_select(0, chosen)
        of_both = (torch.cat([queries * scales, scales], dim=1).T @ probabilities).T.float().contiguous()
        of_both.index_add_(0, chosen, -outer * torch.nn.functional.pad(queries.float(), (0, 1), value=1))
        return of_queries, of_both[:, :-1], of_both[:, -1], None
