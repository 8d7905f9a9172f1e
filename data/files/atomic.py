"""Files that appear whole or not at all."""

import errno
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from topicbtg.data.errors import InputError

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


@contextmanager
def replacing(path: Path) -> Iterator[TextIO]:
    """A UTF-8 text file that takes the place of `path` only when the block ends without an error."""
    # A device or a pipe, such as /dev/stdout, cannot be replaced and has nothing to lose.
    in_place = path.exists() and not path.is_file()
    destination = path if in_place else path.resolve()
    temporary = path if in_place else destination.with_name(f".{destination.name}.{os.getpid()}.partial")
    try:
        file = temporary.open("w", encoding="utf-8", newline="\n")
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}. Choose another path.") from None
    try:
        with file:
            if destination.is_file():
                shutil.copymode(destination, temporary)
            yield file
        temporary.replace(destination)
    except OSError as error:
        # The block may have failed on another file, and then the error is its own to explain.
        if error.errno not in _NO_ROOM or error.filename:
            raise
        raise InputError(f"{path} cannot be written: {error.strerror}. Make room on the disk.") from None
    finally:
        if not in_place:
            temporary.unlink(missing_ok=True)
