"""Words that the phrase table cannot translate: cutting them into parts that it can, and romanising the rest."""

import math
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable
from functools import lru_cache

from topicbtg.data.text.characters import is_unspaced
from topicbtg.data.text.literals import is_literal

_LONGEST_PART = 8
_UNKNOWN_LETTER_COST = 20.0
_PART_COST = 3.0


def split_unknown(word: str, rank: Callable[[str], int]) -> list[str]:
    """The fewest and commonest known parts of a word in a script without spaces. An unknown part's rank is 0."""
    if not all(map(is_unspaced, word)):
        return [word]
    # For each prefix: its cost, where its last part starts, and whether that part is known.
    best = [(0.0, 0, True)]
    for end in range(1, len(word) + 1):
        choices = [(best[-1][0] + _UNKNOWN_LETTER_COST, end - 1 if best[-1][2] else best[-1][1], False)]
        for start in range(max(end - _LONGEST_PART, 0), end):
            if part_rank := rank(word[start:end]):
                choices.append((best[start][0] + _PART_COST + math.log(part_rank), start, True))
        best.append(min(choices))
    parts, end = [], len(word)
    while end:
        parts.append(word[best[end][1] : end])
        end = best[end][1]
    return parts[::-1]


def is_written_in_latin(commonest_words: Iterable[str]) -> bool:
    counts = Counter(filter(str.isalpha, "".join(commonest_words)))
    return 2 * sum(count for letter, count in counts.items() if _is_latin(letter)) > counts.total()


@lru_cache(maxsize=1 << 14)
def romanized(word: str) -> str:
    """A word of another script in Latin letters, capitalised because most are names. Others stay as they are."""
    letters = [letter for letter in word if letter.isalpha()]
    # A lone Greek letter, like a letter among Latin ones, is a symbol: π, µm.
    is_foreign = any(map(is_unspaced, letters)) or (len(letters) > 1 and not any(map(_is_latin, letters)))
    if not is_foreign or is_literal(word):
        return word
    from anyascii import anyascii

    return anyascii(word).replace(" ", "").capitalize() or word


def _is_latin(letter: str) -> bool:
    return unicodedata.name(letter, "").startswith("LATIN")
