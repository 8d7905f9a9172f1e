"""Stand-ins for documents in text that has no boundaries."""

from collections.abc import Iterator

from topicbtg.data.errors import InputError

WIDEST_WINDOW = 10_000


def require_window(window: int | None, has_docs: bool, name: str = "--window") -> None:
    if window is not None and has_docs:
        raise InputError(
            "--window is for text without document boundaries. Give --docs or --window, not both."
        )
    if window is not None and not (hasattr(window, "__index__") and 1 <= window <= WIDEST_WINDOW):
        raise InputError(
            f"{name} is {window!r}; use a whole number of lines from 1 to {WIDEST_WINDOW}, such as 10."
        )


def windows(lines: int, reach: int) -> Iterator[tuple[range, range]]:
    """Short runs of lines, each with the window that gives its topics: `reach` more lines on either side.

    A run is half the reach long, so the work stays linear in the text however wide the window is.
    """
    step = (reach + 1) // 2
    for start in range(0, lines, step):
        yield (
            range(start, min(start + step, lines)),
            range(max(start - reach, 0), min(start + step + reach, lines)),
        )
