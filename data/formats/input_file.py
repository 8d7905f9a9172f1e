"""A file to parse: its text, the languages wanted of it, and how to tell the user what is wrong with it."""

import re
from dataclasses import dataclass
from pathlib import Path

from topicbtg.data.errors import InputError
from topicbtg.data.formats import format_of
from topicbtg.data.formats.limits import LARGEST_FILE, LONGEST_LINE
from topicbtg.data.languages import base_language
from topicbtg.data.text_files import BYTE_ORDER_MARK, name_of, opened, undecodable, unknown_encoding


class UnsupportedError(InputError):
    """The file may be sound, but its format does not serve this command."""


@dataclass(frozen=True)
class InputFile:
    path: Path | None
    """None is standard input."""
    named_format: str | None = None
    encoding: str = "utf-8"
    source_language: str = ""
    target_language: str = ""
    """Empty when the command does not know."""

    @property
    def name(self) -> str:
        return name_of(self.path)

    @property
    def format(self) -> str:
        return format_of(self.path, self.named_format)

    def error(self, line: int | None, message: str) -> InputError:
        return InputError(f"{self.name}, line {line}: {message}" if line else f"{self.name}: {message}")

    def content(self) -> bytes:
        with opened(self.path) as stream:
            too_large = self.path is not None and self.path.stat().st_size > LARGEST_FILE
            content = b"" if too_large else stream.read(LARGEST_FILE + 1)
        if too_large or len(content) > LARGEST_FILE:
            raise self.error(None, f"it holds over {LARGEST_FILE:,} bytes. Split it into smaller files.")
        return content

    def text(self) -> str:
        """With its line endings and any byte order mark, so that a writer can keep them."""
        return self.decode(self.content(), None)

    def decode(self, content: bytes, declared: str | None) -> str:
        """An encoding that the file declares comes before --encoding."""
        encoding = declared or self.encoding
        try:
            text = content.decode(encoding)
        except LookupError:
            if declared:
                raise self.error(None, f"its encoding, {declared!r}, is unknown. Correct the name.") from None
            raise unknown_encoding(encoding) from None
        except UnicodeError as error:
            line = content.count(b"\n", 0, getattr(error, "start", 0)) + 1
            if declared:
                raise self.error(
                    line, f"this is not {declared} text, as the file declares. Correct the declaration."
                ) from None
            raise undecodable(self.name, line, encoding) from None
        if "\0" in text:
            raise undecodable(self.name, text.count("\n", 0, text.index("\0")) + 1, encoding)
        return text

    def require_length(self, segment: str) -> None:
        if len(segment) > LONGEST_LINE:
            raise self.error(
                None, f"the segment {segment[:30]!r}... has over {LONGEST_LINE:,} characters. Split it."
            )

    def runs(self, source: str, target: str) -> bool:
        """Whether text declared to go from `source` to `target` may be what is wanted."""
        return may_be_same(source, self.source_language) and may_be_same(target, self.target_language)

    def is_reversed(self, source: str, target: str) -> bool:
        """An English to Chinese catalogue trains a Chinese to English model just as well."""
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
    """Only two-letter codes are told apart: files also say `any`, `Arabic` or nothing."""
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
