"""Tokens that know where they stand in their text, cut so that markup and glossary terms fall between them."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from operator import attrgetter

from topicbtg.data.markup.segment import PROTECTED, STANDALONE, Mark, Segment
from topicbtg.data.text.characters import is_unspaced
from topicbtg.data.text.literals import is_literal
from topicbtg.data.text.tokenizer import Tokenizer

_START, _END, _OFFSET = attrgetter("start"), attrgetter("end"), attrgetter("offset")


@dataclass(slots=True)
class Word:
    """Never change one. The class is not frozen only because frozen ones take four times as long to make."""

    text: str
    start: int
    end: int
    output: str | None = None
    """What it must become: a glossary term's translation, or protected text itself."""
    protected: tuple[Mark, ...] = ()
    """The protected spans in it, with offsets from its start."""


def located_tokens(text: str, tokenizer: Tokenizer, offset: int = 0) -> list[Word]:
    return list(located(tokenizer.tokenize(text), text, offset))


def located(tokens: Iterable[str], text: str, offset: int = 0) -> Iterator[Word]:
    """`tokens` stand in `text` in this order, and `text` stands at `offset`."""
    end = 0
    for token in tokens:
        start = text.index(token, end)
        end = start + len(token)
        yield Word(token, offset + start, offset + end)


def overlapping(words: Sequence[Word], start: int, end: int) -> range:
    """The words that have a character in this span. If none has, the range still starts at the next word."""
    first = bisect_right(words, start, key=_END)
    return range(first, max(first, bisect_left(words, end, key=_START)) if start < end else first)


def segment_words(segment: Segment, tokenizer: Tokenizer) -> list[Word]:
    """A protected span is one word, unless it is part of a literal, as in `https://%s/index.html`."""
    if not segment.marks:
        return located_tokens(segment.text, tokenizer)
    spans = [mark for mark in segment.marks if mark.kind == PROTECTED]
    # As digits, protected text cannot pair its quotes or brackets with those of the prose around it.
    masked = "".join(piece if isinstance(piece, str) else "0" * len(piece.text) for piece in segment.pieces())
    tag_cuts = list(_tag_cuts(segment.marks, masked))

    def among(start: int, end: int) -> list[Mark]:
        return spans[bisect_left(spans, start, key=_OFFSET) : bisect_left(spans, end, key=_OFFSET)]

    def protect(start: int, end: int) -> Word:
        text = segment.text[start:end]
        inside = (replace(mark, offset=mark.offset - start) for mark in among(start, end))
        return Word(text, start, end, text, tuple(inside))

    words = []
    for token in located_tokens(masked, tokenizer):
        cuts = tag_cuts[bisect_right(tag_cuts, token.start) : bisect_left(tag_cuts, token.end)]
        inside = among(token.start, token.end)
        if not inside and not cuts:
            words.append(token)
        elif not cuts and is_literal(token.text):
            words.append(protect(token.start, token.end))
        else:
            ends = {token.start, token.end, *cuts, *map(_OFFSET, inside), *map(_END, inside)}
            for start, end in pairwise(sorted(ends)):
                is_span = among(start, end)
                words += (
                    [protect(start, end)] if is_span else located_tokens(masked[start:end], tokenizer, start)
                )
    return words


def _tag_cuts(marks: Iterable[Mark], text: str) -> Iterator[int]:
    """A tag parts words, except in the likes of `<u>F</u>ile`."""
    for offset, together in groupby((mark for mark in marks if mark.kind != PROTECTED), _OFFSET):
        kinds, around = {mark.kind for mark in together}, text[max(offset - 1, 0) : offset + 1]
        if len(kinds) > 1 or STANDALONE in kinds or not around.isalpha() or any(map(is_unspaced, around)):
            yield offset
