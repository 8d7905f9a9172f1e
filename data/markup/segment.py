"""A segment with inline markup, as a file format hands it to the translator and gets it back.

A reader lists plain strings and marks in reading order and calls `Segment.of`:

    Segment.of(["按 ", Mark(OPEN, "<b>"), "保存", Mark(CLOSE, "</b>"), " 写入 ", Mark(PROTECTED, text="%s")])

`Translator.stream` takes a segment wherever it takes a line, and `Translation._segment` then
holds the output, which a writer walks with `pieces`. The output keeps these promises:

- Every mark comes out exactly once, with its kind, payload and text. Only offsets and order change.
- An OPEN and its CLOSE go round the translation of the words that they went round. Pairs stay well nested,
  and a pair that was inside another stays inside it.
- A STANDALONE tag stays beside the word that it touches, or else between the same two parts of the segment.
  At the segment's edge it stays there, and a pair round the whole segment stays round it.
- A PROTECTED span moves as one word, and is never translated, recased, cut or dropped.
- White space outside the first and last piece is not kept. A segment without words comes back as it is.

Strings are plain text: a reader resolves escapes such as `&amp;`, and its writer puts them back. A tag whose
partner lies in another segment, or that overlaps another pair, is the reader's to give as STANDALONE.
"""

from collections.abc import Iterable, Iterator
from dataclasses import field
from typing import Any, Final, Literal, Self

from topicbtg.data.markup.review import Review
from topicbtg.data.records import record

OPEN: Final = "open"
CLOSE: Final = "close"
STANDALONE: Final = "standalone"
PROTECTED: Final = "protected"


@record
class Mark:
    kind: Literal["open", "close", "standalone", "protected"]
    payload: Any = None
    """Whatever the writer needs, such as the tag as it was written, or an element. Nothing else reads it."""
    text: str = ""
    """What a PROTECTED span covers: a placeholder, an entity, code. It is never empty, and a tag has none."""
    offset: int = 0
    """In the segment's text. `Segment.of` sets it."""

    @property
    def end(self) -> int:
        return self.offset + len(self.text)

    def at(self, offset: int) -> "Mark":
        return Mark(self.kind, self.payload, self.text, offset)


@record
class Segment:
    text: str
    """Without the tags, and with the protected spans."""
    marks: tuple[Mark, ...] = ()
    """In reading order. A CLOSE belongs to the nearest OPEN that is not yet closed."""
    context: str = ""
    """What tells equal texts apart in a translation memory, such as a `msgctxt` or a resource's key."""
    is_message: bool = False
    """Whether the text is a program's message, which may hold an accelerator, as `_Cancel` does."""
    review: Review | None = field(default=None, compare=False)
    """Set on a translation, for a format that can hold comments."""

    @classmethod
    def of(cls, pieces: Iterable[str | Mark]) -> Self:
        texts, marks, offset, depth = [], [], 0, 0
        for piece in pieces:
            if isinstance(piece, Mark):
                if bool(piece.text) != (piece.kind == PROTECTED):
                    raise ValueError(f"A protected span has text and a tag has none, unlike {piece}.")
                depth += (piece.kind == OPEN) - (piece.kind == CLOSE)
                if depth < 0:
                    raise ValueError(f"{piece} closes no tag.")
                marks.append(piece.at(offset))
            texts.append(piece.text if isinstance(piece, Mark) else piece)
            offset += len(texts[-1])
        if depth:
            raise ValueError("A tag is opened and never closed.")
        return cls("".join(texts), tuple(marks))

    def pieces(self) -> Iterator[str | Mark]:
        """The inverse of `of`. No string is empty, and a protected span's text is in its mark alone."""
        done = 0
        for mark in self.marks:
            if mark.offset > done:
                yield self.text[done : mark.offset]
            yield mark
            done = mark.end
        if done < len(self.text):
            yield self.text[done:]
