"""`topicbtg export`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from topicbtg.cli import shared
from topicbtg.cli.terminal import TerminalReporter


def export(
    model: shared.Model,
    output: Annotated[Path, Option(metavar="DIR", help="The folder to write to.")],
) -> None:
    """Write a model for Moses: its phrase table, ARPA language model, text and word links, and a moses.ini.

    Example: topicbtg export --model m --output m-moses
    """
    from topicbtg.inspection.moses_export import export_model

    export_model(model, output, TerminalReporter())
