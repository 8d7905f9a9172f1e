"""A program's syntax in plain text, where the tokeniser would cut it up or take it for words.

Common placeholders, such as `%s` and `{name}`, are literals to the tokeniser and need nothing from here.
"""

import re
from collections.abc import Iterator, Sequence
from enum import Enum
from itertools import groupby

from topicbtg.data.markup.segment import PROTECTED, Mark
from topicbtg.data.markup.words import Word

Span = tuple[int, int, Mark]

_PLACEHOLDER = re.compile(
    r"\[X[0-9]{1,6}X\]"  # what Weblate sends in place of a placeholder
    r"|\{ ?[\w.]{1,64} ?, ?(?:number|date|time|duration|ordinal|spellout)\b[^{}]{0,100}\}"  # ICU, Java
    r"|(?<![{$%#])\{(?=[\w.]{0,64}[^\W\x00-\x7f])[\w.]{1,64}+(?::[^{}\s]{0,32})?\}"  # a name beyond ASCII
    r"|%\((?![A-Za-z0-9_]+\))[\w.-]{1,64}\)[-+#0]?[0-9.]{0,5}[A-Za-z]"  # the same in Python, or one with a dot
    r"|(?<![0-9%])%(?:[0-9]{1,2}\$)?'[0-9.]{0,5}(?:ll?|z)?[diuf](?![a-z])"  # printf with thousands grouped
    # An escape is no part of a path or of a TeX command, such as C:\new or \newline.
    r"|(?P<path>(?:(?<!\w)[A-Za-z]:|(?<!\S)\.{1,2}|\\)\\\S{0,260}+)"
    r"|(?P<escape>(?:\\[rnt]){1,20}+)(?=(?P<after>.?))"
)
_MENTIONED = re.compile(r"(?<=[ \"'(“«„])(?:\\[rnt])++[ \"').,”»“]")
"""An escape that the sentence speaks of."""
_MAY_CHOOSE = re.compile(r",\s{0,20}(?:plural|selectordinal|select|choice)\s{0,20},")


class _Role(Enum):
    """The payload of a mark that is made here."""

    WORD = "moves as a word does"
    WALL = "stays in place, and the text on each side is translated by itself"


def syntax_spans(text: str) -> Iterator[Span]:
    """The spans to copy, each with its mark. Of an ICU plural or select, these are all but the branches' texts."""
    if _MAY_CHOOSE.search(text):
        yield from _choice_spans(text)
    for found in _PLACEHOLDER.finditer(text):
        if not found["path"] and not (found["escape"] and found["after"].islower()):
            is_break = found["escape"] and not _MENTIONED.match(text, found.start())
            yield *found.span(), Mark(PROTECTED, _Role.WALL if is_break else _Role.WORD, found[0])


def is_wall(word: Word) -> bool:
    """Whether the word is a literal `\\n` that breaks its line, or the syntax between two branches of a choice."""
    return any(mark.payload is _Role.WALL for mark in word.protected)


def _choice_spans(text: str) -> Iterator[Span]:
    from topicbtg.data.markup import icu

    def pieces(nodes: Sequence[icu.Node]) -> Iterator[tuple[_Role | None, str]]:
        for node in nodes:
            if isinstance(node, str):
                yield None, node
            elif isinstance(node, icu.Argument):
                yield _Role.WORD, node.written
            else:
                yield _Role.WALL, node.opening
                for branch in node.branches:
                    yield _Role.WALL, branch.before + branch.selector + branch.opening
                    yield from pieces(branch.nodes)
                    yield _Role.WALL, branch.closing
                yield _Role.WALL, node.closing

    try:
        parsed = icu.parse(text)
    except icu.InvalidMessageError:
        return
    start = 0
    for role, run in groupby(pieces(parsed.nodes if parsed else ()), lambda piece: piece[0]):
        written = "".join(piece for _, piece in run)
        if role and written:
            yield start, start + len(written), Mark(PROTECTED, role, written)
        start += len(written)
