import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import topicbtg
from topicbtg.cli import shared
from topicbtg.cli.terminal import TerminalReporter


def evaluate(
    systems: Annotated[
        list[Path],
        Argument(metavar="BASELINE [SYSTEM]...", help="Translations; each is compared with the first."),
    ],
    references: shared.OptionalReferences = None,
    corpus: shared.Corpus = None,
    format: shared.Format = None,
    target_lang: Annotated[
        str | None, Option(metavar="CODE", help="The language to score, where a file holds several.")
    ] = None,
    docs: Annotated[
        Path | None, Option(metavar="FILE", help="Document ids, to resample whole documents.")
    ] = None,
    lowercase: Annotated[bool, Option("--lowercase", help="Ignore case.")] = False,
    as_json: Annotated[bool, Option("--json", help="Print JSON.")] = False,
    html: Annotated[
        Path | None, Option(metavar="FILE", help="Also write a page that compares the systems line by line.")
    ] = None,
    source: Annotated[
        Path | None, Option(metavar="FILE", help="The text that was translated, for the page to show.")
    ] = None,
    latex: Annotated[Path | None, Option(metavar="FILE", help="Also write the table in LaTeX.")] = None,
    csv: Annotated[Path | None, Option(metavar="FILE", help="Also write the table as CSV.")] = None,
    metric: Annotated[
        list[str] | None, Option(metavar="NAME", help="bleu, chrf or ter.  [default: all]")
    ] = None,
    tokenize: Annotated[
        str | None, Option(metavar="NAME", help="sacreBLEU's tokeniser.  [default: by script]")
    ] = None,
    samples: Annotated[int, Option(metavar="N", help="Bootstrap samples.")] = 1000,
    encoding: shared.Encoding = "utf-8",
    seed: shared.Seed = 1,
) -> None:
    """Score translations with BLEU, chrF and TER, and test whether they differ.

    Example: topicbtg evaluate --reference test.en --lowercase baseline.en topics.en
    """
    from topicbtg.reports.evaluation_tables import evaluation_text
    from topicbtg.tuning.metrics import METRICS

    evaluation = topicbtg.evaluate(
        systems,
        references or [],
        corpus=corpus or [],
        format=format,
        target_lang=target_lang,
        docs=docs,
        lowercase=lowercase,
        metrics=metric or METRICS,
        tokenize=tokenize,
        samples=samples,
        seed=seed,
        encoding=encoding,
        html=html,
        latex=latex,
        csv=csv,
        source=source,
    )
    for notice in evaluation.notices:
        TerminalReporter().notice(notice)
    print(json.dumps(evaluation.as_dict(), indent=1) if as_json else evaluation_text(evaluation))
