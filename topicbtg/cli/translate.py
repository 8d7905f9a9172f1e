"""`topicbtg translate`."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import topicbtg
from topicbtg.cli import shared
from topicbtg.cli.loading import Loading
from topicbtg.cli.option_groups import with_option_groups
from topicbtg.cli.terminal import TerminalReporter
from topicbtg.cli.translation_outputs import OpenOutputs, Outputs
from topicbtg.cluster.workers import LOCAL, Workers, require_cluster
from topicbtg.data.files.documents import read_documents, read_lines_with_ids
from topicbtg.data.files.lines import name_of
from topicbtg.data.formats import TEXT, format_of
from topicbtg.data.records import record
from topicbtg.data.text.windows import require_window
from topicbtg.options import require_new_outputs, thread_count

if TYPE_CHECKING:
    from topicbtg.data.formats.input_file import InputFile
    from topicbtg.data.markup.segment import Segment
    from topicbtg.translation.folder_translation import Translate
    from topicbtg.translation.tally import Tally


@record
class Source:
    """What to translate, and where its documents begin."""

    file: Annotated[
        Path | None,
        Argument(metavar="[FILE]", help="A file or folder to translate.  [default: standard input]"),
    ] = None
    format: shared.Format = None
    docs: shared.Docs = None
    window: shared.Window = None
    topic_shares: shared.TopicShares = None
    include: Annotated[
        list[str] | None,
        Option(
            metavar="PATTERN", help="In a folder: JSON, YAML or Android files to translate. Repeat for more."
        ),
    ] = None
    line_by_line: Annotated[
        bool,
        Option("--line-by-line", help="Answer each line before reading the next, under the topics so far."),
    ] = False

    def __post_init__(self) -> None:
        require_window(self.window, self.docs is not None)
        if self.line_by_line and not self.is_plain:
            raise topicbtg.InputError(
                f"--line-by-line is for plain text, and {name_of(self.path)} is not. Leave it out."
            )
        if self.line_by_line and self.topic_shares:
            raise topicbtg.InputError(
                "--line-by-line infers the topics as it goes. Give it or --topic-shares, not both."
            )
        if self.topic_shares and (self.window is not None or not self.is_plain):
            raise topicbtg.InputError(
                "--topic-shares are for the documents of a plain text, without --window."
            )
        if not self.is_plain and self.docs is not None:
            raise topicbtg.InputError(f"{name_of(self.path)} has documents of its own. Leave out --docs.")

    @property
    def path(self) -> Path | None:
        """None for standard input."""
        return shared.input_path(self.file)

    @property
    def folder(self) -> Path | None:
        return self.path if self.path and self.path.is_dir() else None

    @property
    def is_plain(self) -> bool:
        return not self.folder and format_of(self.path, self.format) == TEXT

    @property
    def typing_hint(self) -> str | None:
        """What to tell someone who types the text, since the command would otherwise seem to hang."""
        if self.path is not None or not sys.stdin.isatty():
            return None
        if self.line_by_line:
            return "Type a line and press Enter. To end, press Ctrl-D on an empty line."
        hint = "Type or paste the text, then press Ctrl-D on an empty line to translate it."
        return hint + " For an answer after each line, use --line-by-line." * self.is_plain

    def plain_documents(
        self, encoding: str, translator: "topicbtg.Translator"
    ) -> Iterator[tuple[Iterable[list[str]], list[float] | None]]:
        """Runs of documents, each with the topic shares that the user gives it, if any."""
        documents = read_documents(self.path, self.docs, encoding)
        if self.topic_shares is None:
            yield documents, None
            return
        from topicbtg.translation.given_files import shares_by_document

        shares = shares_by_document(self.topic_shares, self.docs, len(translator.topics([])), encoding)
        yield from (([document], own) for document, own in zip(documents, shares, strict=False))

    def structured(self, encoding: str, translator: "topicbtg.Translator") -> "InputFile":
        from topicbtg.data.formats.input_file import InputFile

        return InputFile(self.path, self.format, encoding, *translator._system.folder.language_tags)


@with_option_groups
def translate(
    loading: Loading,
    source: Source,
    outputs: Outputs,
    mbr: Annotated[
        bool, Option("--mbr", help="Choose by agreement among the likeliest translations.")
    ] = False,
    cluster: shared.Cluster = None,
    threads: shared.Threads = None,
) -> None:
    """Translate a text, one line out for each line in. Without --docs it is one document.

    A file in another format, such as PO, XLIFF or HTML, comes back in that format, and a folder as a folder.

    Example: topicbtg translate --model m report.zh --output report.en
    """
    require_cluster(cluster)
    if threads is not None and cluster not in (None, LOCAL):
        raise topicbtg.InputError("The workers at --cluster have threads of their own. Leave out --threads.")
    if source.line_by_line and cluster is not None:
        raise topicbtg.InputError("--line-by-line has no work to share out. Leave out --cluster.")
    _require_fitting_outputs(loading, source, outputs)
    translator = loading.load()
    with outputs.opened(bool(source.folder)) as opened, _workers(cluster, threads, loading.model) as workers:
        if hint := source.typing_hint:
            TerminalReporter().notice(hint)
        if source.line_by_line:
            thread_count(threads)  # one line needs one thread, but a bad value is still refused
            _answer_each_line(translator, source, loading.encoding, outputs, opened, mbr)
            return

        def best(
            documents: Iterable[Sequence["str | Segment"]], topics: list[float] | None = None
        ) -> Iterator["topicbtg.Translation"]:
            for candidates in translator.stream(
                documents,
                nbest=outputs.nbest or 1,
                features=outputs.needs_features,
                details=outputs.needs_details,
                review=outputs.as_json or not source.is_plain,
                topics=topics,
                window=source.window,
                mbr=mbr,
                cluster=workers,
                threads=threads,
            ):
                opened.list_candidates(candidates)
                yield candidates[0]

        if source.is_plain:
            for documents, topics in source.plain_documents(loading.encoding, translator):
                for translation in best(documents, topics):
                    opened.write_line(translation)
            return

        from topicbtg.translation.file_translation import translated_file

        # Small files keep a cluster busy only side by side, but n-best lists must come in order.
        at_once = 2 * workers.slots if workers and not outputs.nbest else 1
        given, reporter = source.structured(loading.encoding, translator), TerminalReporter()
        translate_one = partial(translated_file, best=best, stored=translator._stored)
        if source.folder:
            tally = _translate_folder(source, given, outputs, opened, translate_one, at_once, reporter)
        else:
            translated = translate_one(given)
            opened.write_file(translated)
            tally = translated.tally
    reporter.notice(str(tally))


def _answer_each_line(
    translator: "topicbtg.Translator",
    source: Source,
    encoding: str,
    outputs: Outputs,
    opened: OpenOutputs,
    mbr: bool,
) -> None:
    from topicbtg.translation.line_by_line import translate_line_by_line
    from topicbtg.translation.request import Request

    request = Request(
        outputs.nbest or 1, outputs.needs_features, outputs.needs_details, mbr=mbr, review=outputs.as_json
    )
    lines = read_lines_with_ids(source.path, source.docs, encoding)
    for candidates in translate_line_by_line(lines, translator._current, request, source.window):
        opened.list_candidates(candidates)
        opened.write_line(candidates[0])
        opened.flush()


def _translate_folder(
    source: Source,
    like: "InputFile",
    outputs: Outputs,
    opened: OpenOutputs,
    translate_one: "Translate",
    at_once: int,
    reporter: TerminalReporter,
) -> "Tally":
    from topicbtg.translation.folder_translation import Folder
    from topicbtg.translation.tally import Tally

    assert source.folder
    folder = Folder.read(like, source.folder, source.include or ())
    if outputs.output and not outputs.as_json:
        return folder.write(outputs.output, outputs.renames, translate_one, at_once, reporter)
    tally = Tally()
    for path, translated in folder.translations(translate_one, at_once):
        opened.write_file(translated, path)
        tally.add(translated.tally)
    folder.report_untranslated("Left", reporter)
    return tally


def _require_fitting_outputs(loading: Loading, source: Source, outputs: Outputs) -> None:
    name = name_of(source.path)
    if outputs.alignments_output and not source.is_plain:
        raise topicbtg.InputError(
            f"{name} is not a plain text file, which --alignments-output needs. "
            "Use --output-format jsonl, which has each segment's links."
        )
    if (source.include or outputs.rename) and not source.folder:
        raise topicbtg.InputError(
            f"--include and --rename are for a folder, and {name} is none. Leave them out."
        )
    if source.folder and outputs.output is None and not outputs.as_json:
        raise topicbtg.InputError(f"{name} is a folder. Name a folder for its translation with --output.")
    text = source.path or Path("/dev/stdin")
    require_new_outputs(
        outputs.paths,
        {
            "the input": [text],
            "--docs": [source.docs],
            "--topic-shares": [source.topic_shares],
            **loading.inputs,
        },
        loading.model,
    )


def _workers(cluster: str | None, threads: int | None, model: Path) -> AbstractContextManager[Workers | None]:
    """One connection for the whole command, as a file can call on the translator several times."""
    if cluster is None:
        return nullcontext()
    from topicbtg.cluster.checks import model_workers
    from topicbtg.model_folder import ModelFolder

    return model_workers(cluster, thread_count(threads), ModelFolder.open(model))
