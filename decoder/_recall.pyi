from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

class Surprise:
    """Opens the language model for `Recaller.recall`; see csrc/recall/surprise.hh. Threads may share one."""

    def __init__(self, arrays: Mapping[str, NDArray[Any]]) -> None: ...

class Recaller:
    """One thread at a time may use one."""

    def __init__(self, arrays: Mapping[str, NDArray[Any]]) -> None: ...
    def __len__(self) -> int:
        """The number of learnt pairs."""

    def align(
        self,
        source_ids: NDArray[np.uint32],
        source: bytes,
        target_ids: NDArray[np.uint32],
        target: bytes,
    ) -> NDArray[np.uint16]:
        """The word links of one pair. Each side comes as the model's ids, and as its words between spaces."""

    def align_start(
        self, source_ids: NDArray[np.uint32], source: bytes, target_ids: NDArray[np.uint32], target: bytes
    ) -> NDArray[np.float32]:
        """See AlignStart in csrc/recall/aligner.hh. Empty if a side is empty or too long."""

    def add(self, lines: bytes) -> tuple[list[str], list[str]]:
        """Learns pairs in the form of csrc/recall/collections.hh. Returns each side's newly numbered words."""

    def has_source(self, words: NDArray[np.uint32]) -> bool: ...
    def is_sound_training_pair(self, pair: int) -> bool:
        """False if the pair looks misaligned."""

    def recall(
        self,
        words: NDArray[np.uint32],
        copies: NDArray[np.uint32],
        freedoms: NDArray[np.uint8],
        spans: NDArray[np.int64],
        surprise: Surprise,
    ) -> tuple[NDArray[np.void], NDArray[np.uint32], NDArray[np.float32], NDArray[np.void], NDArray[np.void]]:
        """For the lines that `spans` cut from the words: options, their words and values, bigrams, closest pairs."""
