"""How long jobs tell their caller what is happening. Nothing below the command line prints."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

Advance = Callable[[float], None]
"""Called with the share of a task, from 0 to 1, that has just been done."""


def ignore_progress(share: float) -> None:
    """The `Advance` of a caller that is not watching."""


class Reporter:
    """Receives progress and notices. This base class is silent."""

    @contextmanager
    def task(self, name: str) -> Iterator[Advance]:
        yield ignore_progress

    def notice(self, message: str) -> None:
        pass
