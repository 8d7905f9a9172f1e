"""A gettext catalogue as polib reads it, with the lines on which each message stands."""

import re
from collections.abc import Iterator
from typing import Any

import polib

from topicbtg.data.formats.input_file import InputFile, split_mark
from topicbtg.data.records import record

_CHARSET = re.compile(rb'^"Content-Type:[^"\n]*charset=(?!CHARSET)([\w.-]+)', re.MULTILINE | re.IGNORECASE)
_STRING_LINE = re.compile(r'(?:(?:msgctxt|msgid|msgid_plural|msgstr|msgstr\[\d\])\s+)?"(?:[^"\\]|\\.)*+"')
_ESCAPE = re.compile(r"\\(?:([0-7]{1,3})|x([0-9A-Fa-f]+)|(a)|.)")
_RAW_BYTE = re.compile(r'(?<!\\)(?:\\\\)*+\\[^ntrvbf"\\]')
_MSGID = re.compile(r'^msgid\s+"')
_FALSE_LINE_BREAKS = re.compile("[\r\v\f\x1c-\x1e\x85\u2028\u2029]")


@record
class Message:
    entry: Any
    start: int
    """The line, from 0, of its first comment."""
    keywords: int
    translation: range
    has_raw_bytes: bool
    """Whether its source has an escape that stands for no character by itself, such as \\303."""


@record
class Catalogue:
    lines: list[str]
    header: Message | None
    messages: list[Message]
    fields: dict[str, str]
    """The header's fields, by name in lower case."""

    @property
    def languages(self) -> tuple[str, str]:
        return self.fields.get("x-source-language", ""), self.fields.get("language", "").partition("@")[0]


def catalogue_text(file: InputFile) -> str:
    """The text in the encoding that the header declares, without a byte order mark, which gettext refuses."""
    content = file.content()
    declared = _CHARSET.search(content)
    return split_mark(file.decode(content, declared[1].decode() if declared else None))[1]


def parse_catalogue(file: InputFile, text: str) -> Catalogue:
    lines = re.findall(r"[^\n]*\n|[^\n]+", text)
    bare = [_FALSE_LINE_BREAKS.sub(" ", line).strip() for line in lines]
    for number, line in enumerate(bare, start=1):
        # polib would drop the last character of a string that is not closed.
        if line and not line.startswith("#") and not _STRING_LINE.fullmatch(line):
            raise _syntax_error(file, number, line)
    bare = [_ESCAPE.sub(_known_to_polib, line) if "\\" in line else line for line in bare]
    # polib refuses some comments that gettext allows, so it sees none. The NUL keeps the header among the
    # entries, and the first line break keeps the text from being taken for a file's name.
    essentials = ("" if line.startswith("#") else _MSGID.sub('msgid "\0', line) for line in bare)
    try:
        parsed = polib.pofile("\n" + "\n".join(essentials), encoding="utf-8")
    except OSError as error:
        found = re.search(r"line (\d+)", str(error))
        number = int(found[1]) - 1 if found else 1
        raise _syntax_error(file, number, bare[number - 1]) from None
    places = list(_places(bare))
    if len(places) != len(parsed):
        raise _syntax_error(file, len(bare), "the end of the file")
    header, messages = None, []
    for entry, (start, keywords, translation) in zip(parsed, places, strict=True):
        entry.msgid = entry.msgid.removeprefix("\0")
        flags = (line[2:] for line in bare[start:keywords] if line.startswith("#,"))
        entry.flags = [flag.strip() for line in flags for flag in line.split(",")]
        has_raw_bytes = any(map(_RAW_BYTE.search, bare[keywords : translation.start]))
        message = Message(entry, start, keywords, translation, has_raw_bytes)
        if entry.msgid or entry.msgctxt is not None:
            messages.append(message)
        else:
            header = header or message
    fields = (line.partition(":") for line in (header.entry.msgstr if header else "").splitlines())
    return Catalogue(
        lines, header, messages, {name.strip().lower(): value.strip() for name, _, value in fields}
    )


def _known_to_polib(escape: re.Match[str]) -> str:
    """Resolves \\a and numbered escapes. polib would leave them, and then \\033 and \\\\033 look alike."""
    code = 7 if escape[3] else int(escape[1], 8) if escape[1] else int(escape[2] or "0", 16)
    is_readable = 0 < code < 0x80 and not 0x1C <= code <= 0x1E  # polib would end the line at these
    return str(polib.escape(chr(code))) if is_readable else escape[0]


def _places(lines: list[str]) -> Iterator[tuple[int, int, range]]:
    """For each entry: where its comments start, where its keywords start, and its msgstr lines."""
    start, keywords, first, last = 0, None, None, 0
    for number, line in enumerate([*lines, "#"]):
        if first is not None and line.startswith(("#", "msgid", "msgctxt")):
            yield start, first if keywords is None else keywords, range(first, last + 1)
            start, keywords, first = number, None, None
        if line.startswith("#~"):
            start = number + 1
        elif line and not line.startswith("#"):
            keywords, last = number if keywords is None else keywords, number
            first = number if first is None and line.startswith("msgstr") else first


def _syntax_error(file: InputFile, line: int, text: str) -> Exception:
    return file.error(line, f"{text[:40]!r} is not valid here in a PO file. `msgfmt --check` tells more.")
