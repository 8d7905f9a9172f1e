from collections.abc import Iterable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

class ArpaFormatter:
    def __init__(self, spellings: Iterable[str]) -> None: ...
    def format(
        self,
        text: NDArray[np.uint32],
        positions: NDArray[np.uint32],
        length: int,
        probabilities: NDArray[np.float32],
        backoffs: NDArray[np.float32] | None,
    ) -> bytes: ...

class BinaryModel:
    def __init__(self, path: Path) -> None: ...
    @property
    def order(self) -> int: ...
    def index(self, spelling: str) -> int: ...

def is_binary(path: Path) -> bool: ...
def build_binary(arpa: Path, binary: Path) -> None: ...
