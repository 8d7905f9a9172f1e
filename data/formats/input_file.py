"""A file to parse: its text, the languages wanted of it, and how to tell the user what is wrong with it."""

import codecs
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import field
from itertools import chain
from pathlib import Path

from topicbtg.data.errors import InputError
from topicbtg.data.files.limits import LARGEST_FILE, LARGEST_RECORD, LONGEST_LINE
from topicbtg.data.files.lines import (
    BYTE_ORDER_MARK,
    name_of,
    opened,
    read_lines,
    undecodable,
    unknown_encoding,
)
from topicbtg.data.formats import UnsupportedError as UnsupportedError
from topicbtg.data.formats import format_of
from topicbtg.data.records import record
from topicbtg.data.text.languages import base_language

CHUNK_BYTES = 1 << 16


@record
class InputFile:
    path: Path | None
    """None is standard input."""
    named_format: str | None = None
    encoding: str = "utf-8"
    source_language: str = ""
    target_language: str = ""
    """Empty when the command does not know."""
    skipped: Counter[str] = field(default_factory=Counter, compare=False)
    """How many segments the format has left out, by a reason that reads after a number, such as `locked`."""

    @property
    def name(self) -> str:
        return name_of(self.path)

    @property
    def format(self) -> str:
        return format_of(self.path, self.named_format)

    def error(self, line: int | None, message: str) -> InputError:
        return InputError(f"{self.name}, line {line}: {message}" if line else f"{self.name}: {message}")

    def chunks(self) -> Iterator[bytes]:
        with opened(self.path) as stream:
            while chunk := stream.read(CHUNK_BYTES):
                yield chunk

    def lines(self) -> Iterator[str]:
        return read_lines(self.path, self.encoding)

    def content(self) -> bytes:
        return self.whole(self.chunks())

    def whole(self, chunks: Iterable[bytes]) -> bytes:
        held, size = [], 0
        for chunk in chunks:
            held.append(chunk)
            if (size := size + len(chunk)) > LARGEST_FILE:
                raise self.error(None, f"it holds over {LARGEST_FILE:,} bytes. Split it into smaller files.")
        return b"".join(held)

    def text(self) -> str:
        """The whole text, with its line endings and any byte order mark, so that a writer can keep them."""
        return self.decode(self.content(), None)

    def decode(self, content: bytes, declared: str | None) -> str:
        return "".join(self.decoded([content], declared))

    def decoded(self, chunks: Iterable[bytes], declared: str | None) -> Iterator[str]:
        """The text in pieces, none empty. An encoding that the file declares comes before --encoding."""
        encoding, line = declared or self.encoding, 1
        try:
            "".encode(encoding)  # Some codecs, such as hex, are not for text.
        except (LookupError, ValueError):
            if declared:
                raise self.error(None, f"its encoding, {declared!r}, is unknown. Correct the name.") from None
            raise unknown_encoding(encoding) from None
        decoder = codecs.getincrementaldecoder(encoding)()
        for chunk in chain(chunks, [b""]):
            try:
                text = decoder.decode(chunk, final=not chunk)
            except UnicodeError as error:
                if isinstance(error, UnicodeDecodeError):
                    line += error.object.count(b"\n", 0, error.start)
                if declared:
                    raise self.error(
                        line, f"this is not {declared} text, as the file declares. Correct the declaration."
                    ) from None
                raise undecodable(self.name, line, encoding) from None
            if "\0" in text:
                raise undecodable(self.name, line + text.count("\n", 0, text.index("\0")), encoding)
            line += text.count("\n")
            if text:
                yield text

    def require_length(self, segment: str) -> None:
        if len(segment) > LONGEST_LINE:
            raise self.error(
                None, f"the segment {segment[:30]!r}... has over {LONGEST_LINE:,} characters. Split it."
            )

    def require_record_size(self, line: int, size: int) -> None:
        if size > LARGEST_RECORD:
            raise self.error(
                line, f"a row or unit has over {LARGEST_RECORD:,} characters. Check the file's format."
            )

    def runs(self, source: str, target: str) -> bool:
        """Whether a file that declares these two languages fits those of the command."""
        return may_be_same(source, self.source_language) and may_be_same(target, self.target_language)

    def is_reversed(self, source: str, target: str) -> bool:
        """Whether a file that declares these languages must be turned round. Other languages are refused."""
        if self.source_language and not self.runs(source, target) and self.runs(target, source):
            return True
        self.require_languages(source, target)
        return False

    def require_languages(self, source: str, target: str) -> None:
        if not self.runs(source, target):
            wanted = direction(self.source_language, self.target_language)
            raise self.error(
                None,
                f"its text goes {direction(source, target)}, not {wanted}. "
                "Check the languages, or correct those that the file declares.",
            )


def may_be_same(first: str, second: str) -> bool:
    """Whether two codes may name one language. Only two-letter codes can differ, as files also say `any` or nothing."""
    first, second = base_language(first), base_language(second)
    return first == second or len(first) != 2 or len(second) != 2


def split_mark(text: str) -> tuple[str, str]:
    """The byte order mark, if there is one, and the rest."""
    rest = text.removeprefix(BYTE_ORDER_MARK)
    return text[: len(text) - len(rest)], rest


def line_ending(text: str) -> str:
    found = re.search(r"\r?\n", text)
    return found[0] if found else "\n"


def direction(source: str, target: str) -> str:
    return " ".join(f"{word} {code}" for word, code in (("from", source), ("to", target)) if code)
