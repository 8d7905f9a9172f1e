from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

_Lines = tuple[
    NDArray[np.int64],
    NDArray[np.int64],
    NDArray[np.uint32],
    NDArray[np.float32],
    NDArray[np.float32],
    NDArray[np.int64],
    NDArray[np.uint32],
]
"""The arrays of `Candidates`, flattened."""

class Model:
    def __init__(
        self,
        arrays: Mapping[str, NDArray[Any]],
        weights: Mapping[str, float],
        option_limit: int,
        option_threshold: float,
        keeps_meaning: bool,
    ) -> None: ...

class Searcher:
    def __init__(self, model: Model, limits: dict[str, float], cache_bytes: int) -> None: ...
    @property
    def evictions(self) -> int:
        """How often the caches outgrew their limit and were emptied."""

    def decode(
        self,
        tokens: NDArray[np.void],
        sentence_offsets: NDArray[np.int64],
        line_offsets: NDArray[np.int64],
        document_arrays: Mapping[str, NDArray[Any]],
        count: int,
        with_features: bool,
        with_leaves: bool,
        with_alternatives: bool,
        with_verdicts: bool,
    ) -> _Lines: ...
    def force(
        self,
        tokens: NDArray[np.void],
        first: int,
        length: int,
        document_arrays: Mapping[str, NDArray[Any]],
        reference: NDArray[np.uint32],
        starts: NDArray[np.uint32],
    ) -> tuple[_Lines, list[tuple[int, int]], NDArray[np.bool_], NDArray[np.bool_]]:
        """The fields of a `ForcedSentence`, for the sentence of `length` tokens from `first`."""

    def forest(
        self, tokens: NDArray[np.void], first: int, length: int, document_arrays: Mapping[str, NDArray[Any]]
    ) -> tuple[NDArray[np.uint32], NDArray[np.uint32], NDArray[np.float32]]:
        """The fields of a `Forest`, flattened."""

    def score_phrase(self, tokens: NDArray[np.void], document_arrays: Mapping[str, NDArray[Any]]) -> None:
        """Leaves the options of the whole of `tokens` as one group of `alternatives`."""

    def alternatives(
        self,
    ) -> tuple[NDArray[np.int64], NDArray[np.int64], NDArray[np.uint32], NDArray[np.float32]]:
        """Those of the last call: group offsets, word offsets, words and feature values."""
