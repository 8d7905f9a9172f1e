"""What `explain` reads: a text in any format, its documents, and perhaps references and topic shares."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import topicbtg
from topicbtg.cli import shared
from topicbtg.data.files.documents import document_starts, ids_of_lines, require_equal_lengths, within_limit
from topicbtg.data.files.lines import name_of, read_lines
from topicbtg.data.formats import TEXT, format_of

if TYPE_CHECKING:
    from topicbtg.data.markup.segment import Segment
    from topicbtg.reports.explanation import ExplainedDocument

USUAL_LINES = 100


@dataclass(frozen=True)
class ExplainedText:
    file: Annotated[
        Path | None,
        Argument(metavar="[FILE]", help="A file that `translate` reads.  [default: standard input]"),
    ] = None
    format: shared.Format = None
    docs: shared.Docs = None
    topic_shares: shared.TopicShares = None
    references: shared.OptionalReferences = None
    document: Annotated[
        str | None, Option(metavar="ID", help="The document to explain.  [default: the first]")
    ] = None
    lines: Annotated[
        str | None,
        Option(
            metavar="LIST", help=f"Its lines to show, such as 3,10-20.  [default: the first {USUAL_LINES}]"
        ),
    ] = None

    @property
    def path(self) -> Path | None:
        """None for standard input."""
        return shared.input_path(self.file)

    @property
    def inputs(self) -> list[Path | None]:
        return [self.path or Path("/dev/stdin"), self.docs, self.topic_shares, *(self.references or [])]

    def read(self, translator: "topicbtg.Translator", encoding: str) -> list["ExplainedDocument"]:
        """Every document. Those of a structured file are named by their numbers, from 1."""
        from topicbtg.reports.explanation import ExplainedDocument
        from topicbtg.translation.given_files import document_names, read_topic_shares

        name, documents = name_of(self.path), self._documents(translator, encoding)
        counts = {name: sum(len(lines) for _, lines in documents)}
        references = {str(path): list(read_lines(path, encoding)) for path in self.references or []}
        require_equal_lengths(counts | {path: len(lines) for path, lines in references.items()})
        shares: Sequence[list[float] | None] = [None] * len(documents)
        if self.topic_shares:
            names, topics = document_names(self.docs, encoding), len(translator.topics([]))
            shares = read_topic_shares(self.topic_shares, len(documents), names, topics, encoding).tolist()
        explained, first = [], 0
        for (id_, lines), own in zip(documents, shares, strict=True):
            title = self.path.name if self.path else name
            title = f"{id_} in {title}" if self.docs or len(documents) > 1 else title
            by_line = [[each[at] for each in references.values()] for at in range(first, first + len(lines))]
            explained.append(ExplainedDocument(id_, title, lines, by_line if references else None, own))
            first += len(lines)
        return explained

    def choose(
        self, documents: list["ExplainedDocument"], reporter: "topicbtg.Reporter"
    ) -> "ExplainedDocument":
        if self.document is None and len(documents) > 1:
            reporter.notice(
                f"This is the first of {len(documents):,} documents. Choose another with --document."
            )
        chosen = next((each for each in documents if self.document in (None, each.id)), None)
        if chosen is None and self.document is not None:
            examples = ", ".join(repr(each.id) for each in documents[:3]) or "none"
            raise topicbtg.InputError(
                f"{self.docs or name_of(self.path)} has no document {self.document!r}. Its first ids are: {examples}."
            )
        if chosen is None or not any(map(str.strip, chosen.texts)):
            raise topicbtg.InputError(
                f"{chosen.name if chosen else name_of(self.path)!r} has no text to translate and explain."
            )
        return chosen

    def line_numbers(self, texts: list[str], reporter: "topicbtg.Reporter") -> list[int]:
        if self.lines is not None:
            return _listed_lines(self.lines, len(texts))
        numbers = [number for number, line in enumerate(texts, 1) if line.strip()]
        if len(numbers) > USUAL_LINES:
            reporter.notice(f"Showing the first {USUAL_LINES} lines. For all, give --lines 1-{len(texts)}.")
        return numbers[:USUAL_LINES]

    def _documents(
        self, translator: "topicbtg.Translator", encoding: str
    ) -> list[tuple[str, Sequence["str | Segment"]]]:
        name = name_of(self.path)
        if format_of(self.path, self.format) != TEXT:
            from topicbtg.data.formats.input_file import InputFile
            from topicbtg.translation.file_translation import documents_in

            if self.docs is not None:
                raise topicbtg.InputError(f"{name} has documents of its own. Leave out --docs.")
            found = documents_in(
                InputFile(self.path, self.format, encoding, *translator._system.folder.language_tags)
            )
            return [(str(number), lines) for number, lines in enumerate(filter(None, found), 1)]
        if self.docs is None:
            if self.document is not None:
                raise topicbtg.InputError("--document names an id in --docs. Give both, or leave it out.")
            return [("1", list(within_limit(read_lines(self.path, encoding), name)))]
        text = list(read_lines(self.path, encoding))
        ids = ids_of_lines(self.docs, {name: len(text)}, encoding)
        spans = pairwise([*document_starts(ids), len(ids)])
        return [(ids[start], list(within_limit(text[start:end], name))) for start, end in spans]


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
