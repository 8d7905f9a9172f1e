"""Reads and writes text that has HTML's character references, such as `&eacute;` and `&nbsp;`."""

import re
from collections.abc import Iterator
from html import unescape

from topicbtg.data.markup.passages import Piece
from topicbtg.data.markup.segment import STANDALONE, Mark, Segment
from topicbtg.data.markup.tags import protected

ENTITY = r"&(?:\w{1,32}|#\d{1,7}|#[xX][0-9a-fA-F]{1,6});"
_PIECE = re.compile(
    # AT&amp;T, or an address with a query, is one word.
    r"(?P<word>(?<![\w:/?=.%#-])[\w:/?=.%#-]++(?:&amp;[\w=%#-]++(?:[./][\w=%#-]++)*+)++)"
    rf"|(?P<entity>{ENTITY})",
    re.ASCII,
)


def entity_pieces(written: str) -> Iterator[Piece]:
    """Resolve each reference that spells part of a word, and turn the others into marks.

    A reference to white space becomes a space, which parts the words, and a standalone mark.
    """
    done = 0
    for found in _PIECE.finditer(written):
        yield unescape(written[done : found.start()])
        done, meant = found.end(), unescape(found[0])
        in_word = written[found.start() - 1 : found.start()].isalpha() and written[done : done + 1].isalpha()
        if found["entity"] and (meant.isalpha() or (in_word and meant in ("'", "’", "-"))):
            yield meant
        elif found["entity"] and meant == "\xad":
            continue  # It marked a break in a word that is about to be replaced.
        elif not meant.strip() or not meant.isprintable():
            yield from (" ", Mark(STANDALONE, found[0])) if found["entity"] else [protected(found[0])]
        else:
            yield protected(found[0], meant)
    yield unescape(written[done:])


def without_spaces_beside_entities(segment: Segment) -> Segment:
    """Drop the space that `entity_pieces` added beside each `&nbsp;`."""

    def is_space(piece: Piece) -> bool:
        return isinstance(piece, Mark) and piece.kind == STANDALONE and unescape(piece.payload).isspace()

    pieces = ["", *segment.pieces(), ""]
    for at, piece in enumerate(pieces[1:-1], start=1):
        if isinstance(piece, str):
            piece = piece.removeprefix(" ") if is_space(pieces[at - 1]) else piece
            pieces[at] = piece.removesuffix(" ") if is_space(pieces[at + 1]) else piece
    return Segment.of(pieces)
