from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from topicbtg.cli import shared


def tokenize(
    lang: Annotated[str, Option(metavar="CODE", help="The text's language, such as en.")],
    file: Annotated[
        Path | None, Argument(metavar="[FILE]", help="Raw text.  [default: standard input]")
    ] = None,
    encoding: shared.Encoding = "utf-8",
) -> None:
    """Print text as the models see it, for making your own --alignments or --lm.

    Example: topicbtg tokenize --lang en train.en > train.tok.en
    """
    from topicbtg.data.files.lines import read_lines
    from topicbtg.data.text.tokenizer import Tokenizer
    from topicbtg.models.lm.language_model import spell

    tokenizer = Tokenizer(lang)
    for line in read_lines(shared.input_path(file), encoding):
        print(" ".join(map(spell, tokenizer.fold(tokenizer.tokenize(line)))))
