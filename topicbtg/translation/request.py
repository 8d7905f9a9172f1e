"""The options of one call to translate."""

import numpy as np
from numpy.typing import NDArray

from topicbtg.data.records import record


@record
class Request:
    """`Translator.stream` explains each of these."""

    nbest: int = 1
    features: bool = False
    details: bool = False
    alternatives: int = 0
    mbr: bool = False
    review: bool = False
    window: int | None = None
    topics: NDArray[np.float32] | None = None
    recall: bool = True
    """Internal: without it, the corrections and the training text's memory are left out."""
    exact: bool = True
    """Internal: without it, a line is translated even if it has a stored translation."""
