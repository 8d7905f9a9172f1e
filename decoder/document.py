"""A document as the decoder reads it."""

from collections.abc import Mapping
from dataclasses import field, replace
from enum import IntEnum
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from topicbtg.data.records import record
from topicbtg.models.phrases.table import OPTION


class Role(IntEnum):
    """What a source word means to csrc/decoder/meaning/judge.hh."""

    PLAIN = 0
    OPENING = 1
    CLOSING = 2
    NEGATION = 3
    OPTIONAL_NEGATION = 4
    NAME = 5
    NUMBER = 6
    PROTECTED = 7
    NEGATIVE_WORD = 8


# These mirror Token in csrc/decoder/feature.hh and ExtraOption in csrc/decoder/options.hh.
TOKEN = np.dtype(
    [
        ("word", "u4"),
        ("copy", "u4"),
        ("copy_in_lm", "u4"),
        ("topic", "u2"),
        ("is_wall", "u1"),
        ("is_fixed", "u1"),
        ("role", "u1"),
    ],
    align=True,
)
EXTRA_OPTION = np.dtype(
    [("start", "u4"), ("first_word", "u4"), ("width", "u2"), ("has_entry", "u1"), ("entry", OPTION)]
)
# This mirrors csrc/decoder/features/favoured_bigrams.hh.
BIGRAM = np.dtype([("start", "u4"), ("end", "u4"), ("first", "u4"), ("second", "u4"), ("values", "f4", 2)])

LONGEST_SENTENCE = 500
"""A longer one is decoded in pieces, which bounds the chart's memory and the depth of a derivation."""
LONGEST_PHRASE = 255
"""In target words."""


@record
class ExtraOptions:
    """A document's translation options that the phrase table does not hold, in the order of their starts."""

    records: NDArray[np.void] = field(default_factory=lambda: np.empty(0, EXTRA_OPTION))
    words: NDArray[np.uint32] = field(default_factory=lambda: np.empty(0, np.uint32))
    values: NDArray[np.float32] = field(default_factory=lambda: np.empty((0, 0), np.float32))
    """[records, features], for the features `extra.0`, `extra.1` and so on."""
    given: NDArray[np.float32] = field(default_factory=lambda: np.empty((0, 0), np.float32))
    """[records, features], for the features written in Python. These are added last, after any merging."""

    def merged(self, other: Self) -> Self:
        """Both lists as one. An option has 0 for each feature that only the other list has."""
        records = np.concatenate([self.records, other.records])
        records["first_word"][len(self.records) :] += np.uint32(len(self.words))
        values = np.zeros((len(records), max(self.values.shape[1], other.values.shape[1])), np.float32)
        values[: len(self.records), : self.values.shape[1]] = self.values
        values[len(self.records) :, : other.values.shape[1]] = other.values
        order = np.argsort(records["start"], kind="stable")
        return type(self)(records[order], np.concatenate([self.words, other.words]), values[order])

    def part(self, tokens: range) -> Self:
        """The options that start among these tokens, with their starts counted from the first of the tokens."""
        first, last = np.searchsorted(self.records["start"], [tokens.start, tokens.stop])
        records = self.records[first:last].copy()
        lengths = records["entry"]["length"].astype(np.int64)
        firsts = np.cumsum(lengths) - lengths
        words = self.words[np.repeat(records["first_word"] - firsts, lengths) + np.arange(lengths.sum())]
        records["start"] -= np.uint32(tokens.start)
        records["first_word"] = firsts
        return type(self)(records, words, self.values[first:last], self.given[first:last])


@record
class Document:
    tokens: NDArray[np.void]
    sentence_offsets: NDArray[np.int64]
    """Where each sentence starts among the tokens. Each has from 1 to LONGEST_SENTENCE."""
    line_offsets: NDArray[np.int64]
    """Where each line starts among the sentences. A blank line has none."""
    topics: NDArray[np.float32]
    extra: ExtraOptions = field(default_factory=ExtraOptions)
    bigrams: NDArray[np.void] = field(default_factory=lambda: np.empty(0, BIGRAM))
    """Pairs of target words to favour, line by line."""
    given: Mapping[str, NDArray[Any]] = field(default_factory=dict)
    """More arrays for features to read, such as those of csrc/decoder/features/given_values.hh."""

    @property
    def arrays(self) -> dict[str, NDArray[Any]]:
        """What the native code may ask a document for, by name."""
        extra = {f"extra.{name}": array for name, array in vars(self.extra).items()}
        return {"tokens": self.tokens, "topics": self.topics, "bigrams": self.bigrams, **extra, **self.given}

    def token_range(self, lines: range) -> range:
        return range(*self.sentence_offsets[self.line_offsets[[lines.start, lines.stop]]])

    def with_joined_sentences(self, is_joined: NDArray[np.bool_]) -> Self:
        """Makes one sentence of each of these lines. None may be empty, or longer than a sentence can be."""
        counts = np.diff(self.line_offsets)
        is_kept = np.append(~is_joined.repeat(counts), True)
        is_kept[self.line_offsets] = True
        line_offsets = np.append(0, np.cumsum(np.where(is_joined, 1, counts)))
        return replace(self, sentence_offsets=self.sentence_offsets[is_kept], line_offsets=line_offsets)

    def part(self, lines: range) -> Self:
        """Only these lines, under the topics of the whole document."""
        tokens, sentences = self.token_range(lines), self.line_offsets[lines.start : lines.stop + 1]
        bigrams = self.bigrams[
            slice(*np.searchsorted(self.bigrams["start"], [tokens.start, tokens.stop]))
        ].copy()
        for edge in ("start", "end"):
            bigrams[edge] -= np.uint32(tokens.start)
        return replace(
            self,
            bigrams=bigrams,
            tokens=self.tokens[tokens.start : tokens.stop],
            sentence_offsets=self.sentence_offsets[sentences[0] : sentences[-1] + 1] - tokens.start,
            line_offsets=sentences - sentences[0],
            extra=self.extra.part(tokens),
        )

    def __len__(self) -> int:
        return len(self.line_offsets) - 1

    def batches(self, tokens: int) -> list[range]:
        """Runs of lines with about this many tokens each."""
        progress = self.sentence_offsets[self.line_offsets[:-1]] + np.arange(len(self))
        starts = np.flatnonzero(np.diff(progress // tokens, prepend=-1)).tolist()
        return [range(start, stop) for start, stop in zip(starts, [*starts[1:], len(self)], strict=False)]
