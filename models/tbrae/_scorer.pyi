import numpy as np
from numpy.typing import ArrayLike, NDArray

from topicbtg.models.tbrae.parameters import TbraeParameters

class Scorer:
    def __init__(self, parameters: TbraeParameters, max_lanes: int = 16) -> None:
        """Wrap the C++ `TbraeScorer`. A `max_lanes` of 8 rules out AVX-512, and 4 rules out AVX2 too."""

    @property
    def width(self) -> int: ...
    def source_halves(
        self, words: NDArray[np.uint32], starts: ArrayLike, lengths: ArrayLike
    ) -> NDArray[np.float32]:
        """[phrases, width]: the part of each phrase's embedding that does not depend on the document."""

    def target_halves(
        self, words: NDArray[np.uint32], starts: ArrayLike, lengths: ArrayLike
    ) -> NDArray[np.float32]: ...
    def cosines(
        self,
        source_halves: NDArray[np.float32],
        target_halves: NDArray[np.float32],
        topics: NDArray[np.float32],
    ) -> NDArray[np.float32]:
        """[pairs, 2]: row by row, the cosines in the source and target spaces under one document's topics."""
