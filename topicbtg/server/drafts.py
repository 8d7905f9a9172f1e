"""The translator's part in post-editing, for texts with codes: drafts, their phrases, completion and learning."""

import re
from collections.abc import Iterator, Sequence

from pydantic import BaseModel

from topicbtg import InputError, Translation, Translator
from topicbtg.data.markup.passages import Passage, fill_reviewed, written
from topicbtg.data.markup.review import Review
from topicbtg.data.markup.segment import CLOSE, OPEN, Segment
from topicbtg.data.text.literals import is_literal
from topicbtg.server import documents
from topicbtg.server.codes import Code, fault, parsed, split
from topicbtg.server.file_segments import Draft, Source
from topicbtg.translation.details import Phrase

_ALTERNATIVES = 6
_SENTENCE_START = re.compile(r"(?:^|[.!?]\s)\W*$")


class Phrased(BaseModel):
    text: str
    phrases: list[documents.Phrase]
    """Their spans count the code points of the texts with codes."""


def drafts(translator: Translator, sources: Sequence[Source], topics: list[float]) -> Iterator[Draft]:
    def engine(parts: Sequence[Sequence[Segment]]) -> list[Segment]:
        found = translator.stream(parts, features=False, topics=topics)
        return [_segment_of(best) for (best,) in found]

    given = list(map(_line_or_segment, sources))
    found = translator.stream([given], features=False, topics=topics)
    for source, segment, (best,) in zip(sources, given, found, strict=True):
        text = written(_segment_of(best)).strip()
        review: Review | None = Review(best.confidence or 0, tuple(best.warnings), best.origin, best.match)
        ordered = [code.label for code in source.codes if code.is_ordered]
        if isinstance(segment, Segment) and ordered != sorted(ordered, key=text.find):
            ((text, review),) = fill_reviewed([[Passage(segment, ordered=frozenset(ordered))]], engine)
        assert review
        yield Draft.of(text, review)


def phrased(translator: Translator, source: Source, topics: list[float]) -> Phrased:
    """A draft with its phrase pairs, and for each the alternatives that would keep its codes."""
    given = _line_or_segment(source)
    ((best,),) = translator.stream([[given]], topics=topics, alternatives=_ALTERNATIVES)
    assert best.details
    segment, translation = Segment(given) if isinstance(given, str) else given, _segment_of(best)
    text, phrases = written(translation), []
    for phrase in best.details.phrases:
        origin, span = (
            _with_codes(segment, *phrase.source_span),
            _with_codes(translation, *phrase.target_span),
        )
        target = text[slice(*span)]
        starts_sentence = _SENTENCE_START.search(translation.text[: phrase.target_span[0]][-20:]) is not None
        phrases.append(
            documents.Phrase(
                source=source.text[slice(*origin)],
                target=target,
                source_span=origin,
                target_span=span,
                alternatives=_alternatives(phrase, target, source.codes, starts_sentence),
            )
        )
    return Phrased(text=text, phrases=phrases)


def completed(translator: Translator, source: Source, prefix: str, around: list[str]) -> str:
    """A translation that starts with the prefix."""
    # The translator reads pairs of tags in plain text, and copies what looks like one of Weblate's placeholders.
    alone = [code for code in source.codes if source.kind == "passage" and code.kind not in (OPEN, CLOSE)]
    stand_ins = {
        code.label: f"[X{at}X]"
        for at, code in enumerate(alone)
        if not (code.label.startswith(("%", "{")) and is_literal(code.label))
    }
    line, typed = (
        "".join(stand_ins.get(part, part) for part in split(each, alone)) for each in (source.text, prefix)
    )
    rest = translator.complete(line, typed, document=around).text[len(typed) :]
    for label, stand_in in stand_ins.items():
        rest = rest.replace(stand_in, label)
    return prefix + rest


def learn(translator: Translator, source: Source, text: str) -> list[int]:
    """Learns a confirmed translation, without the file's tags."""
    pair = [source.text, text]
    if source.kind == "passage":
        if reason := fault(text, source.text, source.codes):
            raise InputError(f"The translation {reason}.")
        pair = [_parsed(each, source.codes).text for each in pair]
    if objection := next(translator._teacher.objections([(pair[0], pair[1], source.context)])):
        raise InputError(f"The pair {objection}.")
    return translator.learn(pair[:1], pair[1:], contexts=[source.context])


def _line_or_segment(source: Source) -> str | Segment:
    if source.kind != "passage":
        return source.text
    segment = _parsed(source.text, source.codes)
    return Segment(segment.text, segment.marks, source.context, source.is_message)


def _parsed(text: str, codes: Sequence[Code]) -> Segment:
    try:
        return parsed(text, codes, [code.mark for code in codes])
    except ValueError as error:
        raise InputError(f"The codes do not fit the text. {error}") from None


def _segment_of(translation: Translation) -> Segment:
    return translation._segment or Segment(translation.text)


def _with_codes(segment: Segment, start: int, end: int) -> tuple[int, int]:
    """Where a span of the segment's text lies once its codes are written. Tags at its edges stay outside."""
    growth = [(mark, len(mark.payload) - len(mark.text)) for mark in segment.marks]
    new_start = start + sum(size for mark, size in growth if mark.end <= start)
    return new_start, max(new_start, end + sum(size for mark, size in growth if mark.offset < end))


def _alternatives(
    phrase: Phrase, target: str, codes: Sequence[Code], starts_sentence: bool
) -> list[documents.Alternative]:
    labels, scores = sorted(split(target, codes)[1::2]), {target: 0.0}
    for each in phrase.alternatives:
        text = (
            each.text[:1].upper() + each.text[1:] if starts_sentence and target[:1].isupper() else each.text
        )
        if sorted(split(text, codes)[1::2]) == labels:
            scores.setdefault(text, each.score)
    return [documents.Alternative(text=text, score=score) for text, score in scores.items() if text != target]
