"""A document as the decoder reads it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

# This mirrors Token in csrc/decoder/feature.hh.
TOKEN = np.dtype(
    [
        ("word", "u4"),
        ("copy", "u4"),
        ("copy_in_lm", "u4"),
        ("topic", "u2"),
        ("is_wall", "u1"),
        ("term_length", "u1"),
    ]
)

LONGEST_SENTENCE = 500
"""A longer one is decoded in pieces, which bounds the chart's memory and the depth of a derivation."""
LONGEST_TERM = 255


@dataclass(frozen=True)
class Document:
    tokens: NDArray[np.void]
    sentence_offsets: NDArray[np.int64]
    """Where each sentence starts among the tokens. Each has from 1 to LONGEST_SENTENCE."""
    line_offsets: NDArray[np.int64]
    """Where each line starts among the sentences. A blank line has none."""
    topics: NDArray[np.float32]
    term_words: NDArray[np.uint32] = field(default_factory=lambda: np.empty(0, np.uint32))
    """A token with a `term_length` has one translation: that many of these, starting at its `copy`."""
    given: Mapping[str, NDArray[Any]] = field(default_factory=dict)
    """What csrc/decoder/features/given_values.hh reads."""

    @property
    def arrays(self) -> dict[str, NDArray[Any]]:
        """What features may ask a document for, by name."""
        return {"topics": self.topics, "term_words": self.term_words, **self.given}

    def __len__(self) -> int:
        return len(self.line_offsets) - 1

    def batches(self, tokens: int) -> list[range]:
        """Runs of lines with about this many tokens each."""
        progress = self.sentence_offsets[self.line_offsets[:-1]] + np.arange(len(self))
        starts = np.flatnonzero(np.diff(progress // tokens, prepend=-1)).tolist()
        return [range(start, stop) for start, stop in zip(starts, [*starts[1:], len(self)], strict=False)]
