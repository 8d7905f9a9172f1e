"""What `tune` returns."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Self

from topicbtg.reports.text import METRIC_TITLES
from topicbtg.scoring.objective import Objective
from topicbtg.tuning.loop import Trial, TuningResult


@dataclass(frozen=True)
class TunedWeights:
    weights: Mapping[str, float]
    bleu: float
    """Lower-cased, on the tuning set."""
    start_bleu: float
    history: tuple[Trial, ...]
    metric: str
    """The metric that was tuned. `score` and `start_score` are its values, and `signature` is sacreBLEU's for it."""
    score: float
    start_score: float
    signature: str

    @classmethod
    def of(cls, result: TuningResult, names: Iterable[str], objective: Objective) -> Self:
        weights, metric = dict(zip(names, result.weights.tolist(), strict=True)), objective.metric
        scores = result.score, result.start_score
        return cls(
            weights, result.bleu, result.start_bleu, result.history, metric.name, *scores, metric.signature
        )

    def note(self, lines: int) -> str:
        """The comment at the head of the weights file."""
        return f"{METRIC_TITLES[self.metric]} {self.score:.2f} on {lines} tuning lines ({self.signature})"
