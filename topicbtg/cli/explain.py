import json
import os
import shutil
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TextIO

from typer import Option

import topicbtg
from topicbtg.cli import shared
from topicbtg.cli.explained_text import ExplainedText
from topicbtg.cli.loading import Loading
from topicbtg.cli.option_groups import with_option_groups
from topicbtg.cli.terminal import TerminalReporter
from topicbtg.data.files.atomic import replacing

if TYPE_CHECKING:
    from topicbtg.reports.explanation import ExplainedDocument, Explanation


@with_option_groups
def explain(
    loading: Loading,
    text: ExplainedText,
    html: Annotated[Path | None, Option(metavar="FILE", help="Write a page here, and print nothing.")] = None,
    forest: Annotated[
        Path | None, Option(metavar="FILE", help="Also write each shown line's forest, as a line of JSON.")
    ] = None,
    summary: Annotated[
        bool,
        Option("--summary", help="With --reference: count the kinds of error in the whole file instead."),
    ] = False,
    as_json: Annotated[bool, Option("--json", help="The same as JSON, with every line's diagnosis.")] = False,
    alternatives: Annotated[int, Option(metavar="N", help="Runners-up to show for each phrase.")] = 3,
    threads: shared.Threads = None,
) -> None:
    """Show how a document is translated: topics, trees, features, runners-up, and what the topics changed.

    With --reference, also show whether each miss is a search error, a model error or a missing phrase.

    Example: topicbtg explain --model m report.zh --html report.html
    """
    from topicbtg.options import require_new_outputs, require_range
    from topicbtg.reports import explanation

    reporter = TerminalReporter()
    require_range("--alternatives", alternatives, 0, 100)
    require_new_outputs(
        {"--html": html, "--forest": forest}, {"an input": text.inputs, **loading.inputs}, loading.model
    )
    if (summary or as_json) and not text.references:
        raise topicbtg.InputError(
            "--summary and --json compare translations with references. Give a --reference."
        )
    if (summary or as_json) and (html or forest or text.lines or text.document):
        raise topicbtg.InputError(
            "--summary and --json print figures for the whole file. Leave out --html, --forest, --lines and --document."
        )
    translator = loading.load()
    if summary or as_json:
        _print_summary(translator, text.read(translator, loading.encoding), as_json, threads, reporter)
        return
    with ExitStack() as stack:
        page, forests = (stack.enter_context(replacing(path)) if path else None for path in (html, forest))
        document = text.choose(text.read(translator, loading.encoding), reporter)
        numbers = text.line_numbers(document.texts, reporter)
        _show(explanation.explain(translator, document, numbers, alternatives, threads), page)
        if forests:
            for found in explanation.forests_of(translator, document, numbers):
                forests.write(json.dumps(found, ensure_ascii=False, separators=(",", ":")) + "\n")


def _show(found: "Explanation", page: TextIO | None) -> None:
    from topicbtg.reports.explanation_page import explanation_page
    from topicbtg.reports.explanation_text import explanation_text

    if page:
        page.write(explanation_page(found))
    else:
        coloured = sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
        sys.stdout.write(explanation_text(found, shutil.get_terminal_size((100, 24)).columns, coloured))


def _print_summary(
    translator: "topicbtg.Translator",
    documents: list["ExplainedDocument"],
    as_json: bool,
    threads: int | None,
    reporter: TerminalReporter,
) -> None:
    from topicbtg.reports import diagnoses, explanation

    total = sum(len(document.lines) for document in documents)
    verdicts, lists, references, records, first = [], [], [], [], 0
    with reporter.task("Forcing the references") as advance:
        for document in documents:
            numbers = range(1, len(document.lines) + 1)
            for number, found, own in explanation.diagnoses_of(translator, document, numbers, threads):
                verdicts.append(found.verdict)
                lists.append(found._listed)
                references.append(own)
                if as_json:
                    records.append(diagnoses.line_record(first + number, found))
            first += len(numbers)
            advance(len(numbers) / (total or 1))
    if not verdicts:
        raise topicbtg.InputError("No line has both a text and a reference, so there is nothing to force.")
    if len(verdicts) < total:
        reporter.notice(f"Left out {total - len(verdicts):,} lines that lack a text or a reference.")
    summary = diagnoses.summarize(verdicts, lists, list(zip(*references, strict=True)))
    if as_json:
        print(json.dumps(summary | {"lines": records}, ensure_ascii=False))
    else:
        print("\n".join(diagnoses.summary_lines(summary)))
