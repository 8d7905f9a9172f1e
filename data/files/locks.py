"""A lock that keeps two runs from working towards the same file."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


@contextmanager
def lock_beside(path: Path) -> Iterator[None]:
    """Holds a lock file next to `path`, which also proves that the folder can be written.

    Raises BlockingIOError at once if another run holds the lock. The system releases the lock of a killed run,
    so a file that such a run leaves behind blocks nobody.
    """
    real = Path(os.path.realpath(path))
    lock = real.with_name(f".{real.name}.lock")
    while True:
        with lock.open("ab") as file:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            if not _still_names(lock, file.fileno()):
                continue  # the last holder deleted the file between our opening and locking it
            try:
                yield
            finally:
                lock.unlink(missing_ok=True)
            return


def _still_names(path: Path, descriptor: int) -> bool:
    with suppress(FileNotFoundError):
        return os.path.samestat(path.stat(), os.fstat(descriptor))
    return False
