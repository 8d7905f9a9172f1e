"""When the target network is trained, and the sizes that it shares with the native code."""

from dataclasses import dataclass

# These mirror csrc/target/events.hh and network.hh.
UNKNOWN_UNIT, BOUNDARY = SPECIAL_UNITS = range(2)
HISTORY = 4
"""How many target words a head sees."""
LONGEST_JUMP = 7
"""Attention tells apart the source words up to this far from the last one translated."""
JUMPS = 2 * LONGEST_JUMP + 1
KEY_WIDTH = 64


@dataclass(frozen=True)
class TargetSettings:
    passes: int = 2
    """With 0, there is no target network."""
    min_tokens: int = 100_000
    """With fewer source tokens than this, there is no target network."""
