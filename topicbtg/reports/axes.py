"""The colours and axis ticks that all plots share."""

import math
from collections.abc import Sequence

COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
"""Okabe and Ito's, which colour-blind readers can tell apart."""
GRID = "#e3e6ea"


def ticks(values: Sequence[float]) -> list[float]:
    """Round numbers at even steps, from below the lowest value to above the highest."""
    low, high = min(values), max(values)
    if high - low < 1e-6:
        low, high = low - 1, high + 1
    magnitude = 10.0 ** math.floor(math.log10((high - low) / 8))
    step = next(magnitude * size for size in (1, 2, 5, 10) if magnitude * size >= (high - low) / 8)
    return [round(number * step, 10) for number in range(math.floor(low / step), math.ceil(high / step) + 1)]
