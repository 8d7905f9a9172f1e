"""A document that has been read, and the batches in which it is searched."""

from collections.abc import Iterable
from dataclasses import field, replace
from typing import Any

from topicbtg.data.records import record
from topicbtg.data.text.vocabulary import Vocabulary
from topicbtg.decoder.document import Document
from topicbtg.translation.line import Line
from topicbtg.translation.line_notes import LineNotes

BATCH_TOKENS = 400
"""Lines go to a thread in batches of about this size, so that threads share even one document."""


@record
class SourceDocument:
    lines: list[Line]
    encoded: Document
    """The same lines as numbers, for the decoder."""
    new_words: list[str] = field(default_factory=list)
    """Words of the output that the target vocabulary lacks, such as copied names. Their ids follow its last."""
    notes: list[LineNotes] = field(default_factory=list)
    """For each line, or for none."""

    def notes_of(self, line: int) -> LineNotes:
        return self.notes[line] if self.notes else LineNotes()

    def batches(self) -> list["Batch"]:
        return [Batch(self, lines) for lines in self.encoded.batches(BATCH_TOKENS)]


@record
class Batch:
    """Some lines of a document. Pickling keeps only these lines, with the topics of the whole document."""

    document: SourceDocument
    lines: range

    @property
    def tokens(self) -> range:
        return self.document.encoded.token_range(self.lines)

    def __reduce__(self) -> tuple[Any, ...]:
        whole, lines = self.document, self.lines
        own = slice(lines.start, lines.stop)
        part = replace(
            whole, lines=whole.lines[own], encoded=whole.encoded.part(lines), notes=whole.notes[own]
        )
        return Batch, (part, range(len(lines)))


class TargetIds:
    """Numbers target words for one document: by the vocabulary, or else with the next free id."""

    def __init__(self, vocabulary: Vocabulary, new_words: Iterable[str] = ()) -> None:
        self._known, self._size = vocabulary.ids, len(vocabulary)
        self._new = {word: number for number, word in enumerate(new_words, self._size)}

    def __call__(self, word: str) -> int:
        return self._known.get(word) or self._new.setdefault(word, self._size + len(self._new))

    @property
    def new_words(self) -> list[str]:
        return list(self._new)
