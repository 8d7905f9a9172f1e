"""How sure a translation is: a logistic model of its chrF, from evidence that the search leaves behind."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from topicbtg.decoder.search import Candidates
from topicbtg.translation.line import Line

RIVALS = 10
"""A candidate's lead is measured over this many of its line's best."""

DEFAULT_COEFFICIENTS = {
    "bias": 0.09,
    "length": -0.01,
    "unknown": -2.36,
    "verbatim": 0.14,
    "rarity": 0.16,
    "lm": 0.19,
    "lead": 0.20,
    "warnings": -0.26,
    "match": 0.30,
    "direct": 0.44,
    "context_choice": 0.22,
    "like_learnt": 1.12,
    "learnt_bigrams": 0.18,
    "unlisted": -1.11,
    "new_words": 1.14,
    "target_forward": 0.05,
    "target_backward": 0.10,
}
"""Fitted by benchmarks/default_weights.py. `evidence` defines each."""
_FEATURES = (
    "direct",
    "context_choice",
    "like_learnt",
    "learnt_bigrams",
    "unlisted",
    "new_words",
    "target_forward",
    "target_backward",
)
"""The decoder's features that count as evidence, for each source word. One that a system lacks is 0."""

_PRIOR_LINES = 2.0
"""How hard calibration pulls towards the default coefficients."""


@dataclass(frozen=True)
class LineCandidates:
    """The candidates of one line, among those of a batch."""

    found: Candidates
    indices: range
    feature_names: Sequence[str]
    unit: float
    """The scale of their scores."""


def evidence(
    line: Line, rivals: LineCandidates, index: int, unknown: int, warnings: int, match: float
) -> list[float]:
    """The values that go with `DEFAULT_COEFFICIENTS`, for the candidate at `index`."""
    found, length = rivals.found, len(line.words)
    words = found.words_of(index)
    features = dict(zip(rivals.feature_names, found.features[index].tolist(), strict=True))
    features.setdefault("direct", features.get("direct_smoothed", 0.0))
    # Numbers, signs and placeholders are nearly always right.
    verbatim = sum(len(word.text) for word in line.words if word.output or not word.text.isalpha())
    scores = found.scores[rivals.indices.start : rivals.indices.stop][:RIVALS].tolist()
    lead = (
        (float(found.scores[index]) - math.fsum(scores) / len(scores)) / rivals.unit
        if len(scores) > 1
        else 3.0
    )
    return [
        1.0,
        math.log(length),
        unknown / length,
        verbatim / sum(len(word.text) for word in line.words),
        # Ids rise as words get rarer. A rare word that the language model accepts has had strong evidence.
        math.fsum(map(math.log, words)) / len(words),
        max(features["lm"] / (len(words) + 1), -6.0),
        math.asinh(lead),
        min(warnings, 1),
        match**2,
        *(max(features.get(name, 0.0) / length, -5.0) for name in _FEATURES),
    ]


def confidence(values: Sequence[float], coefficients: Sequence[float]) -> float:
    odds = math.fsum(value * coefficient for value, coefficient in zip(values, coefficients, strict=True))
    return (1 + math.tanh(odds / 2)) / 2


def calibrated(
    rows: NDArray[np.float64],
    qualities: NDArray[np.float64],
    prior: Mapping[str, float] = DEFAULT_COEFFICIENTS,
) -> dict[str, float]:
    """The coefficients under which each row of evidence best predicts its quality, from 0 to 1."""
    start = np.array(list(prior.values()))
    coefficients = start.copy()
    for _ in range(100):  # Newton's method, on the cross-entropy with a Gaussian prior
        predicted = (1 + np.tanh(rows @ coefficients / 2)) / 2
        gradient = rows.T @ (predicted - qualities) + _PRIOR_LINES * (coefficients - start)
        # The curvature at its largest, which makes each step safe.
        coefficients -= np.linalg.solve(rows.T @ rows / 4 + _PRIOR_LINES * np.eye(len(start)), gradient)
    return dict(zip(prior, coefficients.tolist(), strict=True))


def calibration_path(weights_path: Path) -> Path:
    return weights_path.with_suffix(".confidence")
