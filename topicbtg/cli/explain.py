import os
import re
import shutil
import sys
from contextlib import nullcontext
from itertools import pairwise
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import topicbtg
from topicbtg.cli import shared
from topicbtg.cli.loading import Loading
from topicbtg.cli.option_groups import with_option_groups
from topicbtg.cli.terminal import TerminalReporter
from topicbtg.data.files.atomic import replacing
from topicbtg.data.files.documents import document_starts, ids_of_lines, within_limit
from topicbtg.data.files.lines import name_of, read_lines
from topicbtg.data.formats import TEXT, format_of

_USUAL_LINES = 100


@with_option_groups
def explain(
    loading: Loading,
    file: Annotated[
        Path | None,
        Argument(metavar="[FILE]", help="Plain text, one segment a line.  [default: standard input]"),
    ] = None,
    html: Annotated[Path | None, Option(metavar="FILE", help="Write a page here, and print nothing.")] = None,
    docs: shared.Docs = None,
    document: Annotated[
        str | None, Option(metavar="ID", help="The document of --docs to explain.  [default: the first]")
    ] = None,
    lines: Annotated[
        str | None,
        Option(
            metavar="LIST", help=f"Its lines to show, such as 3,10-20.  [default: the first {_USUAL_LINES}]"
        ),
    ] = None,
    alternatives: Annotated[int, Option(metavar="N", help="Runners-up to show for each phrase.")] = 3,
    threads: shared.Threads = None,
) -> None:
    """Show how a document is translated: topics, trees, features, runners-up, and what the topics changed.

    Example: topicbtg explain --model m report.zh --html report.html
    """
    from topicbtg.options import require_new_outputs, require_range
    from topicbtg.reports import explanation

    file, reporter = None if file == Path("-") else file, TerminalReporter()
    if format_of(file) != TEXT:
        raise topicbtg.InputError(f"{file} is not plain text, which explain needs. Give one segment a line.")
    require_range("--alternatives", alternatives, 0, 100)
    require_new_outputs(
        {"--html": html}, {"an input": [file or Path("/dev/stdin"), docs], **loading.inputs}, loading.model
    )
    translator = loading.load()
    with replacing(html) if html else nullcontext(sys.stdout) as output:
        name, text = _choose_document(file, docs, document, loading.encoding, reporter)
        numbers = _usual_lines(text, reporter) if lines is None else _listed_lines(lines, len(text))
        found = explanation.explain(translator, name, text, numbers, alternatives, threads)
        if html:
            from topicbtg.reports.explanation_page import explanation_page

            output.write(explanation_page(found))
        else:
            from topicbtg.reports.explanation_text import explanation_text

            coloured = output.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
            output.write(explanation_text(found, shutil.get_terminal_size((100, 24)).columns, coloured))


def _choose_document(
    file: Path | None, docs: Path | None, wanted: str | None, encoding: str, reporter: TerminalReporter
) -> tuple[str, list[str]]:
    """Its name and its lines."""
    if docs is None and wanted is not None:
        raise topicbtg.InputError("--document names an id in --docs. Give both, or leave it out.")
    read = read_lines(file, encoding)
    text = list(read if docs else within_limit(read, name_of(file)))
    name = file.name if file else name_of(file)
    if docs is not None:
        ids = ids_of_lines(docs, {name_of(file): len(text)}, encoding)
        if wanted is not None and wanted not in ids:
            examples = ", ".join(map(repr, list(dict.fromkeys(ids))[:3])) or "none"
            raise topicbtg.InputError(f"{docs} has no document {wanted!r}. Its first ids are: {examples}.")
        spans = list(pairwise([*document_starts(ids), len(ids)]))
        if wanted is None and len(spans) > 1:
            reporter.notice(f"This is the first of {len(spans):,} documents. Choose another with --document.")
        for start, end in spans:
            if wanted in (None, ids[start]):
                name, text = f"{ids[start]} in {name}", text[start:end]
                break
    if not any(map(str.strip, text)):
        raise topicbtg.InputError(f"{name!r} has no text, so there is nothing to explain.")
    return name, list(within_limit(text, name_of(file)))


def _usual_lines(text: list[str], reporter: TerminalReporter) -> list[int]:
    numbers = [number for number, line in enumerate(text, 1) if line.strip()]
    if len(numbers) > _USUAL_LINES:
        reporter.notice(f"Showing the first {_USUAL_LINES} lines. For all, give --lines 1-{len(text)}.")
    return numbers[:_USUAL_LINES]


def _listed_lines(listed: str, count: int) -> list[int]:
    numbers: set[int] = set()
    for item in listed.split(","):
        found = re.fullmatch(r"(\d{1,9})(?:-(\d{1,9}))?", item.replace(" ", ""))
        first, last = (int(found[1]), int(found[2] or found[1])) if found else (0, 0)
        if not 1 <= first <= last <= count:
            raise topicbtg.InputError(
                f"--lines has {item!r}; give numbers from 1 to {count}, or ranges of them, such as 1-{count}."
            )
        numbers.update(range(first, last + 1))
    return sorted(numbers)
