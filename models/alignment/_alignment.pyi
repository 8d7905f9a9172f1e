import numpy as np
from numpy.typing import NDArray

from topicbtg.data.text.word_ids import Sentences

class Grid:
    def __init__(self, source: Sentences, target: Sentences, vocabulary_size: int) -> None: ...
    @property
    def source(self) -> Sentences: ...
    @property
    def target(self) -> Sentences: ...
    @property
    def vocabulary_size(self) -> int: ...
    @property
    def pair_count(self) -> int: ...

class CellNumbering:
    def __init__(self, grid: Grid) -> None: ...
    def number(self, sentences: range, pairs: NDArray[np.uint32]) -> None: ...

class Sampler:
    def __init__(self, grid: Grid, generate_source: bool, seed: int, chain: int) -> None: ...
    def sweep(
        self,
        model: int,
        sentences: range,
        pairs: NDArray[np.uint32],
        votes: NDArray[np.uint8] | None = None,
        weight: float = 0,
    ) -> None: ...

def symmetrize(
    votes: NDArray[np.uint16],
    quorum: int,
    source_lengths: NDArray[np.int64],
    target_lengths: NDArray[np.int64],
) -> tuple[NDArray[np.uint16], NDArray[np.int64]]: ...
