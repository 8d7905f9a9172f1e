import numpy as np
from numpy.typing import NDArray

def metric_width(name: str) -> int: ...
def score_rows(sums: NDArray[np.float64], metric: str) -> NDArray[np.float64]:
    """The score of each row of summed statistics. Higher is better, so TER comes as 100 less its value."""

class Sequences:
    def __init__(
        self, line_offsets: NDArray[np.int64], word_offsets: NDArray[np.int64], words: NDArray[np.uint32]
    ) -> None: ...
    def statistics(self, references: Sequences, metric: str) -> NDArray[np.int32]: ...
    def fingerprints(self, features: NDArray[np.float32]) -> NDArray[np.uint64]: ...

class PoolKernels:
    def __init__(
        self,
        line_offsets: NDArray[np.int64],
        features: NDArray[np.float32],
        statistics: NDArray[np.int32],
        metric: str = "bleu",
    ) -> None: ...
    def model_scores(self, weights: NDArray[np.float64]) -> NDArray[np.float32]: ...
    def score(self, weights: NDArray[np.float64]) -> float: ...
    def surface(
        self, intercepts: NDArray[np.float32], slopes: NDArray[np.float32], low: float, high: float
    ) -> tuple[NDArray[np.float64], NDArray[np.float64]]: ...
    def mira_epoch(
        self,
        order: NDArray[np.int64],
        max_step: float,
        decay: float,
        weights: NDArray[np.float64],
        weight_sum: NDArray[np.float64],
        background: NDArray[np.float64],
    ) -> None: ...
