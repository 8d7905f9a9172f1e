from pathlib import Path
from typing import Annotated

from typer import Context, Option

import topicbtg
from topicbtg.cli import shared
from topicbtg.cli.option_groups import was_given
from topicbtg.cli.tables import format_table
from topicbtg.cli.terminal import TerminalReporter
from topicbtg.decoder.defaults import DEFAULT_BEAM, DEFAULT_SPAN_LIMIT, DEFAULT_SYSTEM
from topicbtg.reports.text import METRIC_TITLES, printable

_FOR_LISTS = {
    *("nbest_input", "references", "output", "metric", "tokenize", "optimizer", "runs", "resume"),
    *("encoding", "threads", "seed"),
}
"""The parameters that apply when nothing is decoded."""


def tune(
    context: Context,
    model: Annotated[Path | None, Option(metavar="DIR", help="The model folder.")] = None,
    source: shared.Source = None,
    references: shared.OptionalReferences = None,
    corpus: shared.Corpus = None,
    format: shared.Format = None,
    docs: shared.Docs = None,
    window: shared.Window = None,
    topic_shares: shared.TopicShares = None,
    system: shared.System = DEFAULT_SYSTEM,
    metric: Annotated[str, Option(metavar="NAME", help="bleu, chrf or ter.")] = "bleu",
    tokenize: Annotated[
        str | None, Option(metavar="NAME", help="sacreBLEU's tokeniser.  [default: by script]")
    ] = None,
    optimizer: shared.Optimizer = "mert",
    runs: Annotated[int, Option(metavar="N", help="Independent runs, whose weights are averaged.")] = 1,
    rounds: shared.Rounds = 10,
    nbest: Annotated[int, Option(metavar="N", help="Candidates for each line in each round.")] = 100,
    resume: Annotated[
        bool, Option("--resume", help="Start from the stored weights, not the default ones.")
    ] = False,
    plot: Annotated[
        Path | None, Option(metavar="FILE", help="Plot the score by round in this SVG file.")
    ] = None,
    nbest_input: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="Tune on these n-best lists, in Moses's format, with no model."),
    ] = None,
    output: Annotated[
        Path | None, Option(metavar="FILE", help="With --nbest-input: write the weights here.")
    ] = None,
    beam: shared.Beam = DEFAULT_BEAM,
    span_limit: shared.SpanLimit = DEFAULT_SPAN_LIMIT,
    all_bracketings: shared.AllBracketings = False,
    stop_words: shared.StopWords = None,
    pretokenized: shared.Pretokenized = False,
    encoding: shared.Encoding = "utf-8",
    cluster: shared.Cluster = None,
    threads: shared.Threads = None,
    seed: shared.Seed = 1,
) -> None:
    """Fit a system's weights to a tuning set, and store them in the model. Rerun the same command to resume.

    Example: topicbtg tune --model m --source dev.zh --reference dev.en --docs dev.docs
    """
    if nbest_input:
        from topicbtg.scoring.reranking import tune_on_lists

        _refuse_decoding_options(context)
        tuned = tune_on_lists(
            nbest_input,
            references or [],
            output,
            metric=metric,
            tokenize=tokenize,
            optimizer=optimizer,
            runs=runs,
            resume=resume,
            encoding=encoding,
            threads=threads,
            seed=seed,
            reporter=TerminalReporter(),
        )
    elif model is None:
        raise topicbtg.InputError("Give the --model to tune, or n-best lists as --nbest-input.")
    elif output is not None:
        raise topicbtg.InputError(
            "--output goes with --nbest-input. A model's weights are stored in its folder."
        )
    else:
        tuned = topicbtg.tune(
            model,
            source=source,
            references=references or [],
            corpus=corpus or [],
            format=format,
            docs=docs,
            window=window,
            topic_shares=topic_shares,
            system=system,
            metric=metric,
            tokenize=tokenize,
            optimizer=optimizer,
            runs=runs,
            rounds=rounds,
            nbest=nbest,
            resume=resume,
            plot=plot,
            beam=beam,
            span_limit=span_limit,
            all_bracketings=all_bracketings,
            stop_words=stop_words,
            pretokenized=pretokenized,
            encoding=encoding,
            cluster=cluster,
            threads=threads,
            seed=seed,
            reporter=TerminalReporter(),
        )
    print(
        f"{'n-best lists' if nbest_input else system}: lower-cased {METRIC_TITLES[tuned.metric]} on the tuning set "
        f"went from {tuned.start_score:.2f} to {tuned.score:.2f}"
    )
    print(format_table([(printable(name), f"{weight: .4f}") for name, weight in tuned.weights.items()]))


def _refuse_decoding_options(context: Context) -> None:
    for parameter in context.command.params:
        if parameter.name not in _FOR_LISTS and was_given(context, str(parameter.name)):
            raise topicbtg.InputError(
                f"{parameter.opts[0]} does not apply to --nbest-input, which decodes nothing. Leave it out."
            )
