from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from topicbtg.cli import shared
from topicbtg.cli.terminal import TerminalReporter


def rerank(
    weights: Annotated[Path, Option(metavar="FILE", help="Weights by name, such as `tune --output` writes.")],
    file: Annotated[
        Path | None,
        Argument(metavar="[FILE]", help="N-best lists in Moses's format.  [default: standard input]"),
    ] = None,
    encoding: shared.Encoding = "utf-8",
) -> None:
    """Print each line's best candidate in n-best lists, under the given weights.

    Example: topicbtg rerank test.nbest --weights weights.txt
    """
    from topicbtg.scoring import reranking

    for text in reranking.rerank(shared.input_path(file), weights, encoding, TerminalReporter()):
        print(text)
