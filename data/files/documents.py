"""Document boundaries, given as one id per line, and the check that parallel files are in step."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import accumulate, groupby, islice
from pathlib import Path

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
    current = ""
    for line in read_lines(path, encoding):
        current = line.strip() or current
        yield current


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
    """The documents of files that must pair, given their line counts. Without ids, blocks stand in."""
    if docs is not None:
        starts = list(accumulate(_document_sizes(docs, encoding), initial=0))
        require_equal_lengths({**counts, str(docs): starts.pop()})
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
        require_equal_lengths(
            {str(each): sum(1 for _ in read_lines(each, encoding)) for each in (path, docs)}
        )
    read = 0
    runs = _document_sizes(docs, encoding)
    for size in runs:
        document = list(within_limit(islice(lines, size), name))
        if len(document) < size:
            require_equal_lengths({name: read + len(document), str(docs): read + size + sum(runs)})
        read += size
        yield document
    require_equal_lengths({name: read + sum(1 for _ in lines), str(docs): read})


def _document_sizes(docs: Path, encoding: str) -> Iterator[int]:
    return (sum(1 for _ in run) for _, run in groupby(read_document_ids(docs, encoding)))
