"""Translating a file in place. A format cuts it into passages and the text between them, which is kept as it is.

Every mark's payload is the mark as the file writes it.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby

from topicbtg.data.markup.placeholders import is_unnumbered
from topicbtg.data.markup.review import Review, worst
from topicbtg.data.markup.segment import CLOSE, OPEN, Mark, Segment

Engine = Callable[[Sequence[Sequence[Segment]]], list[Segment]]
"""Translates documents, and returns all their segments in one list."""
Piece = str | Mark
Escape = Callable[[str], str]


def written(segment: Segment, escape: Escape = str) -> str:
    return "".join(escape(piece) if isinstance(piece, str) else piece.payload for piece in segment.pieces())


def escaping(escape: Escape) -> Callable[[Segment], str]:
    return partial(written, escape=escape)


@dataclass(frozen=True)
class Passage:
    segment: Segment
    write: Callable[[Segment], str] = written
    document: str | None = None


Template = Sequence[str | Passage]


def has_words(pieces: Iterable[Piece]) -> bool:
    return any(isinstance(piece, str) and any(map(str.isalpha, piece)) for piece in pieces)


def passage(
    pieces: Iterable[Piece], write: Callable[[Segment], str] = written, document: str | None = None
) -> Template:
    """A passage between the white space at its edges. Without words it is only text to keep."""
    whole = Segment.of(pieces)
    inner = list(whole.pieces())
    if not has_words(inner):
        return [write(whole)]
    before = after = ""
    if isinstance(first := inner[0], str):
        before, inner[0] = first[: len(first) - len(first.lstrip())], first.lstrip()
    if isinstance(last := inner[-1], str):
        inner[-1], after = last.rstrip(), last[len(last.rstrip()) :]
    unwrapped = (re.sub(r"[\r\n]+", " ", piece) if isinstance(piece, str) else piece for piece in inner)
    return [before, Passage(Segment.of(unwrapped), write, document), after]


def fill(templates: Sequence[Template], engine: Engine) -> list[str]:
    """Each template with its passages translated."""
    return [text for text, _ in fill_reviewed(templates, engine)]


def fill_reviewed(templates: Sequence[Template], engine: Engine) -> list[tuple[str, Review | None]]:
    """As `fill`, with one review for all the passages of each template, or None if none of them has one."""
    passages = [part for template in templates for part in template if isinstance(part, Passage)]
    translated = iter(_keeping_order(passages, engine))
    filled = []
    for template in templates:
        segments = [next(translated) for part in template if isinstance(part, Passage)]
        in_order = iter(segments)
        text = "".join(part if isinstance(part, str) else part.write(next(in_order)) for part in template)
        filled.append((text, _review_of(segments)))
    return filled


def _review_of(segments: Iterable[Segment]) -> Review | None:
    reviews = [segment.review for segment in segments if segment.review]
    return worst(reviews) if reviews else None


def _translate(passages: Sequence[Passage], engine: Engine) -> list[Segment]:
    runs = groupby(passages, lambda each: each.document)
    return engine([[each.segment for each in run] for _, run in runs]) if passages else []


def _keeping_order(passages: Sequence[Passage], engine: Engine) -> list[Segment]:
    """A program fills `%s` and `%d` by position, so a passage that swaps them is translated again in parts."""
    segments = _translate(passages, engine)
    swapped = {
        number: [replace(each, segment=part) for part in _cut_at_placeholders(each.segment)]
        for number, each in enumerate(passages)
        if _unnumbered(each.segment) != _unnumbered(segments[number])
    }
    again = iter(_translate([part for parts in swapped.values() for part in parts], engine))
    for number, parts in swapped.items():
        joined = [piece for _ in parts for piece in (" ", *next(again).pieces())][1:]
        # Placeholders inside one pair of tags could not be cut apart.
        in_order = iter(_unnumbered(passages[number].segment))
        segments[number] = Segment.of(next(in_order) if _is_unnumbered(piece) else piece for piece in joined)
    return segments


def _is_unnumbered(piece: Piece) -> bool:
    return isinstance(piece, Mark) and is_unnumbered(piece.text)


def _unnumbered(segment: Segment) -> list[Mark]:
    return [replace(mark, offset=0) for mark in segment.marks if _is_unnumbered(mark)]


def _cut_at_placeholders(segment: Segment) -> Iterator[Segment]:
    part: list[Piece] = []
    depth = 0
    for piece in segment.pieces():
        if depth == 0 and _is_unnumbered(piece) and any(map(_is_unnumbered, part)):
            # An opening quote or bracket goes with the placeholder that it opens.
            lead = part.pop() if isinstance(part[-1], str) else ""
            assert isinstance(lead, str)
            kept = lead.rstrip("\"'`“‘«「([（<")
            yield Segment.of([*part, kept])
            part = [lead[len(kept) :]]
        if isinstance(piece, Mark):
            depth += (piece.kind == OPEN) - (piece.kind == CLOSE)
        part.append(piece)
    yield Segment.of(part)
