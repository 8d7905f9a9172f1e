"""Where `translate` writes: the translation, and beside it the n-best lists and the word links."""

import json
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TextIO

from typer import Option

import topicbtg
from topicbtg.cli.records import json_record, nbest_entry
from topicbtg.cli.shared import assignments
from topicbtg.data.files.atomic import replacing
from topicbtg.decoder.defaults import MOST_CANDIDATES
from topicbtg.options import require_range

if TYPE_CHECKING:
    from topicbtg.translation.file_translation import Record, TranslatedFile


@dataclass(frozen=True)
class Outputs:
    output: Annotated[Path | None, Option(metavar="FILE", help="Write here, not to standard output.")] = None
    output_format: Annotated[
        str, Option(metavar="NAME", help="text, or jsonl to add scores, links, unknown words and topics.")
    ] = "text"
    nbest: Annotated[int | None, Option(metavar="N", help="Distinct translations of each line to list.")] = (
        None
    )
    nbest_output: Annotated[
        Path | None, Option(metavar="FILE", help="Where to list them, in Moses's format.")
    ] = None
    alignments_output: Annotated[
        Path | None, Option(metavar="FILE", help="Where to write each line's word links, such as `0-0 1-2`.")
    ] = None
    rename: Annotated[
        list[str] | None,
        Option(
            metavar="OLD=NEW", help="In a folder: change this ending of translated files, as in .pot=.po."
        ),
    ] = None

    def __post_init__(self) -> None:
        for old, new in self.renames.items():
            if (
                not old
                or not new
                or ".." in new
                or new.startswith("/") != old.startswith("/")
                or new.endswith("/")
            ):
                raise topicbtg.InputError(
                    f"--rename {old}={new} is not two endings of file names. Write it as in .pot=.po."
                )
        if (self.nbest is None) != (self.nbest_output is None):
            raise topicbtg.InputError("--nbest N and --nbest-output FILE go together. Give both or neither.")
        if self.nbest is not None:
            require_range("--nbest", self.nbest, 1, MOST_CANDIDATES)
        if self.output_format not in ("text", "jsonl"):
            raise topicbtg.InputError(f"--output-format is {self.output_format!r}; use text or jsonl.")

    @property
    def paths(self) -> dict[str, Path | None]:
        return {
            "--output": self.output,
            "--alignments-output": self.alignments_output,
            "--nbest-output": self.nbest_output,
        }

    @property
    def renames(self) -> dict[str, str]:
        return assignments(self.rename)

    @property
    def as_json(self) -> bool:
        return self.output_format == "jsonl"

    @property
    def needs_details(self) -> bool:
        return self.as_json or self.alignments_output is not None

    @property
    def needs_features(self) -> bool:
        return self.as_json or self.nbest is not None

    @contextmanager
    def opened(self, input_is_folder: bool) -> Iterator["OpenOutputs"]:
        """The files appear when the block ends without an error."""
        with ExitStack() as stack:
            output_is_folder = input_is_folder and not self.as_json
            paths = None if output_is_folder else self.output, self.nbest_output, self.alignments_output
            text, lists, links = (stack.enter_context(replacing(path)) if path else None for path in paths)
            yield OpenOutputs(text or sys.stdout, lists, links, self.as_json)


@dataclass
class OpenOutputs:
    text: TextIO
    _lists: TextIO | None
    _links: TextIO | None
    _as_json: bool
    _lines_listed: int = 0

    def list_candidates(self, candidates: Sequence["topicbtg.Translation"]) -> None:
        if self._lists:
            self._lists.writelines(nbest_entry(self._lines_listed, each) for each in candidates)
            self._lines_listed += 1

    def write_line(self, translation: "topicbtg.Translation") -> None:
        self.text.write((json_record(translation) if self._as_json else translation.text) + "\n")
        if self._links and translation.details:
            self._links.write(" ".join(f"{i}-{j}" for i, j in translation.details.links) + "\n")
        if self.text is sys.stdout:
            self.text.flush()  # a program may be waiting for this line

    def flush(self) -> None:
        """Sends on what is written so far, since any output may be a named pipe."""
        for file in filter(None, (self._lists, self._links, self.text)):
            file.flush()

    def write_file(self, translated: "TranslatedFile", path: Path | None = None) -> None:
        """Writes a structured file, or a record for each of its segments. `path` is its place in a folder."""
        if self._as_json:
            self.text.writelines(_segment_record(record, path) + "\n" for record in translated.records)
        elif isinstance(translated.content, bytes) and self.text.isatty():
            raise topicbtg.InputError("The translation is a binary file. Name a file for it with --output.")
        else:
            translated.write(self.text)


def _segment_record(record: "Record", path: Path | None) -> str:
    fields: dict[str, object] = {"file": path.as_posix()} if path else {}
    fields |= {"source": record.source.text, "context": record.source.context}
    if record.translation:
        fields |= json.loads(json_record(record.translation))
    else:
        fields |= {"text": record.target.text, "from_memory": True}
    return json.dumps(fields, ensure_ascii=False)
