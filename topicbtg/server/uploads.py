"""A file that a client has sent. It is held in memory for one request, and never reaches the disk."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import field
from io import BytesIO
from pathlib import Path, PureWindowsPath
from zipfile import BadZipFile, ZipFile

from fastapi import HTTPException

from topicbtg import Translator
from topicbtg.data.files.lines import decode_lines, opened
from topicbtg.data.formats import format_of, uncompressed
from topicbtg.data.formats.input_file import InputFile
from topicbtg.data.records import record
from topicbtg.server.settings import LONGEST_LINE, MOST_LINES, Settings

_LONGEST_NAME = 200
_UNPACKED_GROWTH = 2
"""An archive may unpack to this many times the largest file. Pictures do not shrink, and text is a small part."""


@record
class Upload(InputFile):
    """Its `path` is only a name."""

    held: bytes = field(default=b"", repr=False)

    def chunks(self) -> Iterator[bytes]:
        return iter([self.held] if self.held else [])

    def lines(self) -> Iterator[str]:
        return decode_lines(BytesIO(self.held), self.name, self.encoding)


def received(name: str, content: bytes, encoding: str, translator: Translator, settings: Settings) -> Upload:
    """The file, decompressed. One that is too large, or of a format that we do not read, is refused."""
    # Some clients send the whole path, and Windows paths know both kinds of slash.
    path = Path("".join(filter(str.isprintable, PureWindowsPath(name).name))[-_LONGEST_NAME:] or "file")
    format, most = format_of(path), settings.max_file_bytes
    with opened(path, content) as stream:
        content = stream.read(most + 1)
    if len(content) > most:
        raise HTTPException(413, f"{path} has over {most:,} bytes. Use `topicbtg translate` for it.")
    if format == "docx" and _unpacked_size(content) > _UNPACKED_GROWTH * most:
        raise HTTPException(
            413, f"{path} unpacks to over {_UNPACKED_GROWTH * most:,} bytes. Use `topicbtg translate` for it."
        )
    languages = translator._system.folder.language_tags
    return Upload(uncompressed(path), format, encoding, *languages, held=content)


def require_little_text(file: InputFile, segments: int, characters: int, settings: Settings) -> None:
    """A file may hold as much text as a request without a file."""
    for size, most, unit in (
        (segments, MOST_LINES, "segments"),
        (characters, settings.max_bytes, "characters"),
    ):
        if size > most:
            raise HTTPException(
                413, f"{file.name} has over {most:,} {unit}. Split it, or use `topicbtg translate`."
            )


def require_short_segment(file: InputFile, characters: int) -> None:
    if characters > LONGEST_LINE:
        raise HTTPException(
            413,
            f"{file.name} has a segment of over {LONGEST_LINE:,} characters. "
            "Break it into lines or paragraphs, or use `topicbtg translate`.",
        )


def translated_name(file: InputFile) -> str:
    """guide.md becomes guide.de.md, and a catalogue's template becomes a catalogue."""
    path = Path(file.name)
    stem = path.stem.removesuffix(f".{file.source_language}")
    suffix = ".po" if path.suffix.lower() == ".pot" else path.suffix
    if stem == file.source_language:
        return file.target_language + suffix
    return f"{stem}.{file.target_language}{suffix}"


def as_bytes(content: str | bytes) -> bytes:
    return content.encode() if isinstance(content, str) else content


def _unpacked_size(archive: bytes) -> int:
    # The format's own reader says what is wrong with a damaged archive.
    with suppress(BadZipFile, ValueError, NotImplementedError), ZipFile(BytesIO(archive)) as listed:
        return sum(entry.file_size for entry in listed.infolist())
    return 0
