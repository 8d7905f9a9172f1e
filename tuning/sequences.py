"""Word ids laid out for the native kernels."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from topicbtg.tuning._kernels import Sequences


def pack_sequences(lines: Sequence[Sequence[NDArray[np.uint32]]]) -> Sequences:
    """`lines[i]` holds line i's word sequences, at least one."""
    flat = [words for line in lines for words in line]
    return Sequences(
        np.cumsum([0, *map(len, lines)], dtype=np.int64),
        np.cumsum([0, *map(len, flat)], dtype=np.int64),
        np.concatenate(flat).astype(np.uint32),
    )
