"""Document boundaries, given as one id per line, and the check that parallel files are in step."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby, islice, takewhile
from pathlib import Path
from typing import NamedTuple

from topicbtg.data.errors import InputError
from topicbtg.data.files.limits import LARGEST_DOCUMENT
from topicbtg.data.files.lines import name_of, read_lines
from topicbtg.data.progress import Reporter

BLOCK_LINES = 50


def require_equal_lengths(counts: Mapping[str, int]) -> None:
    """Refuse files that should pair line by line and cannot. `counts` maps a file's name to its lines."""
    if len(set(counts.values())) > 1:
        sizes = ", ".join(
            f"{name} has {count} {'line' if count == 1 else 'lines'}" for name, count in counts.items()
        )
        raise InputError(
            f"These files must pair line by line, but {sizes}. "
            "Look for a missing or extra line; a blank line counts, even at the end."
        )


def read_document_ids(path: Path, encoding: str = "utf-8") -> Iterator[str]:
    """Yield one id for each line of `path`, without the space around it.

    A blank id repeats the one above. That is what a blank line between documents needs, and what a
    spreadsheet with the id on each document's first row means. Blanks above the first id yield "".
    """
    return _filled_down(read_lines(path, encoding))


def ids_of_lines(docs: Path, counts: Mapping[str, int], encoding: str) -> list[str]:
    """One document id for each line of some parallel files, whose line counts are given by name."""
    written = list(read_lines(docs, encoding))
    spare = sum(1 for _ in takewhile(lambda line: not line.strip(), reversed(written)))
    _require_an_id_a_line(counts, docs, len(written), spare)
    return list(_filled_down(written[: max(counts.values())]))


def document_starts(ids: Iterable[str]) -> list[int]:
    """The index of each document's first line. An id that comes back later starts a new document."""
    starts = []
    previous = None
    for index, current in enumerate(ids):
        if current != previous:
            starts.append(index)
            previous = current
    return starts


def count_documents(ids: Iterable[str]) -> int:
    return sum(1 for _ in groupby(ids))


def starts_or_blocks(
    docs: Path | None, counts: Mapping[str, int], encoding: str, reporter: Reporter
) -> list[int]:
    """The first line of each document in parallel files. Without ids, blocks of lines stand in for documents."""
    if docs is not None:
        starts, lines, spare = [], 0, 0
        for run in _runs(docs, encoding):
            starts.append(lines)
            lines, spare = lines + run.lines, run.spare
        _require_an_id_a_line(counts, docs, lines, spare)
        return starts
    require_equal_lengths(counts)
    reporter.notice(
        f"Without --docs, every {BLOCK_LINES} lines count as a document. "
        "The topic features can help only if neighbouring lines belong together."
    )
    return list(range(0, max(counts.values()), BLOCK_LINES))


def within_limit(document: Iterable[str], name: str) -> Iterator[str]:
    """The document's lines, refused as soon as they are too many to hold."""
    size = 0
    for line in document:
        size += len(line) + 1
        if size > LARGEST_DOCUMENT:
            raise InputError(
                f"{name} has a document of over {LARGEST_DOCUMENT:,} characters. "
                "Split the file, or mark its documents with --docs."
            )
        yield line


def read_documents(path: Path | None, docs: Path | None, encoding: str) -> Iterator[list[str]]:
    """Yield each document's lines, holding one document at a time. Without ids, the text is one document."""
    lines, name = read_lines(path, encoding), name_of(path)
    if docs is None:
        yield list(within_limit(lines, name))
        return
    if path is not None and path.is_file() and docs.is_file():
        # Files can be counted first. A pipe can be found out of step only when it gets there.
        starts_or_blocks(docs, {name: sum(1 for _ in read_lines(path, encoding))}, encoding, Reporter())
    read = 0
    runs = _runs(docs, encoding)
    for run in runs:
        document = list(within_limit(islice(lines, run.lines), name))
        if len(document) < run.lines - run.spare:
            ids = read + run.lines + sum(later.lines for later in runs)
            require_equal_lengths({name: read + len(document), str(docs): ids})
        read += len(document)
        yield document
    require_equal_lengths({name: read + sum(1 for _ in lines), str(docs): read})


def read_lines_with_ids(path: Path | None, docs: Path | None, encoding: str) -> Iterator[tuple[str, str]]:
    """Yield (document id, line) for each line as it arrives, reading neither file ahead. Without ids, each is ""."""
    lines, name = read_lines(path, encoding), name_of(path)
    if docs is None:
        yield from (("", line) for line in lines)
        return
    ids, current, read = read_lines(docs, encoding), "", 0
    for read, line in enumerate(lines, 1):
        if (written := next(ids, None)) is None:
            raise InputError(f"{name}, line {read}: {docs} has no id for it. Give one id for each line.")
        current = written.strip() or current
        yield current, line
    if docs.is_file() and any(map(str.strip, ids)):
        require_equal_lengths({name: read, str(docs): sum(1 for _ in read_lines(docs, encoding))})


class _Run(NamedTuple):
    """The lines of a file of ids that belong to one document."""

    lines: int
    spare: int = 0
    """Blank lines at the end of the file. They repeat the last id as far as the text goes, and no further."""


def _runs(docs: Path, encoding: str) -> Iterator[_Run]:
    current, lines, blanks = "", 0, 0
    for written in map(str.strip, read_lines(docs, encoding)):
        if lines and written not in ("", current):
            yield _Run(lines)
            lines = 0
        current, lines, blanks = written or current, lines + 1, 0 if written else blanks + 1
    if lines:
        yield _Run(lines, blanks)


def _filled_down(lines: Iterable[str]) -> Iterator[str]:
    current = ""
    for line in lines:
        current = line.strip() or current
        yield current


def _require_an_id_a_line(counts: Mapping[str, int], docs: Path, lines: int, spare: int) -> None:
    text_lines = max(counts.values())
    require_equal_lengths(
        {**counts, str(docs): text_lines if lines - spare <= text_lines <= lines else lines}
    )
