"""Tokens that know where they stand in their text, cut so that markup and glossary terms fall between them."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, groupby, pairwise
from operator import attrgetter

from topicbtg.data.markup._words import Word as Word
from topicbtg.data.markup._words import fixed_positions as fixed_positions
from topicbtg.data.markup._words import joined as joined
from topicbtg.data.markup._words import located as located
from topicbtg.data.markup._words import texts_of as texts_of
from topicbtg.data.markup.segment import PROTECTED, STANDALONE, Mark, Segment
from topicbtg.data.text.characters import is_unspaced
from topicbtg.data.text.literals import is_literal
from topicbtg.data.text.tokenizer import Tokenizer

_START, _END, _OFFSET = attrgetter("start"), attrgetter("end"), attrgetter("offset")


def located_tokens(text: str, tokenizer: Tokenizer, offset: int = 0) -> list[Word]:
    return located(tokenizer.tokenize(text), text, offset)


def overlapping(words: Sequence[Word], start: int, end: int) -> range:
    """The words that have a character in this span. If none has, the range still starts at the next word."""
    first = bisect_right(words, start, key=_END)
    return range(first, max(first, bisect_left(words, end, key=_START)) if start < end else first)


def segment_words(segment: Segment, tokenizer: Tokenizer) -> list[Word]:
    """Tokenises a segment. A protected span is one word, or part of a literal such as `https://%s/index.html`."""
    if not segment.marks:
        return located_tokens(segment.text, tokenizer)
    spans = [mark for mark in segment.marks if mark.kind == PROTECTED]
    span_starts = list(map(_OFFSET, spans))
    # As digits, protected text cannot pair its quotes or brackets with those of the prose around it.
    masked = "".join(piece if isinstance(piece, str) else "0" * len(piece.text) for piece in segment.pieces())
    tag_cuts = list(_tag_cuts(segment.marks, masked))

    def among(start: int, end: int) -> list[Mark]:
        return spans[bisect_left(span_starts, start) : bisect_left(span_starts, end)]

    def protect(start: int, end: int) -> Word:
        text = segment.text[start:end]
        inside = (mark.at(mark.offset - start) for mark in among(start, end))
        return Word(text, start, end, text, tuple(inside))

    words = []
    for token in located_tokens(masked, tokenizer):
        cuts = tag_cuts[bisect_right(tag_cuts, token.start) : bisect_left(tag_cuts, token.end)]
        inside = among(token.start, token.end)
        if not inside and not cuts:
            words.append(token)
        elif not cuts and (is_literal(token.text) or _joins_spans(token, inside)):
            words.append(protect(token.start, token.end))
        else:
            ends = {token.start, token.end, *cuts, *map(_OFFSET, inside), *map(_END, inside)}
            for start, end in pairwise(sorted(ends)):
                is_span = among(start, end)
                words += (
                    [protect(start, end)] if is_span else located_tokens(masked[start:end], tokenizer, start)
                )
    return words


def _joins_spans(masked: Word, spans: Sequence[Mark]) -> bool:
    """Whether a token is protected spans with nothing but signs between them, as `%s.%s` is."""
    return len(spans) > 1 and not any(map(str.isalpha, masked.text))


def with_insertions(words: Sequence[Word], insertions: Sequence[tuple[int, int]]) -> list[Word]:
    """The words as they stand once text is put in. Each insertion is an offset and a length, in rising order."""
    offsets = [offset for offset, _ in insertions]
    added = list(accumulate((length for _, length in insertions), initial=0))
    return [
        replace(
            word,
            start=word.start + added[bisect_right(offsets, word.start)],
            end=word.end + added[bisect_left(offsets, word.end)],
        )
        for word in words
    ]


def _tag_cuts(marks: Iterable[Mark], text: str) -> Iterator[int]:
    """The offsets where tags end a word: all but those inside one, as in `<u>F</u>ile` and `fi<wbr>le`."""
    tags = (mark for mark in marks if mark.kind != PROTECTED and not _is_break_hint(mark))
    for offset, together in groupby(tags, _OFFSET):
        kinds, around = {mark.kind for mark in together}, text[max(offset - 1, 0) : offset + 1]
        if len(kinds) > 1 or STANDALONE in kinds or not around.isalpha() or any(map(is_unspaced, around)):
            yield offset


def _is_break_hint(mark: Mark) -> bool:
    return isinstance(mark.payload, str) and mark.payload[:4].lower() == "<wbr"
