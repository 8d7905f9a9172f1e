"""Pairs of words that are capitalised otherwise than each word usually is, such as New York."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from topicbtg.data.text.casing import BEFORE_CAPITALS
from topicbtg.data.text.word_ids import Sentences

MOST_SIGHTINGS = 4_000_000
"""Of pairs with an unusual capital or lack of one. A text that has more gives its candidates from a sample."""

_CLEAR_MAJORITY = 0.7


def learn_case_pairs(
    pieces: Callable[[], Iterable[tuple[Sentences, NDArray[np.bool_]]]],
    words: Sequence[str],
    forms: Mapping[str, str],
) -> list[str]:
    """Each pair as it is written, with a space between its words.

    `pieces` gives the text, with which of its tokens have a capital, and is called twice: to find the pairs that
    were unusual more than once, and to see how often those are.
    """
    usually = np.fromiter((forms.get(word, word)[:1].isupper() for word in words), bool)
    before_capitals = np.fromiter(map(BEFORE_CAPITALS.__contains__, words), bool)

    def sightings() -> Iterator[tuple[NDArray[np.int64], NDArray[np.bool_], NDArray[np.bool_]]]:
        """Pairs of ids as one number, and whether the first and the second word have their unusual case."""
        for text, has_capital in pieces():
            firsts = _telling_pairs(text, has_capital, before_capitals)
            unusual = has_capital != usually[text.words]
            keys = text.words[firsts].astype(np.int64) << 32 | text.words[firsts + 1]
            yield keys, unusual[firsts], unusual[firsts + 1]

    candidates = _recurring(keys[first | second] for keys, first, second in sightings())
    if not len(candidates):
        return []
    counts = np.zeros((3, len(candidates)), np.int64)
    for keys, first, second in sightings():
        places = np.searchsorted(candidates[:-1], keys)
        found = candidates[places] == keys
        for row, counted in zip(counts, (found, found & first, found & second), strict=True):
            np.add.at(row, places[counted], 1)
    flipped = (counts[1:] / counts[0]).T >= _CLEAR_MAJORITY
    chosen = flipped.any(axis=1)

    def written(word_id: int, flip: bool) -> str:
        word = words[word_id]
        form = forms.get(word, word)
        return form if not flip else word if form[:1].isupper() else word.capitalize()

    return [
        f"{written(key >> 32, flips[0])} {written(key & 0xFFFFFFFF, flips[1])}"
        for key, flips in zip(candidates[chosen], flipped[chosen], strict=True)
    ]


def _telling_pairs(
    text: Sentences, has_capital: NDArray[np.bool_], before_capitals: NDArray[np.bool_]
) -> NDArray[np.int64]:
    """Where pairs start. A capital tells nothing at the start of a sentence, or In A Heading."""
    sentence = np.repeat(np.arange(len(text)), text.lengths)
    telling = (2 * np.bincount(sentence, has_capital, len(text)) < text.lengths)[sentence]
    telling[1:] &= ~before_capitals[text.words[:-1]]
    telling[text.offsets[:-1][text.lengths > 0]] = False
    return np.flatnonzero(telling[:-1] & telling[1:])


def _recurring(pieces: Iterable[NDArray[np.int64]]) -> NDArray[np.int64]:
    """The keys that evenly spaced pieces hold twice, in order."""
    kept, spacing = [], 1
    for number, keys in enumerate(pieces):
        if number % spacing == 0:
            kept.append(keys)
            if sum(map(len, kept)) > MOST_SIGHTINGS:
                kept, spacing = kept[::2], 2 * spacing
    distinct, counts = np.unique(np.concatenate([np.empty(0, np.int64), *kept]), return_counts=True)
    return distinct[counts > 1]
