"""The `topicbtg` command: its subcommands, and how it ends."""

import os
import signal
import sys
from typing import Annotated

import typer

from topicbtg.cli import demo, evaluate, info, tokenize, train, translate, tune
from topicbtg.data.errors import TopicBtgError

USER_ERROR = 2

app = typer.Typer(
    no_args_is_help=True, add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False
)
for command in (
    demo.demo,
    train.train,
    tune.tune,
    translate.translate,
    evaluate.evaluate,
    info.info,
    tokenize.tokenize,
):
    app.command()(command)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"topicbtg {version('topicbtg')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Phrase-based translation that reads the whole document."""


def main() -> None:
    # We run our own threads, and an idle BLAS pool costs CPU time from the moment numpy is imported.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Output piped into `head` ends the program quietly, as it does any other filter.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    try:
        app(prog_name="topicbtg")
    except TopicBtgError as error:
        _fail(str(error))
    except OSError as error:
        _fail(f"{error.filename or 'The output'} cannot be used: {error.strerror or error}.")
    except MemoryError:
        _fail(
            "There is not enough memory. Use less text or, when translating, a smaller --beam or --span-limit."
        )


def _fail(message: str) -> None:
    print(f"topicbtg: {message}", file=sys.stderr, flush=True)
    # A thread may be blocked on standard input, where an orderly exit would abort the interpreter.
    os._exit(USER_ERROR)
