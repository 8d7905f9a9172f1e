"""Which words of two translations differ."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import groupby, pairwise

from topicbtg.data.text.characters import is_unspaced
from topicbtg.reports.elements import Content, tag

Pieces = list[tuple[str, bool]]
"""A whole text in pieces, each with whether the other text lacks it."""


def compare(before: str, after: str, lowercase: bool = False) -> tuple[Pieces, Pieces]:
    old, new = list(_words(before)), list(_words(after))
    old_keys, new_keys = ([(w.lower() if lowercase else w).strip() for w in words] for words in (old, new))
    blocks = SequenceMatcher(None, old_keys, new_keys).get_matching_blocks()
    return (
        _pieces(old, {block.a + step for block in blocks for step in range(block.size)}),
        _pieces(new, {block.b + step for block in blocks for step in range(block.size)}),
    )


def marked(pieces: Pieces, name: str) -> Content:
    return [tag(name, text) if differs else text for text, differs in pieces]


def _words(text: str) -> Iterator[str]:
    """Cuts the text into words, each with the space after it. In a script without spaces a character is a word."""
    outline = "".join("." if is_unspaced(character) else character for character in text)
    starts = {word.start() for word in re.finditer(r"\w+|\S", outline)}
    return (text[start:end] for start, end in pairwise(sorted({0, *starts, len(text)})))


def _pieces(words: list[str], shared: set[int]) -> Pieces:
    pieces = []
    for is_shared, run in groupby(range(len(words)), shared.__contains__):
        text = "".join(words[position] for position in run)
        core = text.rstrip()
        pieces += [(core, not is_shared), (text[len(core) :], False)]
    return [piece for piece in pieces if piece[0]]
