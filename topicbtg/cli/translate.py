import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import topicbtg
from topicbtg.cli import shared
from topicbtg.cli.records import json_record, nbest_entry
from topicbtg.cli.terminal import TerminalReporter
from topicbtg.cluster.workers import LOCAL, require_cluster
from topicbtg.data.files.atomic import replacing
from topicbtg.data.files.documents import read_documents
from topicbtg.data.files.lines import name_of
from topicbtg.data.formats import TEXT, format_of
from topicbtg.data.text.windows import require_window
from topicbtg.decoder.defaults import DEFAULT_BEAM, DEFAULT_SPAN_LIMIT, DEFAULT_SYSTEM
from topicbtg.options import require_new_outputs, thread_count

if TYPE_CHECKING:
    from topicbtg.data.markup.segment import Segment


def translate(
    model: shared.Model,
    file: Annotated[
        Path | None,
        Argument(metavar="[FILE]", help="A file or folder to translate.  [default: standard input]"),
    ] = None,
    format: shared.Format = None,
    docs: shared.Docs = None,
    window: shared.Window = None,
    output: Annotated[Path | None, Option(metavar="FILE", help="Write here, not to standard output.")] = None,
    system: shared.System = DEFAULT_SYSTEM,
    beam: shared.Beam = DEFAULT_BEAM,
    span_limit: shared.SpanLimit = DEFAULT_SPAN_LIMIT,
    unknown: shared.Unknown = None,
    mbr: Annotated[
        bool, Option("--mbr", help="Choose by agreement among the likeliest translations.")
    ] = False,
    nbest: Annotated[
        int | None, Option(metavar="N", help="Distinct translations of each line to list.")
    ] = None,
    nbest_output: Annotated[
        Path | None, Option(metavar="FILE", help="Where to list them, in Moses's format.")
    ] = None,
    glossary: shared.Glossary = None,
    memory: shared.Memory = None,
    alignments_output: Annotated[
        Path | None, Option(metavar="FILE", help="Where to write each line's word links, such as `0-0 1-2`.")
    ] = None,
    output_format: Annotated[
        str, Option(metavar="NAME", help="text, or jsonl to add scores, links, unknown words and topics.")
    ] = "text",
    pretokenized: shared.Pretokenized = False,
    encoding: shared.Encoding = "utf-8",
    cluster: shared.Cluster = None,
    threads: shared.Threads = None,
) -> None:
    """Translate a text, one line out for each line in. Without --docs it is one document.

    A file in another format, such as PO, XLIFF or HTML, comes back in that format, and a folder as a folder.

    Example: topicbtg translate --model m report.zh --output report.en
    """
    if (nbest is None) != (nbest_output is None):
        raise topicbtg.InputError("--nbest N and --nbest-output FILE go together. Give both or neither.")
    require_window(window, docs is not None)
    require_cluster(cluster)
    if threads is not None and cluster not in (None, LOCAL):
        raise topicbtg.InputError("The workers at --cluster have threads of their own. Leave out --threads.")
    if file == Path("-"):
        file = None
    is_folder = file is not None and file.is_dir()
    is_plain = format_of(file, format) == TEXT and not is_folder
    if docs is not None and not is_plain:
        raise topicbtg.InputError(f"{name_of(file)} has documents of its own. Leave out --docs.")
    if output_format not in ("text", "jsonl"):
        raise topicbtg.InputError(f"--output-format is {output_format!r}; use text or jsonl.")
    as_json = output_format == "jsonl"
    with_details = as_json or alignments_output is not None
    if with_details and not is_plain:
        raise topicbtg.InputError(
            f"{name_of(file)} is not a plain text file, which --output-format jsonl and --alignments-output "
            "need. Leave them out, or give one segment a line."
        )
    if is_folder and output is None:
        raise topicbtg.InputError(f"{file} is a folder. Name a folder for its translation with --output.")
    require_new_outputs(
        {"--output": output, "--alignments-output": alignments_output, "--nbest-output": nbest_output},
        {
            "the input": [file or "/dev/stdin"],
            "--docs": [docs],
            "a --glossary": glossary or [],
            "a --memory": memory or [],
        },
    )
    from topicbtg.model_folder import ModelFolder

    translator = topicbtg.Translator.load(
        model,
        system=system,
        beam=beam,
        span_limit=span_limit,
        unknown=unknown,
        pretokenized=pretokenized,
        glossary=glossary or [],
        memory=memory or [],
        encoding=encoding,
        reporter=TerminalReporter(),
    )
    folder = ModelFolder.open(model)
    with ExitStack() as stack:
        stream = stack.enter_context(replacing(output)) if output and not is_folder else sys.stdout
        lists = stack.enter_context(replacing(nbest_output)) if nbest_output else None
        links = stack.enter_context(replacing(alignments_output)) if alignments_output else None
        numbers, workers = count(), None
        if cluster is not None:
            from topicbtg.cluster.checks import model_workers

            # One connection serves every call of `best`, of which a file can make several.
            workers = stack.enter_context(model_workers(cluster, thread_count(threads), folder))

        def best(documents: Iterable[Sequence["str | Segment"]]) -> Iterator["topicbtg.Translation"]:
            for candidates in translator.stream(
                documents,
                nbest=1 if nbest is None else nbest,
                features=lists is not None or as_json,
                details=with_details,
                window=window,
                mbr=mbr,
                cluster=workers,
                threads=threads,
            ):
                number = next(numbers)
                if lists:
                    lists.writelines(nbest_entry(number, candidate) for candidate in candidates)
                yield candidates[0]

        if is_plain:
            for translation in best(read_documents(file, docs, encoding)):
                stream.write((json_record(translation) if as_json else translation.text) + "\n")
                if links and translation.details:
                    links.write(" ".join(f"{i}-{j}" for i, j in translation.details.links) + "\n")
                if not output:
                    stream.flush()
            return

        from topicbtg.data.formats.input_file import InputFile
        from topicbtg.translation.file_translation import translate_file, translate_tree

        given = InputFile(file, format, encoding, folder.source_language, folder.target_language)
        if file and output and is_folder:
            # Small files keep a cluster busy only side by side, but n-best lists must come in order.
            at_once = 2 * workers.slots if workers and not lists else 1
            translate_tree(given, file, output, best, at_once, TerminalReporter())
        else:
            stream.write(translate_file(given, best))
