"""How sure a translation is: a logistic model of its chrF, from evidence that the search leaves behind."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from topicbtg.decoder.search import Candidates
from topicbtg.translation.line import Line

RIVALS = 10
"""A candidate's lead and agreement are measured over this many of its line's best."""

DEFAULT_COEFFICIENTS = {
    "bias": -0.14,
    "length": -0.79,
    "characters": 0.68,
    "unknown": -2.00,
    "verbatim": 0.14,
    "rarity": 0.02,
    "lm": 0.26,
    "lead": 0.05,
    "agreement": 1.01,
    "warnings": -0.19,
    "match": 0.04,
    "words": -0.42,
    "direct": 0.32,
    "context_choice": 0.24,
    "like_learnt": 0.83,
    "learnt_bigrams": 0.87,
    "unlisted": -0.70,
    "new_words": 0.46,
    "target_forward": 0.10,
    "target_backward": 0.11,
}
"""Fitted by benchmarks/default_weights.py. `evidence` defines each."""
_FEATURES = (
    "words",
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

_TEMPERATURE = 3.0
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
    line: Line, rivals: LineCandidates, index: int, text: str, unknown: int, warnings: int, match: float
) -> list[float]:
    """The values that go with `DEFAULT_COEFFICIENTS`, for the candidate at `index`, which reads `text`."""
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
        math.log(len(text) or 1),
        unknown / length,
        verbatim / sum(len(word.text) for word in line.words),
        # Ids rise as words get rarer. A rare word that the language model accepts has had strong evidence.
        math.fsum(map(math.log, words)) / len(words),
        max(features["lm"] / (len(words) + 1), -6.0),
        math.asinh(lead),
        _agreement(words, rivals, scores),
        min(warnings, 1),
        match**2,
        *(max(features.get(name, 0.0) / length, -5.0) for name in _FEATURES),
    ]


def _agreement(words: Sequence[int], rivals: LineCandidates, scores: list[float]) -> float:
    """The share of the candidate's word pairs that a rival has too, averaged with more weight on the better rivals."""
    pairs, best = set(pairwise([0, *words, 0])), max(scores)
    weights = [math.exp((score - best) / (_TEMPERATURE * rivals.unit)) for score in scores]
    shared = (
        weight * len(pairs.intersection(pairwise([0, *rivals.found.words_of(rival), 0])))
        for weight, rival in zip(weights, rivals.indices, strict=False)
    )
    return math.fsum(shared) / (math.fsum(weights) * len(pairs))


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
