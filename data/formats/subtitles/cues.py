"""What SRT and WebVTT have in common: lines, timings, and cues that know where their text stands."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from topicbtg.data.errors import InputError
from topicbtg.data.formats.input_file import InputFile
from topicbtg.data.markup.passages import Escape, Piece

_LINE = re.compile(r"([^\r\n]*)(?:\r{0,2}\n|\r|\Z)")  # Converting a file twice leaves CR CR LF.


@dataclass(frozen=True)
class Line:
    number: int
    start: int
    """Its offset in the file's text."""
    text: str
    """Without the line ending."""

    @property
    def end(self) -> int:
        return self.start + len(self.text)


@dataclass(frozen=True)
class Cue:
    begins: float
    ends: float
    """In seconds."""
    lines: list[Line]
    """Its text: consecutive lines, none blank."""


@dataclass(frozen=True)
class Spelling:
    """How a format writes the text between its tags."""

    read: Callable[[str], Iterable[Piece]]
    escape: Escape


def lines_of(text: str) -> Iterator[Line]:
    return (Line(number, found.start(), found[1]) for number, found in enumerate(_LINE.finditer(text), 1))


def seconds(time: str) -> float:
    """Read `01:02:03,500` or `02:03.500`. Some SRT files have a third colon in place of the comma."""
    clock, _, fraction = time.replace(",", ".").partition(".")
    fields = clock.split(":")
    fraction = fields.pop() if len(fields) > 3 else fraction
    return float(f"{sum(int(field) * 60**place for place, field in enumerate(fields[::-1]))}.{fraction}")


def not_a_timing(file: InputFile, line: Line, example: str) -> InputError:
    return file.error(
        line.number, f"{line.text[:40]!r} stands where a timing should, such as {example}. Mend it."
    )
