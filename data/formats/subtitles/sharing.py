"""Shares a translated sentence out over its cues, and a turn over its lines."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import accumulate

from topicbtg.data.markup.passages import Piece
from topicbtg.data.markup.segment import CLOSE, OPEN, PROTECTED, Mark, Segment
from topicbtg.data.text.characters import is_unspaced

_PAUSES = frozenset(",;:.!?…，、；：。！？،")
_PAUSE_WORTH = 8
"""A cut moves by up to this many characters to fall after punctuation."""
_NEAREST = 12
"""How many places on each side of the ideal one are compared."""
_BAD_START = re.compile(r"[-‐–—－:;!?»%]|\d+\s*$")
"""A dash would show a new speaker, and SRT readers take a last line of digits for the next cue's number."""


def share_out(segment: Segment, weights: Sequence[int]) -> list[Segment]:
    """Cut a segment between words into shares whose lengths follow the weights.

    There are fewer shares than weights if the segment has too few words. A pair of tags that a cut falls in
    is closed before the cut and opened again after it.
    """
    places = list(_places(segment))
    cuts: list[int] = []
    first, total = 0, sum(weights)
    count = min(len(weights) - 1, len(places))
    for number, weight in enumerate(accumulate(weights[:count])):
        ideal = len(segment.text) * weight / total
        stop = len(places) - (count - number - 1)  # Each later cut needs a place.
        middle = min(max(bisect_left(places, ideal), first), stop - 1)
        near = range(max(first, middle - _NEAREST), min(stop, middle + _NEAREST))
        best = min((abs(places[at] - ideal) - _worth(segment.text, places[at]), at) for at in near)[1]
        cuts.append(places[best])
        first = best + 1
    return list(_cut(segment, cuts))


def _places(segment: Segment) -> Iterator[int]:
    """Yield each offset at which a cut may fall: at a space, or between words of a script without spaces."""
    text = segment.text
    inside = {at for mark in segment.marks if mark.kind == PROTECTED for at in range(mark.offset, mark.end)}
    last = len(text.rstrip())
    for at in range(len(text) - len(text.lstrip()) + 1, last):
        before, here = text[at - 1], text[at]
        if at in inside or before.isspace():
            continue
        if here == " ":
            following = text[at : at + 20].lstrip()
            if before != "«" and not _BAD_START.match(following):
                yield at
        elif is_unspaced(here) and unicodedata.category(here) == "Lo" and not _opens(before):
            yield at


def _opens(character: str) -> bool:
    return unicodedata.category(character) in ("Ps", "Pi") or character.isdigit() or character in "เแโใไ"


def _worth(text: str, at: int) -> int:
    before, after = text[at - 1], text[at]
    if before in _PAUSES:
        return _PAUSE_WORTH
    # In Japanese a phrase ends in hiragana, and the next one starts in another script.
    ends_phrase = "ぁ" <= before <= "ん" and not "ぁ" <= after <= "ん"
    return _PAUSE_WORTH // 2 if after == " " or ends_phrase else 0


def _cut(segment: Segment, cuts: Sequence[int]) -> Iterator[Segment]:
    closing = _closing_marks(segment)
    waiting = list(reversed(cuts))
    unclosed: list[Mark] = []
    share: list[Piece] = []
    offset = 0
    for piece in segment.pieces():
        while isinstance(piece, str) and waiting and waiting[-1] < offset + len(piece):
            head = piece[: waiting.pop() - offset]
            # A tag that opens at the cut goes with the words after it.
            opened: list[Piece] = []
            while not head and share and isinstance(share[-1], Mark) and share[-1].kind == OPEN:
                opened.append(share.pop())
            kept = unclosed[: len(unclosed) - len(opened)]
            yield Segment.of([*share, head, *(closing[id(mark)] for mark in reversed(kept))])
            share, rest = [*unclosed], piece[len(head) :].lstrip(" ")
            offset, piece = offset + len(piece) - len(rest), rest
        share.append(piece)
        offset += len(piece if isinstance(piece, str) else piece.text)
        if isinstance(piece, Mark) and piece.kind == OPEN:
            unclosed.append(piece)
        elif isinstance(piece, Mark) and piece.kind == CLOSE:
            unclosed.pop()
    yield Segment.of(share)


def _closing_marks(segment: Segment) -> dict[int, Mark]:
    """The CLOSE of each OPEN, by the OPEN's `id`."""
    closing, unclosed = {}, []
    for mark in segment.marks:
        if mark.kind == OPEN:
            unclosed.append(mark)
        elif mark.kind == CLOSE:
            closing[id(unclosed.pop())] = mark
    return closing
