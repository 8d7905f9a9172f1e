"""The size of the source-context network, and how long it is trained."""

from dataclasses import dataclass

# These mirror csrc/context/network.hh.
WINDOW = 20
"""The order of two source words is predicted if they are at most this far apart."""
PAIR_WIDTH = 32
"""The size of the order head's hidden layer."""
CHOICE_WIDTH = 64
"""The size of the choice head's vectors for source spans and target words."""


@dataclass(frozen=True)
class ContextSettings:
    width: int = 64
    """The size of a word vector, and of each direction of each LSTM layer."""
    layers: int = 2
    source_words: int = 30_000
    """This many of the commonest words get a vector each; the rest share one."""
    target_words: int = 20_000
    passes: int = 2
    min_tokens: int = 10_000
    """With fewer source tokens than this, no network is trained."""
    max_tokens: int = 20_000_000
    """Training ends after this many source tokens, even in mid-pass."""
    learning_rate: float = 0.008
