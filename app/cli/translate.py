import re
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import topicbtg
from topicbtg.cli import shared
from topicbtg.cli.terminal import TerminalReporter
from topicbtg.data.atomic import replacing
from topicbtg.data.documents import read_documents
from topicbtg.data.windows import require_window
from topicbtg.decoder.defaults import DEFAULT_BEAM, DEFAULT_SPAN_LIMIT, DEFAULT_SYSTEM


def translate(
    model: shared.Model,
    file: Annotated[
        Path | None, Argument(metavar="[FILE]", help="Text to translate.  [default: standard input]")
    ] = None,
    docs: shared.Docs = None,
    window: shared.Window = None,
    output: Annotated[Path | None, Option(metavar="FILE", help="Write here, not to standard output.")] = None,
    system: shared.System = DEFAULT_SYSTEM,
    beam: shared.Beam = DEFAULT_BEAM,
    span_limit: shared.SpanLimit = DEFAULT_SPAN_LIMIT,
    unknown: Annotated[
        str | None,
        Option(metavar="HOW", help="copy, romanize or drop.  [default: romanize for full, else copy]"),
    ] = None,
    mbr: Annotated[
        bool, Option("--mbr", help="Choose by agreement among the likeliest translations.")
    ] = False,
    nbest: Annotated[
        int | None, Option(metavar="N", help="Distinct translations of each line to list.")
    ] = None,
    nbest_output: Annotated[
        Path | None, Option(metavar="FILE", help="Where to list them, in Moses's format.")
    ] = None,
    pretokenized: shared.Pretokenized = False,
    encoding: shared.Encoding = "utf-8",
    threads: shared.Threads = None,
) -> None:
    """Translate a text, one line out for each line in. Without --docs it is one document.

    Example: topicbtg translate --model m report.zh --output report.en
    """
    if (nbest is None) != (nbest_output is None):
        raise topicbtg.InputError("--nbest N and --nbest-output FILE go together. Give both or neither.")
    require_window(window, docs is not None)
    if file == Path("-"):
        file = None
    _require_distinct({"the input": file, "--docs": docs, "--output": output, "--nbest-output": nbest_output})
    translator = topicbtg.Translator.load(
        model,
        system=system,
        beam=beam,
        span_limit=span_limit,
        unknown=unknown,
        pretokenized=pretokenized,
        reporter=TerminalReporter(),
    )
    with ExitStack() as stack:
        best = stack.enter_context(replacing(output)) if output else sys.stdout
        lists = stack.enter_context(replacing(nbest_output)) if nbest_output else None
        lines = translator.stream(
            read_documents(file, docs, encoding),
            nbest=1 if nbest is None else nbest,
            features=lists is not None,
            window=window,
            mbr=mbr,
            threads=threads,
        )
        for number, candidates in enumerate(lines):
            best.write(candidates[0].text + "\n")
            if not output:
                best.flush()
            if lists:
                lists.writelines(_nbest_entry(number, candidate) for candidate in candidates)


def _nbest_entry(line: int, candidate: "topicbtg.Translation") -> str:
    # Moses writes a bar as this entity. One that was in the text already gets its ampersand escaped.
    text = re.sub("&(?=(?:amp;)*#124;)", "&amp;", candidate.text).replace("|", "&#124;")
    features = " ".join(f"{name}= {value:.6g}" for name, value in candidate.features.items())
    return f"{line} ||| {text} ||| {features} ||| {candidate.score:.6g}\n"


def _require_distinct(files: dict[str, Path | None]) -> None:
    """An output must not take the place of an input, or of the other output."""
    owners: dict[Path, str] = {}
    for role, path in files.items():
        if path is not None and (path.is_file() or not path.exists()):
            owner = owners.setdefault(path.resolve(), role)
            if owner != role and role.endswith("output"):
                raise topicbtg.InputError(f"{role} {path} would overwrite {owner}. Choose another file.")
