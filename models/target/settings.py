"""The size of the target network, and how long it is trained."""

from dataclasses import dataclass

# These mirror csrc/target/events.hh.
UNKNOWN_UNIT, BOUNDARY = SPECIAL_UNITS = range(2)
HISTORY = 6
"""How many target words a head sees."""
JUMPS = 15
"""Steps through the source from 7 back to 7 on. A longer one counts as the longest."""

WIDTH_STEP = 16
"""The native layers work on whole tiles, so the width is rounded up to a multiple of this."""


@dataclass(frozen=True)
class TargetSettings:
    width: int = 64
    """The size of a word vector. Source states are twice as large, and hidden layers four times."""
    words: int = 20_000
    """This many of each language's commonest words get a vector each; the rest share one for each ending."""
    passes: int = 2
    """With 0, no network is trained."""
    min_tokens: int = 100_000
    """With fewer source tokens than this, no network is trained."""
    learning_rate: float = 0.003
