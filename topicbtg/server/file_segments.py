"""Taking a file apart into segments to edit, and putting it together with their translations.

Both run the format's own `translate`, with an engine that stands in for the translator. A format always asks for the
same segments in the same order, so the server need remember nothing between the two.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import chain
from typing import Literal

from pydantic import BaseModel, Field

from topicbtg import InputError, Translator
from topicbtg.data.formats import TEXT, module_of
from topicbtg.data.formats.input_file import InputFile
from topicbtg.data.markup.passages import Passage, written
from topicbtg.data.markup.review import CONFIRMED, Review, TranslationWarning
from topicbtg.data.markup.segment import Segment
from topicbtg.server import documents
from topicbtg.server.codes import Code, codes_in, codes_of, fault, labelled, parsed
from topicbtg.server.settings import LONGEST_LINE, MOST_CODES, Settings
from topicbtg.server.uploads import require_little_text, require_short_segment


class Source(BaseModel):
    kind: Literal["line", "passage", "stored"]
    """A line of plain text, a passage of a file, or a whole message of a file that the memory has."""
    text: str = Field(max_length=2 * LONGEST_LINE)  # with its codes
    codes: list[Code] = Field(default=[], max_length=MOST_CODES)
    """Those of a passage stand for the file's markup. The others are text, which the page only watches."""
    context: str = ""
    is_message: bool = False


class Draft(documents.Review):
    text: str

    @classmethod
    def of(cls, text: str, review: Review) -> "Draft":
        warnings = [documents.Doubt(kind=each.kind, words=list(each.words)) for each in review.warnings]
        match = None if review.match is None else round(review.match, 4)
        confidence = round(review.confidence, 4)
        return cls(text=text, confidence=confidence, warnings=warnings, origin=review.origin, match=match)


class Listed(BaseModel):
    source: Source
    draft: Draft | None = None
    """Only a stored message comes translated."""


class Edited(BaseModel):
    source: Source
    draft: Draft
    text: str
    """What the user has made of the draft."""
    is_confirmed: bool = False

    @property
    def review(self) -> Review:
        if self.is_confirmed:
            return CONFIRMED
        draft = self.draft
        doubts = draft.warnings if self.text == draft.text else []
        warnings = tuple(TranslationWarning(each.kind, tuple(each.words)) for each in doubts)
        return Review(draft.confidence, warnings, draft.origin, draft.match)


def list_segments(
    file: InputFile, translator: Translator, settings: Settings
) -> tuple[list[Listed], list[str]]:
    """The file's segments in order, and the text that its topics come from."""
    lister = _Lister(file, translator, settings)
    module_of(file.format).translate(file, lister)
    return lister.listed, lister.texts


def write_segments(file: InputFile, segments: Sequence[Edited], translator: Translator) -> str | bytes:
    """The file with these translations in it. One whose codes are broken is refused."""
    filler = _Filler(file, segments, translator)
    content: str | bytes = module_of(file.format).translate(file, filler)
    if filler.done < len(segments):
        raise filler.mismatch()
    return content


def _source_of(file: InputFile, passage: Passage) -> Source:
    segment = passage.segment
    if file.format == TEXT:
        return Source(kind="line", text=segment.text, codes=_watched_codes(segment.text))
    if len(segment.marks) > MOST_CODES:
        raise file.error(None, f"a segment has over {MOST_CODES:,} tags. Use `topicbtg translate` for it.")
    codes = codes_of(passage)
    text = written(labelled(segment, codes))
    return Source(
        kind="passage", text=text, codes=codes, context=segment.context, is_message=segment.is_message
    )


def _watched_codes(text: str) -> list[Code]:
    return codes_in(text) if sum(map(text.count, "<[%{")) <= MOST_CODES else []


