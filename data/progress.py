"""How long jobs tell their caller what is happening. Nothing below the command line prints."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

Item = TypeVar("Item")
Advance = Callable[[float], None]
"""Called with the share of a task, from 0 to 1, that has just been done."""


def ignore_progress(share: float) -> None:
    """The `Advance` of a caller that is not watching."""


def share_of(advance: Advance, share: float) -> Advance:
    """The `Advance` of a step that is `share` of the task."""
    return lambda done: advance(done * share)


def tracked(items: Sequence[Item], advance: Advance, share: float = 1.0) -> Iterator[Item]:
    """Yields the items, which together make up `share` of the task."""
    for item in items:
        yield item
        advance(share / len(items))


class Reporter:
    """Receives progress and notices. This base class is silent."""

    @contextmanager
    def task(self, name: str) -> Iterator[Advance]:
        yield ignore_progress

    def notice(self, message: str) -> None:
        pass
