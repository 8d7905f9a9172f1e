"""Lines of text from a file or from standard input."""

import bz2
import codecs
import errno
import gzip
import io
import lzma
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

from topicbtg.data.errors import InputError
from topicbtg.data.files.limits import LONGEST_LINE

_OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".xz": lzma.open, ".bz2": bz2.open}
BYTE_ORDER_MARK = "\ufeff"

# Python decodes by the block, so its own error cannot name a line. Bad bytes become a lone surrogate
# instead, which no valid text holds, and are reported when their line is reached.
_BAD_BYTES = "\udcff"
_MARK_BAD_BYTES = "topicbtg.mark"
codecs.register_error(_MARK_BAD_BYTES, lambda error: (_BAD_BYTES, error.end))


def name_of(path: Path | None) -> str:
    return "standard input" if path is None else str(path)


def read_lines(path: Path | None, encoding: str = "utf-8") -> Iterator[str]:
    """Yield each line without its ending, as it arrives. `None` is standard input.

    Only a line feed ends a line, so that parallel files stay in step. Nothing is opened, and so no
    InputError is raised, until the first line is asked for.
    """
    with opened(path) as stream:
        yield from decode_lines(stream, name_of(path), encoding)


@contextmanager
def opened(path: Path | None, content: bytes | None = None) -> Iterator[BinaryIO]:
    """Opens a file as bytes, decompressed if its name says so. Failures become InputErrors.

    If the `content` is given, the path is only its name.
    """
    name = name_of(path)
    try:
        if path is None:
            yield sys.stdin.buffer
        elif content is not None:
            opener, held = _OPENERS.get(path.suffix.lower()), io.BytesIO(content)
            with opener(held, "rb") if opener else held as stream:
                yield stream
        else:
            with _OPENERS.get(path.suffix.lower(), open)(path, "rb") as stream:
                yield stream
    except FileNotFoundError:
        raise InputError(f"{name}: no such file. Check the path.") from None
    except IsADirectoryError:
        raise InputError(f"{name} is a folder. Name a text file.") from None
    except EOFError:
        raise InputError(f"{name}: the compressed data is cut short. Copy the file again.") from None
    except (OSError, zlib.error, lzma.LZMAError) as error:
        if isinstance(error, OSError) and error.errno == errno.EBADF and path is None:
            raise InputError("Standard input is closed. Name a file, or pipe the text in.") from None
        if isinstance(error, OSError) and error.strerror:
            raise InputError(f"{name} cannot be read: {error.strerror}.") from None
        raise InputError(
            f"{name} cannot be decompressed: {error}. Copy it again or, if it is plain text, rename it."
        ) from None


def decode_lines(stream: Any, name: str, encoding: str) -> Iterator[str]:
    """Yield the lines of a binary stream, as `read_lines` does."""
    try:
        text = io.TextIOWrapper(stream, encoding, errors=_MARK_BAD_BYTES, newline="\n")
    except LookupError:
        raise unknown_encoding(encoding) from None
    try:
        for number, line in enumerate(iter(partial(text.readline, LONGEST_LINE + 3), ""), start=1):
            # UTF-16 without its byte order mark can be valid UTF-8 in which every other byte is zero.
            if _BAD_BYTES in line or (number == 1 and "\0" in line):
                raise undecodable(name, number, encoding)
            if number == 1 and line.endswith("\r") and "\r" in line.rstrip("\r"):
                raise InputError(
                    f"{name}: its lines end in a carriage return alone. Save it with LF or CRLF line endings."
                )
            if len(line) > LONGEST_LINE and len(line.removesuffix("\n").removesuffix("\r")) > LONGEST_LINE:
                raise InputError(
                    f"{name}, line {number}: it has over {LONGEST_LINE:,} characters. "
                    "Put each sentence or paragraph on its own line, ended by LF or CRLF."
                )
            # Files joined with `cat` keep their marks, so any line may start with one.
            if line := line.lstrip(BYTE_ORDER_MARK):
                yield line.rstrip("\r\n")
    except UnicodeError:  # The UTF-16 and UTF-32 codecs refuse a stream that has no byte order mark.
        raise undecodable(name, 1, encoding) from None
    finally:
        if not text.closed:
            text.detach()  # The wrapper would otherwise close standard input.


def undecodable(name: str, number: int, encoding: str) -> InputError:
    return InputError(
        f"{name}, line {number}: this is not {encoding} text. Name the file's encoding with --encoding "
        "(such as gb18030, cp1252 or utf-16), or save it as UTF-8."
    )


def unknown_encoding(encoding: str) -> InputError:
    return InputError(
        f"Unknown encoding {encoding!r}. Give --encoding a name such as utf-8, gb18030 or cp1252."
    )
