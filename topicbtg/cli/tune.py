from pathlib import Path
from typing import Annotated

from typer import Option

import topicbtg
from topicbtg.cli import shared
from topicbtg.cli.tables import format_table
from topicbtg.cli.terminal import TerminalReporter
from topicbtg.decoder.defaults import DEFAULT_BEAM, DEFAULT_SPAN_LIMIT, DEFAULT_SYSTEM


def tune(
    model: shared.Model,
    source: shared.Source = None,
    references: shared.OptionalReferences = None,
    corpus: shared.Corpus = None,
    format: shared.Format = None,
    docs: shared.Docs = None,
    window: shared.Window = None,
    system: shared.System = DEFAULT_SYSTEM,
    optimizer: Annotated[str, Option(metavar="NAME", help="mert or mira.")] = "mert",
    runs: Annotated[int, Option(metavar="N", help="Independent runs, whose weights are averaged.")] = 1,
    rounds: Annotated[int, Option(metavar="N", help="The most rounds of decoding in a run.")] = 10,
    nbest: Annotated[int, Option(metavar="N", help="Candidates for each line in each round.")] = 100,
    resume: Annotated[
        bool, Option("--resume", help="Start from the stored weights, not the default ones.")
    ] = False,
    plot: Annotated[Path | None, Option(metavar="FILE", help="Plot BLEU by round in this SVG file.")] = None,
    beam: shared.Beam = DEFAULT_BEAM,
    span_limit: shared.SpanLimit = DEFAULT_SPAN_LIMIT,
    pretokenized: shared.Pretokenized = False,
    encoding: shared.Encoding = "utf-8",
    cluster: shared.Cluster = None,
    threads: shared.Threads = None,
    seed: shared.Seed = 1,
) -> None:
    """Fit a system's weights to a tuning set, and store them in the model.

    Example: topicbtg tune --model m --source dev.zh --reference dev.en --docs dev.docs
    """
    tuned = topicbtg.tune(
        model,
        source=source,
        references=references or [],
        corpus=corpus or [],
        format=format,
        docs=docs,
        window=window,
        system=system,
        optimizer=optimizer,
        runs=runs,
        rounds=rounds,
        nbest=nbest,
        resume=resume,
        plot=plot,
        beam=beam,
        span_limit=span_limit,
        pretokenized=pretokenized,
        encoding=encoding,
        cluster=cluster,
        threads=threads,
        seed=seed,
        reporter=TerminalReporter(),
    )
    print(
        f"{system}: lower-cased BLEU on the tuning set went from {tuned.start_bleu:.2f} to {tuned.bleu:.2f}"
    )
    print(format_table([(name, f"{weight: .4f}") for name, weight in tuned.weights.items()]))
