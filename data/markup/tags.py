"""Turns the tags that a parser meets, which may not pair, into passages whose marks are well nested."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

from topicbtg.data.markup.passages import Passage, Piece, Template, has_words, passage, written
from topicbtg.data.markup.segment import CLOSE, OPEN, PROTECTED, Mark, Segment
from topicbtg.data.records import record
from topicbtg.data.text.characters import is_unspaced

STAND_IN = "{x}"
"""What the translator sees of a protected span that has no text of its own to show."""

_WHITE_SPACE = re.compile(r"[ \t\r\n]+")
_WIDE_PUNCTUATION = "，。、；：！？（）「」『』《》"


@record
class Tag:
    """A start or end tag. It pairs with the nearest tag of the same name."""

    written: str
    name: str
    opens: bool


@record
class Wall:
    """Text that is kept as it is written and that no word crosses."""

    written: str


Token = Piece | Tag | Wall


def protected(as_written: str, shown: str = STAND_IN) -> Mark:
    """A span that moves as one word and is written back as it was. The translator sees `shown`."""
    return Mark(PROTECTED, as_written, shown)


def on_one_line(pieces: Iterable[Piece]) -> list[Piece]:
    """Turn each inner line break and its indentation into a space, or into nothing in Chinese or Japanese."""
    result = list(pieces)
    plain = "".join(piece if isinstance(piece, str) else piece.text for piece in result)

    def joint(offset: int, gap: re.Match[str]) -> str:
        start, end = offset + gap.start(), offset + gap.end()
        if start == 0 or end == len(plain) or not gap[0].strip(" \t"):
            return gap[0]
        around = plain[start - 1] + plain[end]
        return "" if all(is_unspaced(each) or each in _WIDE_PUNCTUATION for each in around) else " "

    offset = 0
    for number, piece in enumerate(result):
        if isinstance(piece, str):
            result[number] = _WHITE_SPACE.sub(partial(joint, offset), piece)
        offset += len(piece if isinstance(piece, str) else piece.text)
    return result


def template(
    tokens: Iterable[Token], write: Callable[[Segment], str] = written, document: str | None = None
) -> Template:
    """The passages between walls. A tag without a partner is a wall too, so the nesting cannot change."""
    parts: list[str | Passage] = []
    for run in between_walls(tokens):
        if isinstance(run, Wall):
            parts.append(run.written)
        else:
            for item in items(run):
                parts += passage(item, write, document)
    return parts


def _paired(tokens: Sequence[Token]) -> list[Piece | Wall]:
    result: list[Piece | Wall] = []
    waiting: list[tuple[int, Tag]] = []
    for token in tokens:
        if isinstance(token, Tag) and token.opens:
            waiting.append((len(result), token))
            result.append(Wall(token.written))
        elif isinstance(token, Tag) and waiting and waiting[-1][1].name == token.name:
            position, opening = waiting.pop()
            result[position] = Mark(OPEN, opening.written)
            result.append(Mark(CLOSE, token.written))
        elif isinstance(token, Tag | Wall):
            waiting.clear()
            result.append(Wall(token.written))
        else:
            result.append(token)
    return result


def between_walls(tokens: Iterable[Token]) -> Iterator[list[Piece] | Wall]:
    """Yield the walls, and the runs of text and well-nested marks between them."""
    run: list[Piece] = []
    for piece in _paired(list(tokens)):
        if isinstance(piece, Wall):
            yield from (run, piece)
            run = []
        else:
            run.append(piece)
    yield run


def items(run: list[Piece]) -> list[list[Piece]]:
    """Cut a run into its tagged spans if no word stands between them: the links of a menu are no sentence."""
    spans: list[list[Piece]] = [[]]
    depth = 0
    for piece in run:
        kind = piece.kind if isinstance(piece, Mark) else None
        if depth == 0 and has_words([piece]):
            return [run]
        if depth == 0 and kind == OPEN:
            spans.append([])
        spans[-1].append(piece)
        depth += (kind == OPEN) - (kind == CLOSE)
        if depth == 0 and kind == CLOSE:
            spans.append([])
    separated = all(any(between) for between in spans[2:-1:2])
    return spans if len(spans) > 3 and separated else [run]
