"""The options with which `translate`, `explain` and `serve` load a model."""

from pathlib import Path
from typing import Annotated

from typer import Option

import topicbtg
from topicbtg.cli import shared
from topicbtg.cli.terminal import TerminalReporter
from topicbtg.data.records import record
from topicbtg.decoder.defaults import DEFAULT_BEAM, DEFAULT_SPAN_LIMIT, DEFAULT_SYSTEM

Corrections = Annotated[
    Path | None,
    Option(metavar="FILE", help="The file of corrections.  [default: the one in the model folder]"),
]


@record
class Loading:
    """Each field is the parameter of `Translator.load` with the same name."""

    model: shared.Model
    system: shared.System = DEFAULT_SYSTEM
    beam: shared.Beam = DEFAULT_BEAM
    span_limit: shared.SpanLimit = DEFAULT_SPAN_LIMIT
    all_bracketings: shared.AllBracketings = False
    stop_words: shared.StopWords = None
    unknown: Annotated[
        str | None,
        Option(metavar="HOW", help="copy, romanize or drop.  [default: romanize for full, else copy]"),
    ] = None
    glossary: Annotated[
        list[Path] | None, Option(metavar="FILE", help="Terms and their translations: CSV, TSV or TBX.")
    ] = None
    memory: Annotated[
        list[Path] | None, Option(metavar="FILE", help="Finished translations to reuse, such as a TMX file.")
    ] = None
    corrections: Corrections = None
    recall: Annotated[
        bool,
        Option("--recall/--no-recall", help="Whether to use corrections, and matches in the training text."),
    ] = True
    pretokenized: shared.Pretokenized = False
    encoding: shared.Encoding = "utf-8"

    def load(self) -> "topicbtg.Translator":
        given = {name: value for name, value in vars(self).items() if value is not None}
        return topicbtg.Translator.load(**given, reporter=TerminalReporter())

    @property
    def inputs(self) -> dict[str, list[Path]]:
        """The files that no output may overwrite, by how a message names them."""
        corrections = [self.corrections] if self.corrections else []
        return {
            "a --glossary": self.glossary or [],
            "a --memory": self.memory or [],
            "--corrections": corrections,
            "--stop-words": [self.stop_words] if self.stop_words else [],
        }
