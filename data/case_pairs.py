"""Pairs of words that are capitalised otherwise than each word usually is, such as New York."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from topicbtg.data.casing import BEFORE_CAPITALS
from topicbtg.data.corpus import Sentences
from topicbtg.data.vocabulary import Vocabulary

_LEAST_COUNT = 2
_CLEAR_MAJORITY = 0.7


def learn_case_pairs(
    text: Sentences, has_capital: NDArray[np.bool_], vocabulary: Vocabulary, forms: Mapping[str, str]
) -> list[str]:
    """Each pair as it is written, with a space between its words."""
    words, starts = text.words, text.offsets[:-1][text.lengths > 0]
    sentence = np.repeat(np.arange(len(text)), text.lengths)
    # A capital tells nothing at the start of a sentence, or In A Heading.
    telling = (2 * np.bincount(sentence, has_capital, len(text)) < text.lengths)[sentence]
    telling[1:] &= ~np.isin(words[:-1], vocabulary.encode(BEFORE_CAPITALS))
    telling[starts] = False
    firsts = np.flatnonzero(telling[:-1] & telling[1:])
    keys, pair, counts = np.unique(
        words[firsts].astype(np.int64) << 32 | words[firsts + 1], return_inverse=True, return_counts=True
    )
    members = np.stack([keys >> 32, keys & 0xFFFFFFFF], axis=1)
    shares = np.stack(
        [np.bincount(pair, has_capital[firsts + side], len(keys)) / counts for side in (0, 1)], axis=1
    )
    usually = np.array([forms.get(word, word)[:1].isupper() for word in vocabulary.words])[members]
    flipped = np.where(usually, 1 - shares, shares) >= _CLEAR_MAJORITY
    chosen = flipped.any(axis=1) & (counts >= _LEAST_COUNT)

    def written(word_id: int, flip: bool) -> str:
        word = vocabulary.words[word_id]
        form = forms.get(word, word)
        return form if not flip else word if form[:1].isupper() else word.capitalize()

    rows = zip(members[chosen].tolist(), flipped[chosen].tolist(), strict=True)
    return [" ".join(map(written, *row)) for row in rows]
