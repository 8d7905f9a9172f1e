"""Paths that name a file which the process already has open, such as /dev/stdout or /dev/fd/3.

Opening such a path again would empty the file behind it, or start a second position in it. Writing to the
descriptor itself keeps what the shell set up, such as `>> log`.
"""

import fcntl
import os
import re
from contextlib import suppress
from pathlib import Path

from topicbtg.data.errors import InputError

_MOST_LINKS = 40
_STANDARD_OUTPUTS = (1, 2)


def output_descriptor(path: Path) -> int | None:
    """The open descriptor that an output path stands for, or None if it is an ordinary path."""
    named = _named_descriptor(path)
    if named is not None:
        if not _is_writable(named):
            raise InputError(f"{path} is not open for writing. Redirect it in the shell, or name a file.")
        return named
    # With `--nbest-output log >> log`, replacing the file would lose all that is printed.
    for descriptor in _STANDARD_OUTPUTS:
        with suppress(OSError):
            if os.path.samestat(path.stat(), os.fstat(descriptor)) and _is_writable(descriptor):
                return descriptor
    return None


def _named_descriptor(path: Path) -> int | None:
    """Follows symbolic links one at a time, since the last one leads past the descriptor to its file."""
    entry = re.compile(rf"(?:/dev|/proc/{os.getpid()}(?:/task/\d+)?)/fd/(\d{{1,9}})", re.ASCII)
    for _ in range(_MOST_LINKS):
        path = Path(os.path.realpath(path.parent), path.name)
        if found := entry.fullmatch(str(path)):
            return int(found[1])
        try:
            path = path.parent / path.readlink()
        except OSError:
            break
    return None


def _is_writable(descriptor: int) -> bool:
    try:
        return fcntl.fcntl(descriptor, fcntl.F_GETFL) & os.O_ACCMODE != os.O_RDONLY
    except OSError:
        return False
