import numpy as np
from numpy.typing import NDArray

from topicbtg.data.corpus import Sentences

class Grid:
    def __init__(self, source: Sentences, target: Sentences, vocabulary_size: int) -> None: ...
    @property
    def cells(self) -> int: ...

class Sampler:
    def __init__(self, grid: Grid, generate_source: bool, seed: int, chain: int) -> None: ...
    def sweep(self, model: int, votes: NDArray[np.uint8] | None = None, weight: float = 0) -> None: ...

def symmetrize(
    votes: NDArray[np.uint16],
    quorum: int,
    source_lengths: NDArray[np.int64],
    target_lengths: NDArray[np.int64],
) -> tuple[NDArray[np.uint16], NDArray[np.int64]]: ...
