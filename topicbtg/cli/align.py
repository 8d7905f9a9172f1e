import sys
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import topicbtg
from topicbtg.cli import shared
from topicbtg.cli.terminal import TerminalReporter
from topicbtg.data.files.atomic import replacing


def align(
    files: Annotated[
        list[Path] | None,
        Argument(metavar="[FILE]...", help="Lines of `source ||| target`, read one after another."),
    ] = None,
    source: Annotated[
        Path | None, Option(metavar="FILE", help="Or source text, one sentence a line.")
    ] = None,
    target: Annotated[Path | None, Option(metavar="FILE", help="Its translation, line by line.")] = None,
    source_lang: Annotated[
        str | None,
        Option(metavar="CODE", help="Tokenise the source as this language.  [default: split at spaces]"),
    ] = None,
    target_lang: Annotated[str | None, Option(metavar="CODE", help="The same for the target.")] = None,
    pretokenized: shared.Pretokenized = False,
    gold: Annotated[
        Path | None, Option(metavar="FILE", help="Gold links for the first lines, to score against.")
    ] = None,
    output: Annotated[
        Path | None, Option(metavar="FILE", help="Write the links here.  [default: standard output]")
    ] = None,
    changes: Annotated[
        list[str] | None,
        Option("--set", metavar="NAME=VALUE", help="Change a setting, such as alignment.chains=4."),
    ] = None,
    encoding: shared.Encoding = "utf-8",
    memory_limit: shared.MemoryLimit = None,
    threads: shared.Threads = None,
    seed: shared.Seed = 1,
) -> None:
    """Link the words of a parallel text, one line out for each pair, such as `0-0 1-2 2-1`.

    Example: topicbtg align --source train.zh --target train.en --source-lang zh --target-lang en
    """
    from topicbtg.data.text.tokenizer import Tokenizer
    from topicbtg.models.alignment.error_rate import GoldLinks, Link
    from topicbtg.options import require_new_outputs, require_seed, thread_count
    from topicbtg.training import aligning
    from topicbtg.training.memory import memory_bytes

    reporter, settings = TerminalReporter(), aligning.alignment_settings(shared.assignments(changes))
    require_seed(seed)
    limit, threads = memory_bytes(memory_limit), thread_count(threads)
    require_new_outputs({"--output": output}, {"an input": [*(files or []), source, target, gold]})
    if (source_lang is None) != (target_lang is None):
        raise topicbtg.InputError(
            "Give --source-lang and --target-lang together, or neither for tokenised text."
        )
    if source_lang is None and not pretokenized:
        reporter.notice("Without --source-lang and --target-lang, the text is split at its spaces.")
    # A pretokenised text is split in the same way whatever its language.
    is_split = pretokenized or source_lang is None
    tokenizers = Tokenizer(source_lang or "en", is_split), Tokenizer(target_lang or "en", is_split)
    paths = [shared.input_path(path) for path in files or []]
    raw = aligning.read_pairs(paths, source, target, encoding)
    gold_links = GoldLinks.read(gold, aligning.token_counts(raw, tokenizers), encoding) if gold else None

    found: set[Link] = set()
    with (
        replacing(output) if output else nullcontext(sys.stdout) as file,
        aligning.aligned(
            raw, tokenizers, settings, memory_limit=limit, threads=threads, seed=seed, reporter=reporter
        ) as lines,
    ):
        for line, links in enumerate(lines):
            file.write(" ".join(f"{i}-{j}" for i, j in links) + "\n")
            if gold_links and line < gold_links.lines:
                found.update((line, i, j) for i, j in links)
    if gold_links:
        scores = gold_links.score(found)
        # Standard output may be taken by the links.
        print(
            f"Alignment error rate {scores.error_rate:.2%}, precision {scores.precision:.2%}, recall "
            f"{scores.recall:.2%}, on {gold_links.lines:,} pairs whose gold links count from "
            f"{gold_links.first_position}.",
            file=sys.stdout if output else sys.stderr,
        )
