"""Progress and notices on standard error: bars on a terminal, plain lines anywhere else."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from topicbtg.data.progress import Advance, Reporter, ignore_progress

if TYPE_CHECKING:
    from rich.progress import Progress


_SHOW_CURSOR = "\x1b[?25h"


def restore_cursor() -> None:
    """Shows the cursor again. A progress bar hides it, and cannot restore it if its thread is abandoned."""
    if sys.stderr.isatty() and "rich.progress" in sys.modules:
        print(_SHOW_CURSOR, end="", file=sys.stderr, flush=True)


class TerminalReporter(Reporter):
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._bars: Progress | None = None

    def notice(self, message: str) -> None:
        self._print(f"Note: {message}")

    @contextmanager
    def task(self, name: str) -> Iterator[Advance]:
        started = time.monotonic()
        if sys.stderr.isatty():
            with self._bar(name) as advance:
                yield advance
        else:
            yield ignore_progress
        self._print(f"{name}: {time.monotonic() - started:.1f} s")

    def _print(self, line: str) -> None:
        with self._lock:
            if self._bars:
                self._bars.console.print(line, markup=False, highlight=False)
            else:
                print(line, file=sys.stderr, flush=True)

    @contextmanager
    def _bar(self, name: str) -> Iterator[Advance]:
        """Tasks that run side by side share one display."""
        from rich.console import Console
        from rich.progress import Progress

        with self._lock:
            if self._bars is None:
                self._bars = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
                self._bars.start()
            bars = self._bars
            task = bars.add_task(name, total=1)
        try:
            yield lambda share: bars.advance(task, share)
        finally:
            with self._lock:
                bars.remove_task(task)
                if not bars.tasks:
                    bars.stop()
                    self._bars = None
