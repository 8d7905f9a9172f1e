"""Translates a file that has a structure, such as PO or HTML, into the same format."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TextIO

from topicbtg.data.files.documents import within_limit
from topicbtg.data.formats import module_of
from topicbtg.data.formats.input_file import InputFile
from topicbtg.data.markup.segment import Segment
from topicbtg.translation.result import Translation
from topicbtg.translation.tally import Tally

Best = Callable[[Iterable[Sequence[str | Segment]]], Iterator[Translation]]
"""The best translation of each line of some documents."""
Stored = Callable[[Segment], Segment | None]
"""The translation that a memory holds for a whole text."""


@dataclass(frozen=True)
class Record:
    """One translated segment."""

    source: Segment
    target: Segment
    translation: Translation | None
    """None for a message that the memory held whole."""


@dataclass(frozen=True)
class TranslatedFile:
    content: str | bytes
    """Bytes if the format is binary."""
    records: Sequence[Record]
    tally: Tally

    def write(self, stream: TextIO) -> None:
        if isinstance(self.content, str):
            stream.write(self.content)
        else:
            stream.buffer.write(self.content)


def translate_file(file: InputFile, best: Best) -> str:
    """The translation of a file whose format is text."""
    content = translated_file(file, best).content
    assert isinstance(content, str)
    return content


def translated_file(file: InputFile, best: Best, stored: Stored | None = None) -> TranslatedFile:
    """The translation of any file, with what became of each segment."""
    tally = Tally()
    engine = _Engine(file, best, stored)
    content = module_of(file.format).translate(replace(file, skipped=tally.skipped), engine)
    for record in engine.records.values():
        if record.source.text.strip():
            tally.count(record.target.review)
    return TranslatedFile(content, list(engine.records.values()), tally)


def documents_in(file: InputFile) -> list[Sequence[Segment]]:
    """The documents of segments that translating the file hands the translator. A bad file is refused."""
    found: list[Sequence[Segment]] = []

    def unchanged(documents: Sequence[Sequence[Segment]]) -> list[Segment]:
        _require_limits(file, documents)
        found.extend(documents)
        return [segment for document in documents for segment in document]

    module_of(file.format).translate(replace(file, skipped=Counter()), unchanged)
    return found


class _Engine:
    """A format's way to the translator. See `Engine` and `KeepsRecords` in passages.py."""

    def __init__(self, file: InputFile, best: Best, stored: Stored | None) -> None:
        self._file, self._best, self._stored = file, best, stored
        self.records: dict[int, Record] = {}
        """By the identity of the target segment."""

    def __call__(self, documents: Sequence[Sequence[Segment]]) -> list[Segment]:
        _require_limits(self._file, documents)
        sources = (segment for document in documents for segment in document)
        pairs = zip(sources, self._best(documents), strict=True)
        return [self._recorded(Record(source, _segment_of(each), each)) for source, each in pairs]

    def recall(self, whole: Segment, fit: Callable[[str], str | None]) -> Segment | None:
        found = self._stored(whole) if self._stored else None
        if found is None or (text := fit(found.text)) is None:
            return None
        self._recorded(Record(whole, replace(found), None))
        return replace(found, text=text)

    def discard(self, translation: Segment) -> None:
        self.records.pop(id(translation), None)

    def _recorded(self, record: Record) -> Segment:
        self.records[id(record.target)] = record
        return record.target


def _segment_of(translation: Translation) -> Segment:
    """The translation as a segment. One without marks is trimmed and put on one line, as plain text is."""
    segment = translation._segment or Segment(translation.text)
    return replace(
        segment, text=segment.text if segment.marks else " ".join(segment.text.strip().splitlines())
    )


def _require_limits(file: InputFile, documents: Sequence[Sequence[Segment]]) -> None:
    for document in documents:
        for text in within_limit((segment.text for segment in document), file.name):
            file.require_length(text)
