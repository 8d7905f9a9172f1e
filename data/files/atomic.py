"""Files that appear whole or not at all."""

import errno
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO

from topicbtg.data.errors import InputError
from topicbtg.data.files.descriptors import output_descriptor

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_LONGEST_NAME = 200
"""Bytes of a file's name that its temporary name keeps. File systems allow 255 in all."""


@contextmanager
def replacing(path: Path) -> Iterator[TextIO]:
    """Opens a UTF-8 text file that takes the place of `path` only when the block ends without an error.

    An open descriptor, a device or a pipe cannot be replaced, so it is written to directly.
    """
    try:
        if (descriptor := output_descriptor(path)) is not None:
            # Other outputs may share the descriptor. Writing line by line keeps all their lines whole and in order.
            if sys.stdout:
                sys.stdout.flush()
            with open(descriptor, "w", buffering=1, encoding="utf-8", newline="\n", closefd=False) as file:
                yield file
        elif path.exists() and not path.is_file():
            with _opened(path, path) as file:
                yield file
        else:
            with _renamed_at_the_end(path) as file:
                yield file
    except OSError as error:
        # An error that names a file came from other work in the block, which must explain it.
        if error.errno not in _NO_ROOM or error.filename:
            raise
        raise InputError(f"{path} cannot be written: {error.strerror}. Make room on the disk.") from None


@contextmanager
def _renamed_at_the_end(path: Path) -> Iterator[TextIO]:
    destination = Path(os.path.realpath(path))
    name = os.fsencode(destination.name)[-_LONGEST_NAME:].decode(errors="ignore")
    temporary = destination.with_name(f".{name}.{os.getpid()}.partial")
    try:
        with _opened(temporary, path) as file:
            if destination.is_file():
                shutil.copymode(destination, temporary)
            yield file
        temporary.replace(destination)
    finally:
        with suppress(OSError):
            temporary.unlink()


def _opened(path: Path, shown: Path) -> TextIO:
    try:
        return path.open("w", encoding="utf-8", newline="\n")
    except OSError as error:
        remedy = "Make its folder first" if isinstance(error, FileNotFoundError) else "Choose another path"
        raise InputError(f"{shown} cannot be written: {error.strerror}. {remedy}.") from None
