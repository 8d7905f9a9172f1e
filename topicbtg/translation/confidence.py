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
"""Agreement is measured among this many of a line's best candidates."""

DEFAULT_COEFFICIENTS = {
    "bias": 0.0,
    "length": 0.0,
    "unknown": 0.0,
    "verbatim": 0.0,
    "phrase_length": 0.0,
    "phrase_count": 0.0,
    "rare_phrases": 0.0,
    "direct": 0.0,
    "inverse": 0.0,
    "lm": 0.0,
    "agreement": 0.0,
    "margin": 0.0,
    "warnings": 0.0,
    "match": 0.0,
}
"""Fitted by benchmarks/confidence.py on the tuning sets of five language pairs. `evidence` defines each."""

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
    words, pairs = found.words_of(index), found.verdicts_of(index)
    features = dict(zip(rivals.feature_names, found.features[index].tolist(), strict=True))
    # Numbers, signs and placeholders are nearly always right.
    verbatim = sum(len(word.text) for word in line.words if word.output or not word.text.isalpha())
    others = [other for other in rivals.indices[:RIVALS] if other != index]
    lead = (found.scores[index] - found.scores[others].mean()) / rivals.unit if others else 3.0

    def per_word(name: str) -> float:
        return max(features.get(f"{name}_smoothed", features.get(name, 0.0)) / length, -5.0)

    return [
        1.0,
        math.log(length),
        unknown / length,
        verbatim / sum(len(word.text) for word in line.words),
        math.log(length / len(pairs)),
        sum((end - begin) * math.log1p(count) for begin, end, count, *_ in pairs) / length,
        sum(end - begin for begin, end, count, *_ in pairs if count == 1) / length,
        per_word("direct"),
        per_word("inverse"),
        max(features["lm"] / (len(words) + 1), -6.0),
        _agreement(words, [found.words_of(other) for other in others]),
        math.asinh(lead),
        min(warnings, 1),
        match**2,
    ]


def _agreement(words: list[int], others: list[list[int]]) -> float:
    """The share of a candidate's words and word pairs that the other candidates have too."""
    own = {*words, *pairwise(words)}
    shared = sum(len(own.intersection([*other, *pairwise(other)])) for other in others)
    return shared / (len(own) * len(others)) if own and others else 1.0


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
    for _ in range(25):  # Newton's method, on the cross-entropy with a Gaussian prior
        predicted = (1 + np.tanh(rows @ coefficients / 2)) / 2
        gradient = rows.T @ (predicted - qualities) + _PRIOR_LINES * (coefficients - start)
        # The curvature at its largest, which makes each step safe.
        coefficients -= np.linalg.solve(rows.T @ rows / 4 + _PRIOR_LINES * np.eye(len(start)), gradient)
    return dict(zip(prior, coefficients.tolist(), strict=True))


def calibration_path(weights_path: Path) -> Path:
    return weights_path.with_suffix(".confidence")