class _StandIn:
    """An engine that takes passages and keeps records, as passages.py defines them."""

    def __call__(self, documents: Sequence[Sequence[Segment]]) -> list[Segment]:
        return self.translate_passages(Passage(each, ordered=frozenset()) for each in chain(*documents))

    def translate_passages(self, passages: Iterable[Passage]) -> list[Segment]:
        return list(map(self.translate_passage, passages))

    def translate_passage(self, passage: Passage) -> Segment:
        raise NotImplementedError

    def discard(self, translation: Segment) -> None:
        """Nothing is translated twice."""


class _Lister(_StandIn):
    def __init__(self, file: InputFile, translator: Translator, settings: Settings) -> None:
        self._file, self._translator, self._settings = file, translator, settings
        self.listed: list[Listed] = []
        self.texts: list[str] = []
        self._characters = 0

    def translate_passage(self, passage: Passage) -> Segment:
        self._count(passage.segment)
        self.listed.append(Listed(source=_source_of(self._file, passage)))
        return passage.segment

    def recall(self, whole: Segment, fit: Callable[[str], str | None]) -> Segment | None:
        found = self._translator._stored(whole)
        if found is None or found.review is None or (text := fit(found.text)) is None:
            return None
        self._count(whole)
        # The stored text may number its arguments or have more plural forms, so its own codes are watched.
        source = Source(
            kind="stored", text=whole.text, codes=_watched_codes(found.text), context=whole.context
        )
        self.listed.append(Listed(source=source, draft=Draft.of(found.text, found.review)))
        return replace(found, text=text)

    def _count(self, segment: Segment) -> None:
        require_short_segment(self._file, len(segment.text))
        self.texts.append(segment.text)
        self._characters += len(segment.text)
        require_little_text(self._file, len(self.texts), self._characters, self._settings)


class _Filler(_StandIn):
    def __init__(self, file: InputFile, segments: Sequence[Edited], translator: Translator) -> None:
        self._file, self._segments, self._translator = file, segments, translator
        self.done = 0

    def translate_passage(self, passage: Passage) -> Segment:
        if self.done == len(self._segments):
            return self._translate_part(passage.segment)
        source, edited = _source_of(self._file, passage), self._segments[self.done]
        if (source.kind, source.text) != (edited.source.kind, edited.source.text):
            raise self.mismatch()
        self.done += 1
        text = edited.text if "\n" in source.text else " ".join(edited.text.splitlines())
        if source.kind == "line":
            return Segment(text)
        if not source.text.strip():
            return passage.segment
        if reason := fault(text, source.text, source.codes):
            raise self._refusal(self.done, reason)
        return replace(parsed(text.strip(), source.codes, passage.segment.marks), review=edited.review)

    def recall(self, whole: Segment, fit: Callable[[str], str | None]) -> Segment | None:
        edited = self._segments[self.done] if self.done < len(self._segments) else None
        if edited is None or (edited.source.kind, edited.source.text) != ("stored", whole.text):
            return None
        self.done += 1
        if (text := fit(edited.text)) is None:
            raise self._refusal(self.done, "has lost the placeholders or the lines of its source")
        return Segment(text, review=edited.review)

    def _translate_part(self, part: Segment) -> Segment:
        """XLIFF asks again, in parts, for a segment whose translation has moved a tag that must stay in place."""
        words = [piece.strip() for piece in part.pieces() if isinstance(piece, str)]
        wholes = [
            (number, each)
            for number, each in enumerate(self._segments, 1)
            if each.source.codes and all(text in each.source.text for text in words)
        ]
        if not wholes:
            raise self.mismatch()
        for number, each in wholes:
            if (each.is_confirmed or each.text != each.draft.text) and _moves_codes(each):
                raise self._refusal(number, "must keep its tags in the source's order, which this file fixes")
        ((best,),) = self._translator.stream([[part]], features=False)
        return best._segment or Segment(best.text)

    def _refusal(self, number: int, reason: str) -> InputError:
        return InputError(f"The translation of segment {number} {reason}.")

    def mismatch(self) -> InputError:
        return self._file.error(None, "these are not its segments. Open the file again.")


def _moves_codes(edited: Edited) -> bool:
    places = [edited.text.find(code.label) for code in edited.source.codes]
    return places != sorted(places)
