"""Translating a file in place. A format cuts it into passages and the text between them, which is kept as it is.

Every mark's payload is the mark as the file writes it.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, groupby
from typing import Protocol, runtime_checkable

from topicbtg.data.markup.layout import is_wide
from topicbtg.data.markup.placeholders import is_unnumbered
from topicbtg.data.markup.review import Review, worst
from topicbtg.data.markup.segment import CLOSE, OPEN, Mark, Segment
from topicbtg.data.records import record

Engine = Callable[[Sequence[Sequence[Segment]]], list[Segment]]
"""Translates documents, and returns all their segments in one list."""
Piece = str | Mark
Escape = Callable[[str], str]


def written(segment: Segment, escape: Escape = str) -> str:
    return "".join(escape(piece) if isinstance(piece, str) else piece.payload for piece in segment.pieces())


def escaping(escape: Escape) -> Callable[[Segment], str]:
    return partial(written, escape=escape)


@record
class Passage:
    segment: Segment
    write: Callable[[Segment], str] = written
    document: str | None = None
    ordered: frozenset[str] | None = None
    """The payloads of the marks that must keep their order. By default, those that look like `%s` or `{}`."""
    spell: Callable[[str], str] = str
    """Turns a mark's payload into what the file has there, for a person to read."""

    def is_ordered(self, piece: Piece) -> bool:
        if not isinstance(piece, Mark):
            return False
        return is_unnumbered(piece.text) if self.ordered is None else piece.payload in self.ordered


@record
class Composite:
    """Text that is made from the results of several templates, as a plural message is from its branches."""

    templates: "Sequence[Template]"
    join: Callable[[Sequence[str]], str]
    whole: Segment | None = None
    """What to look for in the memory before the templates are translated."""
    fit: Callable[[str], str | None] = str
    """Writes the stored translation of `whole`, or refuses it with None."""


Template = Sequence[str | Passage | Composite]


@runtime_checkable
class KeepsRecords(Protocol):
    """What an engine may offer beside translating. Those of the commands do."""

    def recall(self, whole: Segment, fit: Callable[[str], str | None]) -> Segment | None:
        """The stored translation of a text, as `fit` writes it. None if there is none that fits."""

    def discard(self, translation: Segment) -> None:
        """Forgets a translation that will not be used."""


@runtime_checkable
class TakesPassages(Protocol):
    """An engine that keeps placeholders in order by itself, as that of a post-editor must."""

    def translate_passages(self, passages: Iterable[Passage]) -> list[Segment]:
        """Translates each passage. They come lazily, so calls of `recall` fall between them in the file's order."""


def passages_in(template: Template) -> Iterator[Passage]:
    for part in template:
        if isinstance(part, Composite):
            yield from chain.from_iterable(map(passages_in, part.templates))
        elif isinstance(part, Passage):
            yield part


def has_words(pieces: Iterable[Piece]) -> bool:
    return any(isinstance(piece, str) and any(map(str.isalpha, piece)) for piece in pieces)


def passage(
    pieces: Iterable[Piece], write: Callable[[Segment], str] = written, document: str | None = None
) -> Sequence[str | Passage]:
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


