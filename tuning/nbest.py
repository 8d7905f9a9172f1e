"""What one decoding of the tuning set hands to the tuner."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class NbestLists:
    """The candidates of L lines, C in all, with F features each.

    Line i owns candidates `line_offsets[i]:line_offsets[i + 1]`, best first. Every line has at least one, which
    for a blank line is empty. Candidate c is `words[word_offsets[c]:word_offsets[c + 1]]`.
    """

    line_offsets: NDArray[np.int64]  # [L + 1]
    word_offsets: NDArray[np.int64]  # [C + 1]
    words: NDArray[np.uint32]
    """The ids of the units that the metric compares, which for chrF are characters."""
    features: NDArray[np.float32]  # [C, F]
    bleu: float
    """sacreBLEU's BLEU of the detokenised first candidates, from 0 to 100."""
    score: float
    """The same for the metric that is being tuned."""
