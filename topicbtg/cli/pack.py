"""`topicbtg pack`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from topicbtg.cli import shared
from topicbtg.cli.terminal import TerminalReporter
from topicbtg.decoder.defaults import DEFAULT_SYSTEM


def pack(
    model: shared.Model,
    output: Annotated[Path, Option(metavar="DIR", help="The new folder to write.")],
    system: shared.System = DEFAULT_SYSTEM,
    keep_memory: Annotated[
        bool, Option("--keep-memory", help="Keep the training text and the corrections, which are readable.")
    ] = False,
) -> None:
    """Write a small copy of a model, with one system and no running text, for a colleague or a server.

    A pack can translate, learn and be tuned. It still reveals the text's words and short phrases.

    Example: topicbtg pack --model m --output p
    """
    from topicbtg.inspection.packing import pack_model

    pack_model(model, output, system, keep_memory, TerminalReporter())