def fill_reviewed(
    templates: Sequence[Template], engine: Engine, is_used: Callable[[int, str], bool] | None = None
) -> list[tuple[str, Review | None]]:
    """As `fill`, with one review for all the passages of each template, or None if none of them has one.

    `is_used` says, from a template's number and text, whether the caller will keep it. The engine forgets the others.
    """
    recalled: dict[int, Segment] = {}

    def passages_of(template: Template) -> Iterator[Passage]:
        for part in template:
            if isinstance(part, Passage):
                yield part
            elif isinstance(part, Composite):
                if stored := _recalled(part, engine):
                    recalled[id(part)] = stored
                else:
                    yield from chain.from_iterable(map(passages_of, part.templates))

    def text_of(part: str | Passage | Composite, used: list[Segment]) -> str:
        if isinstance(part, str):
            return part
        if isinstance(part, Passage):
            used.append(next(translated))
            return part.write(used[-1])
        if id(part) in recalled:
            used.append(recalled[id(part)])
            return used[-1].text
        return part.join(["".join(text_of(each, used) for each in inner) for inner in part.templates])

    passages = chain.from_iterable(map(passages_of, templates))
    translated = iter(
        engine.translate_passages(passages)
        if isinstance(engine, TakesPassages)
        else _keeping_order(list(passages), engine)
    )
    filled = []
    for number, template in enumerate(templates):
        used: list[Segment] = []
        text = "".join(text_of(part, used) for part in template)
        if is_used and not is_used(number, text) and isinstance(engine, KeepsRecords):
            for segment in used:
                engine.discard(segment)
        filled.append((text, _review_of(used)))
    return filled


def _recalled(composite: Composite, engine: Engine) -> Segment | None:
    if composite.whole is None or not isinstance(engine, KeepsRecords):
        return None
    return engine.recall(composite.whole, composite.fit)


def _review_of(segments: Iterable[Segment]) -> Review | None:
    reviews = [segment.review for segment in segments if segment.review]
    return worst(reviews) if reviews else None


def _translate(passages: Sequence[Passage], engine: Engine) -> list[Segment]:
    runs = groupby(passages, lambda each: each.document)
    return engine([[each.segment for each in run] for _, run in runs]) if passages else []


def _keeping_order(passages: Sequence[Passage], engine: Engine) -> list[Segment]:
    """Translates the passages. One that swaps placeholders which go by position is translated again in parts."""
    segments = _translate(passages, engine)
    swapped = {
        number: list(_cut_at_placeholders(each))
        for number, each in enumerate(passages)
        if _ordered(each, each.segment) != _ordered(each, segments[number])
    }
    again = iter(_translate([part for parts in swapped.values() for part in parts], engine))
    for number, parts in swapped.items():
        if isinstance(engine, KeepsRecords):
            engine.discard(segments[number])
        source, translations = passages[number], [next(again) for _ in parts]
        # Placeholders inside one pair of tags could not be cut apart.
        in_order = iter(_ordered(source, source.segment))
        pieces = (
            next(in_order) if source.is_ordered(each) else each for each in _joined(parts, translations)
        )
        segments[number] = replace(Segment.of(pieces), review=_review_of(translations))
    return segments


def _ordered(source: Passage, segment: Segment) -> list[Mark]:
    return [mark.at(0) for mark in segment.marks if source.is_ordered(mark)]


def _joined(parts: Sequence[Passage], translations: Sequence[Segment]) -> Iterator[Piece]:
    """The pieces of the translations in a row, with a space between two if the source and the script call for one."""
    for number, translation in enumerate(translations):
        if number:
            before, last = parts[number - 1].segment.text[-1:], translations[number - 1].text[-1:]
            if (
                last
                and not last.isspace()
                and not is_wide(last)
                and (before.isspace() or before.isalpha() or is_wide(before))
            ):
                yield " "
        yield from translation.pieces()


def _cut_at_placeholders(whole: Passage) -> Iterator[Passage]:
    def cut(pieces: Iterable[Piece]) -> Passage:
        return replace(whole, segment=replace(Segment.of(pieces), is_message=whole.segment.is_message))

    part: list[Piece] = []
    depth = 0
    for piece in whole.segment.pieces():
        if depth == 0 and whole.is_ordered(piece) and any(map(whole.is_ordered, part)):
            # An opening quote or bracket goes with the placeholder that it opens.
            lead = part.pop() if isinstance(part[-1], str) else ""
            assert isinstance(lead, str)
            kept = lead.rstrip("\"'`“‘«「([（<")
            yield cut([*part, kept])
            part = [lead[len(kept) :]]
        if isinstance(piece, Mark):
            depth += (piece.kind == OPEN) - (piece.kind == CLOSE)
        part.append(piece)
    yield cut(part)
