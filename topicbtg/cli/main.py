"""The `topicbtg` command: its subcommands, and how it ends."""

import errno
import gc
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from typing import Annotated

import typer

from topicbtg.cli.process import Termination, prepare_standard_streams
from topicbtg.cli.terminal import restore_cursor
from topicbtg.data.errors import ArgumentError, TopicBtgError

USER_ERROR = 2
INTERRUPTED = 130
BROKEN_PIPE = 141
"""What a shell reports for any filter whose output is piped into `head`."""

_COMMANDS = (
    *("demo", "train", "tune", "rerank", "translate", "learn", "explain", "serve"),
    *("evaluate", "experiment", "info", "pack", "export", "tokenize", "align"),
)
"""Each is a function in the module of the same name."""
_OBJECTS_BETWEEN_COLLECTIONS = 100_000
_OBJECTS_BETWEEN_COLLECTIONS_IN_TRANSLATE = 500_000
"""Enough for start-up and a file of usual size, which would each pay for a collection."""


def _application(commands: Sequence[str]) -> typer.Typer:
    app = typer.Typer(no_args_is_help=True, rich_markup_mode=None, pretty_exceptions_enable=False)
    app.callback()(_options)
    for name in commands:
        app.command()(getattr(import_module(f"topicbtg.cli.{name}"), name))
    return app


def __getattr__(name: str) -> typer.Typer:
    """`app` has every command. A run imports only its own, and so starts sooner."""
    if name != "app":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return _application(_COMMANDS)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"topicbtg {version('topicbtg')}")
        raise typer.Exit


def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Phrase-based translation that reads the whole document."""


def run(arguments: Sequence[str]) -> int:
    """Runs one command and returns its exit status."""
    try:
        return _dispatch(arguments)
    except BrokenPipeError:
        return BROKEN_PIPE
    except ArgumentError as error:
        return _fail(error.with_flag)
    except TopicBtgError as error:
        return _fail(str(error))
    except OSError as error:
        if error.errno == errno.EBADF and not error.filename:
            return _fail("Standard output is closed. Send it to a file, or to /dev/null.")
        return _fail(f"{error.filename or 'The output'} cannot be used: {error.strerror or error}.")
    except MemoryError:
        return _fail("There is not enough memory. Use less text or, when translating, a smaller --beam.")


def _dispatch(arguments: Sequence[str]) -> int:
    status = 0
    app = _application([name for name in arguments[:1] if name in _COMMANDS] or _COMMANDS)
    try:
        app(list(arguments), prog_name="topicbtg")
    except SystemExit as ending:
        # typer meets a closed pipe first, and exits with 1.
        status = BROKEN_PIPE if isinstance(ending.__context__, BrokenPipeError) else int(ending.code or 0)
    sys.stdout.flush()
    return status


def main() -> None:
    # We run our own threads, and an idle BLAS pool costs CPU time from the moment numpy is imported.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports and documents make many objects that last, and few cycles, so frequent collections find nothing.
    translates = sys.argv[1:2] == ["translate"]
    gc.set_threshold(
        _OBJECTS_BETWEEN_COLLECTIONS_IN_TRANSLATE if translates else _OBJECTS_BETWEEN_COLLECTIONS
    )
    prepare_standard_streams()
    termination = Termination()
    try:
        status = run(sys.argv[1:])
    except KeyboardInterrupt:
        status = INTERRUPTED
    if status:
        with suppress(OSError):
            sys.stdout.flush()
        with suppress(OSError):  # after SIGHUP the terminal is gone
            restore_cursor()
    termination.finish()
    if status:
        # An orderly exit would wait for the threads that are still at work, and abort the interpreter if one
        # is blocked on standard input.
        os._exit(status)
    gc.freeze()  # spares the interpreter a last search through every object


def _fail(message: str) -> int:
    with suppress(OSError):  # the status must still tell, when nobody reads standard error
        print(f"topicbtg: {message}", file=sys.stderr, flush=True)
    return USER_ERROR
