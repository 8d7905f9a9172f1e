"""Words from a run of letters in a script that has no spaces."""

import re
import unicodedata
from itertools import groupby

from topicbtg.data.text._segmenter import han_words, is_common_han
from topicbtg.data.text.characters import is_han

_LEADING_VOWELS = "เแโใไເແໂໃໄ"  # Thai and Lao write these before the consonant that they follow in speech.
_STACKERS = "\u1039\u17d2"  # Myanmar and Khmer: the next consonant is written below this one.
_TRAILING_VOWELS = "ะาำະາຳー"
_KATAKANA = re.compile("[ァ-ヿｦ-ﾟ]")


def chinese_words(run: str) -> list[str]:
    if is_common_han(run):
        return han_words(run)
    words: list[str] = []
    for han, characters in groupby(run, is_han):
        part = "".join(characters)
        words += han_words(part) if han else clusters(part)
    return words


def clusters(run: str) -> list[str]:
    """Cuts a run without a dictionary: into each letter with its marks and vowels, and each katakana word."""
    starts = [index for index in range(len(run)) if index == 0 or not _bound(run[index - 1], run[index])]
    return [run[start:end] for start, end in zip(starts, [*starts[1:], len(run)], strict=True)]


def _bound(before: str, after: str) -> bool:
    return (
        before in _LEADING_VOWELS
        or before in _STACKERS
        or after in _TRAILING_VOWELS
        or unicodedata.category(after)[0] == "M"
        or bool(_KATAKANA.match(before) and _KATAKANA.match(after))
    )
