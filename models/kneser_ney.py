"""Interpolated modified Kneser-Ney estimation (Chen and Goodman 1998), with the conventions of `lmplz`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray

from topicbtg.data.corpus import Sentences
from topicbtg.data.progress import Advance, ignore_progress
from topicbtg.data.vocabulary import UNKNOWN
from topicbtg.models import _lm
from topicbtg.models.ngrams import NONE, NgramIndex, index_ngrams

FALLBACK_DISCOUNTS = (0.0, 0.5, 1.0, 1.5)
_LINES_A_WRITE = 1 << 18


@dataclass(frozen=True)
class Order:
    """The n-grams of one length, with base-10 logarithms."""

    positions: NDArray[np.uint32]
    probabilities: NDArray[np.float32]
    backoffs: NDArray[np.float32] | None


@dataclass(frozen=True)
class Estimate:
    text: NDArray[np.uint32]
    """What the positions refer to. Two ids past the vocabulary are the sentence's start and end."""
    orders: list[Order]
    fallback_orders: list[int]
    """Orders whose counts were too few or too regular to give discounts."""


def estimate(
    text: Sentences, vocabulary_size: int, minimum_counts: Sequence[int], advance: Advance = ignore_progress
) -> Estimate:
    """There is one minimum count for each order, and they never fall. Pruned mass goes to the back-off."""
    start = vocabulary_size
    index = index_ngrams(_with_markers(text, start), vocabulary_size + 2, len(minimum_counts))
    advance(0.5)
    positions: list[NDArray[np.uint32]] = []
    probabilities: list[NDArray[np.float32]] = []
    backoffs: list[NDArray[np.float32] | None] = []
    fallback_orders = []
    lower, lower_kept = np.empty(0), np.empty(0, bool)
    for length, (counts, adjusted) in enumerate(_counts(index, start), 1):
        discounts = _discounts(adjusted)
        if discounts is None:
            fallback_orders.append(length)
        kept = counts >= minimum_counts[length - 1]
        discounted = np.where(
            kept, adjusted - np.take(discounts or FALLBACK_DISCOUNTS, np.minimum(adjusted, 3)), 0
        )
        if length == 1:
            kept[UNKNOWN] = True
            predicted_words = np.count_nonzero(kept) - 1
            current = (discounted + (adjusted.sum() - discounted.sum()) / predicted_words) / adjusted.sum()
            current[start] = 1
        else:
            first = index.level(length - 1).start
            contexts = index.prefixes(length) - first
            totals = np.maximum(np.bincount(contexts, adjusted, len(lower)), 1)
            left_over = 1 - np.bincount(contexts, discounted, len(lower)) / totals
            current = (
                discounted / totals[contexts] + left_over[contexts] * lower[index.suffixes(length) - first]
            )
            backoffs.append(_log(left_over[lower_kept]))
        at = index.positions[index.level(length)].copy()
        if length == 1:
            at[UNKNOWN] = index.ids.shape[1]
        positions.append(at[kept])
        probabilities.append(_log(current[kept]))
        lower, lower_kept = current, kept
        advance(0.5 / len(minimum_counts))
    orders = [Order(*fields) for fields in zip(positions, probabilities, [*backoffs, None], strict=True)]
    return Estimate(np.append(index.ids[0], np.uint32(UNKNOWN)), orders, fallback_orders)


def write_arpa(model: Estimate, spellings: Sequence[str], file: BinaryIO) -> None:
    formatter = _lm.ArpaFormatter(["<unk>", *spellings[1:], "<s>", "</s>"])
    file.write(b"\\data\\\n")
    for length, order in enumerate(model.orders, 1):
        file.write(b"ngram %d=%d\n" % (length, len(order.positions)))
    for length, order in enumerate(model.orders, 1):
        file.write(b"\n\\%d-grams:\n" % length)
        for first in range(0, len(order.positions), _LINES_A_WRITE):
            part = slice(first, first + _LINES_A_WRITE)
            backoffs = None if order.backoffs is None else order.backoffs[part]
            file.write(
                formatter.format(
                    model.text, order.positions[part], length, order.probabilities[part], backoffs
                )
            )
    file.write(b"\n\\end\\\n")


def _with_markers(text: Sentences, start: int) -> Sentences:
    offsets = text.offsets + 2 * np.arange(len(text.offsets))
    words = np.empty(offsets[-1], np.uint32)
    is_word = np.ones(len(words), bool)
    for marker, at in ((start, offsets[:-1]), (start + 1, offsets[1:] - 1)):
        words[at], is_word[at] = marker, False
    words[is_word] = text.words
    return Sentences(words, offsets)


def _counts(index: NgramIndex, start: int) -> Iterator[tuple[NDArray[np.int64], NDArray[np.int64]]]:
    """Each order's true counts, and its adjusted ones: how many distinct words come before the n-gram."""
    for length, ids in enumerate(index.ids, 1):
        level = index.level(length)
        adjusted = counts = np.bincount(ids[ids != NONE] - level.start, minlength=level.stop - level.start)
        if length < len(index.ids):
            adjusted = np.bincount(index.suffixes(length + 1) - level.start, minlength=len(counts))
        if length > 1:
            adjusted = np.where(index.ids[0][index.positions[level]] == start, counts, adjusted)
        yield counts, adjusted


def _discounts(adjusted: NDArray[np.int64]) -> tuple[float, ...] | None:
    with_count = np.bincount(np.minimum(adjusted, 5), minlength=6).tolist()
    if not all(with_count[1:4]):
        return None
    y = with_count[1] / (with_count[1] + 2 * with_count[2])
    discounts = [count - (count + 1) * y * with_count[count + 1] / with_count[count] for count in (1, 2, 3)]
    return (0.0, *discounts) if all(discount > 0 for discount in discounts) else None


def _log(probabilities: NDArray[np.float64]) -> NDArray[np.float32]:
    return np.log10(np.minimum(probabilities, 1)).astype(np.float32)
