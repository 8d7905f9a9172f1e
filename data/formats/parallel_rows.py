"""The parallel text that train and tune are given: --corpus files, or a --source and its translations."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, pairwise, repeat
from pathlib import Path
from typing import NamedTuple

from topicbtg.data.errors import InputError
from topicbtg.data.files.documents import BLOCK_LINES, document_starts, starts_or_blocks
from topicbtg.data.files.spool import Spool
from topicbtg.data.formats.input_file import InputFile
from topicbtg.data.formats.parallel import Column, Text, in_step, read_corpus, read_text
from topicbtg.data.formats.units import parts_of
from topicbtg.data.progress import Reporter


class Row(NamedTuple):
    source: str
    references: list[str]
    """None, one or several."""
    document: int
    parts: Sequence[tuple[str, str]] = ()
    """What training learns in place of the source and its first reference."""
    context: str = ""


def read_rows(
    source: Path | None,
    translations: Sequence[Path],
    corpus: Sequence[Path],
    docs: Path | None,
    like: InputFile,
    reporter: Reporter,
) -> Spool[Row]:
    """Reads all the given files into rows. `like` gives their format, encoding and languages."""
    if corpus and docs is not None:
        raise InputError("A --corpus holds its own documents. Leave out --docs.")
    rows = Spool[Row]("The parallel text")
    for path in corpus:
        for text in read_corpus(replace(like, path=path)):
            rows.extend(_rows(text, [text], None, like, len(rows), reporter))
    if source is not None:
        first, *others = in_step([read_text(replace(like, path=path)) for path in (source, *translations)])
        rows.extend(_rows(first, others, docs, like, len(rows), reporter))
    return rows


def documents_of(texts: Sequence[Text]) -> list[int] | None:
    """Where documents start, by the first of these texts that has any."""
    named = (text.documents for text in texts if any(name is not None for name in text.documents))
    ids = next(named, None)
    return None if ids is None else document_starts(name or "" for name in ids)


def numbered(starts: Sequence[int], count: int) -> Iterator[int]:
    """For each line, the line that starts its document."""
    return chain.from_iterable(repeat(start, end - start) for start, end in pairwise([*starts, count]))


def present(columns: Sequence[Column]) -> list[list[str]]:
    """Turns columns into rows, leaving out the translations that a segment lacks."""
    return [[text for text in versions if text is not None] for versions in zip(*columns, strict=True)]


def padded(references: Sequence[Sequence[str]]) -> list[list[str]]:
    """Turns rows into columns. A segment with fewer references repeats one, which changes no n-gram match."""
    most = max(map(len, references))
    return [[versions[number % len(versions)] for versions in references] for number in range(most)]


def _rows(
    source: Text,
    translations: Sequence[Text],
    docs: Path | None,
    like: InputFile,
    first: int,
    reporter: Reporter,
) -> Iterator[Row]:
    count = len(source.units)
    starts = documents_of([source, *translations])
    if docs is not None:
        starts = starts_or_blocks(docs, {source.name: count}, like.encoding, reporter)
    elif starts is None:
        reporter.notice(f"{source.name} names no documents, so every {BLOCK_LINES} segments count as one.")
        starts = list(range(0, count, BLOCK_LINES))
    versions = source.versions("source"), *(text.versions("reference") for text in translations)
    # Being strict runs each of them to its end, where it refuses a text that had no such version.
    for start, unit, sources, *references in zip(
        numbered(starts, count), source.units, *versions, strict=True
    ):
        texts = [text for each in references for text in each.values()]
        parts = parts_of(unit, texts[0], like.target_language) if texts else ()
        yield Row(sources.get("", ""), texts, first + start, parts, unit.context)
