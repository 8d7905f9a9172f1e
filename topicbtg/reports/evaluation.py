"""What `evaluate` compares and finds. The terminal, the JSON and the page all show these."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from topicbtg.tuning.significance import Estimate

Named = tuple[str, list[str]]


@dataclass(frozen=True)
class SystemOutputs:
    systems: list[Named]
    references: list[Named]
    document_starts: list[int] | None
    notices: list[str]
    line_numbers: list[int]
    """Each scored segment's number in the files, from 1. Segments without a reference are left out."""
    document_names: list[str]
    """The id of each scored segment's document, if there are documents."""
    sources: list[str]
    """Each scored segment's source text, or "" if no file gives it."""
    explain_arguments: list[list[str]]
    """For each scored segment, what finds it for `topicbtg explain`. Empty unless the source is a plain file."""


@dataclass(frozen=True)
class SystemScores:
    name: str
    scores: Mapping[str, Estimate]
    """By metric name, BLEU first."""
    precisions: tuple[float, ...]
    """BLEU's, in percent, for 1-grams to 4-grams."""
    brevity_penalty: float
    length_ratio: float
    """The output's length over the reference's, in BLEU's tokens."""

    @property
    def bleu(self) -> Estimate:
        return self.scores["bleu"]

    def as_dict(self) -> dict[str, Any]:
        fields: dict[str, Any] = {"name": self.name}
        for metric, estimate in self.scores.items():
            prefix = "" if metric == "bleu" else f"{metric}_"
            fields |= {metric: estimate.score, f"{prefix}ci": list(estimate.ci), f"{prefix}p": estimate.p}
        return fields | {
            "precisions": list(self.precisions),
            "brevity_penalty": self.brevity_penalty,
            "length_ratio": self.length_ratio,
        }


@dataclass(frozen=True)
class Evaluation:
    systems: tuple[SystemScores, ...]
    signatures: Mapping[str, str]
    """sacreBLEU's signature by metric name, BLEU first."""
    unit: Literal["line", "document"]
    """What the bootstrap resampled."""
    units: int
    samples: int
    seed: int
    notices: tuple[str, ...]
    """Reasons to doubt the figures, for the user to read."""

    @property
    def signature(self) -> str:
        return self.signatures["bleu"]

    def as_dict(self) -> dict[str, Any]:
        return {
            "signature": self.signature,
            "systems": [system.as_dict() for system in self.systems],
            "signatures": dict(self.signatures),
            "bootstrap": {"unit": self.unit, "units": self.units, "samples": self.samples, "seed": self.seed},
            "notices": list(self.notices),
        }
