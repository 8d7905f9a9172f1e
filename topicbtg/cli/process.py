"""The command as a Unix process: standard streams that may be closed, and signals that end it."""

import os
import signal
import sys
from types import FrameType

_CLEANING_SECONDS = 10


class Termination:
    """Makes SIGTERM and SIGHUP unwind the stack as Ctrl-C does, so that unfinished files are deleted."""

    def __init__(self) -> None:
        self._received: int | None = None
        for number in (signal.SIGTERM, signal.SIGHUP):
            if signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
                signal.signal(number, self._interrupt)

    def _interrupt(self, number: int, frame: FrameType | None) -> None:
        # `timeout` and service managers send a second signal at once, which must not cut the cleaning short.
        if self._received is None:
            self._received = number
            signal.alarm(_CLEANING_SECONDS)  # ends the process if cleaning blocks, say on a full pipe
            raise KeyboardInterrupt

    def finish(self) -> None:
        """Ends the process by the signal that it received, if any, so that its parent learns the true cause."""
        if self._received is not None:
            signal.signal(self._received, signal.SIG_DFL)
            signal.raise_signal(self._received)


def prepare_standard_streams() -> None:
    """Makes standard output UTF-8, and puts a stand-in on each standard descriptor that is closed.

    Otherwise the next file to be opened would take that number. The stand-ins for input and output are opened in
    the wrong direction, so using one fails with EBADF, while a command that needs neither still works.
    """
    if sys.stdin is None:
        sys.stdin = os.fdopen(_stand_in(0, os.O_WRONLY), encoding="utf-8")
    if sys.stdout is None:
        sys.stdout = os.fdopen(_stand_in(1, os.O_RDONLY), "w", encoding="utf-8")
    if sys.stderr is None:
        sys.stderr = os.fdopen(_stand_in(2, os.O_WRONLY), "w", encoding="utf-8", errors="backslashreplace")
    sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]


def _stand_in(descriptor: int, direction: int) -> int:
    os.dup2(opened := os.open(os.devnull, direction), descriptor)
    if opened != descriptor:
        os.close(opened)
    os.set_inheritable(descriptor, True)
    return descriptor
