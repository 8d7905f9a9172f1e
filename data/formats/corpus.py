"""The parallel text that train and tune are given: --corpus files, or a --source and its translations."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from topicbtg.data.documents import BLOCK_LINES, document_starts, starts_or_blocks
from topicbtg.data.errors import InputError
from topicbtg.data.formats.input_file import InputFile
from topicbtg.data.formats.parallel import Column, Text, in_step, read_corpus, read_text
from topicbtg.data.progress import Reporter


@dataclass(frozen=True)
class Row:
    source: str
    references: list[str]
    """None, one or several."""
    document: int


def read_rows(
    source: Path | None,
    translations: Sequence[Path],
    corpus: Sequence[Path],
    docs: Path | None,
    like: InputFile,
    reporter: Reporter,
) -> list[Row]:
    """`like` gives the files' format, encoding and languages."""
    if corpus and docs is not None:
        raise InputError("A --corpus holds its own documents. Leave out --docs.")
    rows: list[Row] = []
    for path in corpus:
        for text in read_corpus(replace(like, path=path)):
            rows += _rows(text, [text], None, like.encoding, len(rows), reporter)
    if source is not None:
        first, *others = in_step([read_text(replace(like, path=path)) for path in (source, *translations)])
        rows += _rows(first, others, docs, like.encoding, len(rows), reporter)
    return rows


def documents_of(texts: Sequence[Text]) -> list[int] | None:
    """Where documents start, by the first of these texts that has any."""
    named = (text.documents for text in texts if any(name is not None for name in text.documents))
    ids = next(named, None)
    return None if ids is None else document_starts(name or "" for name in ids)


def numbered(starts: Sequence[int], count: int) -> list[int]:
    """For each line, the line that starts its document."""
    ends = [*starts[1:], count]
    return [start for start, end in zip(starts, ends, strict=False) for _ in range(start, end)]


def present(columns: Sequence[Column]) -> list[list[str]]:
    """The versions that each segment has."""
    return [[text for text in versions if text is not None] for versions in zip(*columns, strict=True)]


def padded(references: Sequence[Sequence[str]]) -> list[list[str]]:
    """Columns again. A segment with fewer references than others repeats one, which changes no n-gram match."""
    most = max(map(len, references))
    return [[versions[number % len(versions)] for versions in references] for number in range(most)]


def _rows(
    source: Text,
    translations: Sequence[Text],
    docs: Path | None,
    encoding: str,
    first: int,
    reporter: Reporter,
) -> list[Row]:
    count = len(source.units)
    starts = documents_of([source, *translations])
    if docs is not None:
        starts = starts_or_blocks(docs, {source.name: count}, encoding, reporter)
    elif starts is None:
        reporter.notice(f"{source.name} names no documents, so every {BLOCK_LINES} segments count as one.")
        starts = list(range(0, count, BLOCK_LINES))
    references = present([column for text in translations for column in text.columns("reference").values()])
    lines = zip(source.columns("source")[""], references, numbered(starts, count), strict=True)
    return [Row(text or "", versions, first + start) for text, versions, start in lines]
