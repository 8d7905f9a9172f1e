from pathlib import Path
from typing import Annotated

from typer import Context, Option

from topicbtg.cli import shared
from topicbtg.cli.option_groups import was_given
from topicbtg.cli.terminal import TerminalReporter
from topicbtg.decoder.defaults import DEFAULT_BEAM, DEFAULT_SPAN_LIMIT


def experiment(
    context: Context,
    model: shared.Model,
    source: Annotated[Path | None, Option(metavar="FILE", help="The tuning set's source text.")] = None,
    references: shared.OptionalReferences = None,
    docs: shared.Docs = None,
    tests: Annotated[
        list[str] | None,
        Option(
            "--test", metavar="SET", help="NAME=SOURCE,REFERENCE[,REFERENCE...][,docs=FILE]. Repeat for more."
        ),
    ] = None,
    folder: Annotated[Path, Option("--dir", metavar="DIR", help="Where the results go.")] = Path(
        "topicbtg-experiment"
    ),
    tables: Annotated[
        list[str] | None,
        Option(
            "--table",
            metavar="NAME",
            help="Run only reordering, topic-count, embeddings, dimension, gap, both, control, full or "
            "full-control. Repeatable.",
        ),
    ] = None,
    systems: Annotated[
        list[str] | None,
        Option("--system", metavar="NAME", help="Run only this row, such as dt or full. Repeat for more."),
    ] = None,
    changes: Annotated[
        list[str] | None,
        Option(
            "--set",
            metavar="NAME=VALUE",
            help="Change a setting of the paper rows, such as topics.alpha=0.1.",
        ),
    ] = None,
    topic_counts: Annotated[
        list[int] | None,
        Option("--topic-count", metavar="N", help="A row of topic-count.  [default: 10, 30, 50]"),
    ] = None,
    dimensions: Annotated[
        list[int] | None,
        Option("--dimension", metavar="N", help="A row of dimension.  [default: 25, 50, 75, 100]"),
    ] = None,
    search: Annotated[
        bool,
        Option("--search", help="First choose alpha, beta, gamma and the L2 weight on the paper's grid."),
    ] = False,
    grid: Annotated[
        list[str] | None,
        Option(metavar="NAME=A,B", help="Search these values instead, such as tbrae.l2_weight=1e-5,1e-3."),
    ] = None,
    runs: Annotated[int, Option(metavar="N", help="Tuning runs for each row.")] = 3,
    optimizer: shared.Optimizer = "mert",
    rounds: shared.Rounds = 10,
    beam: shared.Beam = DEFAULT_BEAM,
    span_limit: shared.SpanLimit = DEFAULT_SPAN_LIMIT,
    all_bracketings: shared.AllBracketings = False,
    metrics: Annotated[
        list[str] | None,
        Option("--metric", metavar="NAME", help="Report chrf or ter beside BLEU. Repeat for both."),
    ] = None,
    resample: Annotated[
        str, Option(metavar="UNIT", help="What p resamples: documents or lines.")
    ] = "documents",
    report_only: Annotated[
        bool, Option("--report-only", help="Run nothing; report what is stored, under the stored options.")
    ] = False,
    device: shared.Device = "cpu",
    encoding: shared.Encoding = "utf-8",
    memory_limit: shared.MemoryLimit = None,
    cluster: shared.Cluster = None,
    threads: shared.Threads = None,
    seed: shared.Seed = 1,
) -> None:
    """Rerun the tables of both papers on your corpus. Rerun the same command to resume.

    Example: topicbtg experiment --model m --source dev.zh --reference dev.en --docs dev.docs
    --test test=test.zh,test.en,docs=test.docs --table reordering
    """
    from topicbtg.experiment.pipeline import run_experiment

    reporter = TerminalReporter()
    searched = {name: values.split(",") for name, values in shared.assignments(grid).items()}
    options = {
        "source": source and str(source),
        "references": [str(path) for path in references or []] or None,
        "docs": docs and str(docs),
        "tests": tests or None,
        "settings": shared.assignments(changes) or None,
        "topic_counts": topic_counts or None,
        "dimensions": dimensions or None,
        "grid": searched if search or searched else None,
        "metrics": metrics or None,
    }
    # A default must not hide the stored value of an option from --report-only.
    for name in (
        "runs",
        "optimizer",
        "rounds",
        "beam",
        "span_limit",
        "all_bracketings",
        "resample",
        "encoding",
        "seed",
    ):
        if was_given(context, name):
            options[name] = context.params[name]
    report = run_experiment(
        model,
        folder,
        options,
        tables=tables or [],
        systems=systems or [],
        report_only=report_only,
        device=device,
        memory_limit=memory_limit,
        cluster=cluster,
        threads=threads,
        reporter=reporter,
    )
    print(report.text, end="")
    reporter.notice(f"The report is in {folder}, as report.txt, .html, .json, .tex and .csv.")
