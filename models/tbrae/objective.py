"""The training loss: equations 13 and 14, with either the paper's margin error or our ranking error."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from topicbtg.models.tbrae.batches import Batch
from topicbtg.models.tbrae.examples import Side
from topicbtg.models.tbrae.network import Embedded, EmbeddedBatch, Network, cosines, half_squared_distance
from topicbtg.models.tbrae.settings import TbraeSettings

COSINE_SCALE = 8.0
"""The mean weight of each cosine in the `ranking` objective's log-linear model."""


class Objective:
    def __init__(self, network: Network, source: Side, target: Side, settings: TbraeSettings) -> None:
        self._network = network
        self._settings = settings
        device = network.tensors["source_words"].device
        self.table_weight = torch.ones((), device=device, requires_grad=True)
        self._assigned = [
            _assigned_topics(side, len(network.tensors[name])).to(device)
            for side, name in ((source, "source_words"), (target, "target_words"))
        ]

    def __call__(self, batch: Batch) -> Tensor:
        """Equation 14 on one batch, less the L2 term, which the optimiser adds."""
        network, settings = self._network, self._settings
        embedded = network.embed(batch, own_target_context=settings.target_context == "own")
        semantic_error = self._ranking_error if settings.objective == "ranking" else margin_error
        alpha = settings.reconstruction_weight
        beta = settings.mapping_weight if network.topical else 0.0
        error = (
            alpha * embedded.reconstruction_error
            + beta * embedded.mapping_error
            + (1 - alpha - beta) * semantic_error(batch, embedded)
        ).mean()
        if network.topical and settings.word_topic_weight > 0:
            languages, sides = (network.source, network.target), (batch.source, batch.target)
            for language, side, assigned in zip(languages, sides, self._assigned, strict=True):
                word_topic_error = language.word_topic_error(side.tokens, assigned[side.tokens])
                error = error + settings.word_topic_weight * word_topic_error
        return error

    def _ranking_error(self, batch: Batch, embedded: EmbeddedBatch) -> Tensor:
        """[rows]: the log-loss of choosing each target by the table's log probability plus the cosines."""
        # With fixed weights, the two cosines learn large errors that cancel, and other weights would expose them. So
        # each row divides the total weight between the two differently. The rows are already in random order.
        rows = len(batch.present)
        share = (torch.arange(rows, device=batch.present.device) + 0.5) / rows
        weights = 2 * COSINE_SCALE * torch.stack([share, 1 - share], dim=1)

        def score(source: Embedded, target: Embedded, weights: Tensor = weights) -> Tensor:
            return (weights * cosines(source, target)).sum(dim=1)

        own = score(embedded.source, embedded.target)
        rivals = score(embedded.source.select(batch.rival_row), embedded.rivals, weights[batch.rival_row])
        prior = (self.table_weight * batch.log_probability).masked_fill(~batch.present, -torch.inf)
        scores = prior.log_softmax(dim=1) + batch.table(own, rivals)
        normaliser = scores.logsumexp(dim=1)
        # A softmax ignores a shift of all of a phrase's scores, but the decoder also compares segmentations. So keep
        # the log normaliser near 0.
        drift = normaliser.square()
        noise = functional.softplus(score(embedded.source, embedded.target_noise) - own)
        noise = noise + functional.softplus(score(embedded.source_noise, embedded.target) - own)
        return (
            normaliser
            - scores[:, 0]
            + self._settings.level_weight * drift
            + self._settings.noise_weight * noise
        )


def margin_error(batch: Batch, embedded: EmbeddedBatch) -> Tensor:
    """[rows]: the max-margin error of equation 8, in both directions, against rivals and corrupted phrases."""

    def distance(near: Embedded, far: Embedded) -> Tensor:
        # Section 3.5 holds one side fixed while the other learns; detaching it does both turns in one step.
        return half_squared_distance(far.own.detach(), near.transformed)

    source, target, row = embedded.source, embedded.target, batch.rival_row
    forward, backward = distance(source, target), distance(target, source)
    error = (1 + forward - distance(source, embedded.target_noise)).relu()
    error = error + (1 + backward - distance(target, embedded.source_noise)).relu()
    against_rivals = (1 + forward.index_select(0, row) - distance(source.select(row), embedded.rivals)).relu()
    return error.index_add(0, row, against_rivals)


def _assigned_topics(side: Side, rows: int) -> Tensor:
    """[rows, topics]: LDA's p(topic | word), equation 9. Zero for a word with no topic and for the unknown word."""
    assigned = np.zeros((rows, side.word_topic_counts.shape[1]), dtype=np.float32)
    counts = side.word_topic_counts[1:rows]
    assigned[1 : 1 + len(counts)] = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1e-12)
    return torch.from_numpy(assigned)
