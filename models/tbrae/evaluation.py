"""How well the cosines choose among a source phrase's candidates, alone and beside the phrase table."""

from dataclasses import dataclass, replace

import numpy as np
import torch
from numpy.typing import NDArray
from scipy import optimize, special

from topicbtg.models.tbrae.batches import Batch, Batcher, Indices
from topicbtg.models.tbrae.network import Network, cosines

_MAX_ROWS = 20_000
_ROWS_AT_ONCE = 2_000
_RIDGE = 1e-5  # Keeps the weights finite when a few rows can be told apart perfectly.


@dataclass(frozen=True)
class Choice:
    """The weights and scores of a log-linear model that was fitted to pick the right candidate."""

    accuracy: float
    log_loss: float
    weights: tuple[float, ...]


class Evaluator:
    """Evaluates a network on a fixed sample of the rows that have more than one candidate translation."""

    def __init__(self, batcher: Batcher, rows: Indices) -> None:
        random = np.random.default_rng(0)
        sample = random.permutation(batcher.contested(rows))[:_MAX_ROWS]
        self.size = len(sample)
        self._batches = [
            batcher.with_all_rivals(sample[first : first + _ROWS_AT_ONCE], random)
            for first in range(0, len(sample), _ROWS_AT_ONCE)
        ]

    def error(self, network: Network, *, beside_table: bool) -> float:
        """Return the early-stopping criterion.

        With `beside_table`, that is the log-loss of the phrase table and the cosines together. Otherwise it is the
        error rate of the cosines alone.
        """
        features, present = _features(network, self._batches)
        return (
            fit_choice(features, present).log_loss
            if beside_table
            else 1 - _cosine_accuracy(features, present)
        )

    def report(self, network: Network) -> dict[str, float]:
        """Return the figures that docs/tbrae.md explains. Accuracies and losses are 0 if no row had a choice."""
        features, present = _features(network, self._batches)
        shuffled, _ = _features(network, [_with_shuffled_topics(batch) for batch in self._batches])
        own_context, _ = _features(network, self._batches, own_target_context=True)
        combined = fit_choice(features, present)
        report = {
            "ranked_pairs": float(self.size),
            "cosine_accuracy": _cosine_accuracy(features, present),
            "shuffled_cosine_accuracy": _cosine_accuracy(shuffled, present),
            "own_context_cosine_accuracy": _cosine_accuracy(own_context, present),
            "topic_collapse": max(_collapse(network, "source"), _collapse(network, "target")),
        }
        for prefix, choice in (
            ("", combined),
            ("table_", fit_choice(features[..., :1], present)),
            ("shuffled_", fit_choice(shuffled, present)),
        ):
            report |= {f"{prefix}accuracy": choice.accuracy, f"{prefix}log_loss": choice.log_loss}
        names = "table_weight", "source_space_weight", "target_space_weight"
        return report | dict(zip(names, combined.weights, strict=True))


def fit_choice(features: NDArray[np.float64], present: NDArray[np.bool_]) -> Choice:
    """Fit a softmax over [rows, candidates, features]. Each row's first candidate is the right one."""
    if len(features) == 0:
        return Choice(0.0, 0.0, (0.0,) * features.shape[2])
    gaps = features - features[:, :1]

    def scores(weights: NDArray[np.float64]) -> NDArray[np.float64]:
        return np.where(present, np.einsum("rcf,f->rc", gaps, weights), -np.inf)

    def loss(weights: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        log_probability = special.log_softmax(scores(weights), axis=1)
        gradient = np.einsum("rc,rcf->f", np.exp(log_probability), gaps) / len(gaps)
        return _RIDGE * weights @ weights - log_probability[:, 0].mean(), gradient + 2 * _RIDGE * weights

    weights = optimize.minimize(loss, np.ones(gaps.shape[2]), jac=True, method="L-BFGS-B").x
    log_loss = float(special.logsumexp(scores(weights), axis=1).mean())
    return Choice(_accuracy(scores(weights)), log_loss, tuple(weights.tolist()))


@torch.no_grad()
def _features(
    network: Network, batches: list[Batch], *, own_target_context: bool = False
) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
    """Return [rows, candidates, 3] features (the table's log probability, both cosines) and a mask of real cells."""
    rows = sum(len(batch.present) for batch in batches)
    columns = max((batch.present.shape[1] for batch in batches), default=1)
    features, present = np.zeros((rows, columns, 3)), np.zeros((rows, columns), dtype=np.bool_)
    first = 0
    for batch in batches:
        embedded = network.embed(batch, own_target_context=own_target_context)
        own = cosines(embedded.source, embedded.target)
        rivals = cosines(embedded.source.select(batch.rival_row), embedded.rivals)
        table = torch.cat([batch.log_probability.unsqueeze(2), batch.table(own, rivals)], dim=2)
        cells = np.s_[first : first + len(table), : table.shape[1]]
        features[cells], present[cells] = table.cpu().numpy(), batch.present.cpu().numpy()
        first += len(table)
    return features, present


def _with_shuffled_topics(batch: Batch) -> Batch:
    # The rows are in random order already, so each one's neighbour is from a random document.
    return replace(batch, source=replace(batch.source, topics=batch.source.topics.roll(1, dims=0)))


def _cosine_accuracy(features: NDArray[np.float64], present: NDArray[np.bool_]) -> float:
    return _accuracy(np.where(present, features[..., 1:].sum(axis=2), -np.inf)) if len(features) else 0.0


def _accuracy(scores: NDArray[np.float64]) -> float:
    """Return the share of rows whose first column scores best. Candidates that tie share the credit."""
    best = scores == scores.max(axis=1, keepdims=True)
    return float((best[:, 0] / best.sum(axis=1)).mean())


def _collapse(network: Network, side: str) -> float:
    """Measure how alike the topic vectors are: |their mean|² over their mean squared length, so 1 if all are equal."""
    if not network.topical:
        return 1.0
    topics = network.tensors[f"{side}_topics"].detach().double()
    return float(topics.mean(dim=0).square().sum() / topics.square().sum(dim=1).mean())
