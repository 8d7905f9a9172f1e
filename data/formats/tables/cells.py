"""The cells of TSV and CSV text, as programs write them and as spreadsheets save them."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from topicbtg.data.files.limits import LARGEST_RECORD
from topicbtg.data.formats.input_file import InputFile

Row = tuple[int, list[str]]
"""The number of the row's first line, and its cells."""

# A spreadsheet runs a cell that starts so, unless an apostrophe comes first.
_FORMULA = re.compile(r"""(?![-+]?[\d.,]*%?\Z)'*+["\s]*+[-+=@]""")


def read_rows(file: InputFile, text: Iterable[str], separator: str) -> Iterator[Row]:
    """Parses a table. Here and below, `text` comes in pieces that end anywhere, and is read several times."""
    try:
        for line, cells in (
            _tab_separated(file, text) if separator == "\t" else quoted_rows(file, text, separator)
        ):
            yield (
                line,
                [cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell for cell in cells],
            )
    except _QuoteError as error:
        raise file.error(
            error.args[0],
            'a quotation mark is out of place. Put the cell in quotes and write "" for each inside it.',
        ) from None


class _QuoteError(Exception):
    """A quotation mark is out of place. The argument is the line's number."""


def quoted_rows(file: InputFile, text: Iterable[str], separator: str, strict: bool = True) -> Iterator[Row]:
    csv.field_size_limit(LARGEST_RECORD)
    ending = _ending(text)
    # To the csv module, a carriage return alone ends a line too.
    lines = (part for whole in _lines(file, text, ending) for part in io.StringIO(whole + ending, newline=""))
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    line = 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error:
        raise _QuoteError(line) from None


def _tab_separated(file: InputFile, text: Iterable[str]) -> Iterator[Row]:
    """Parses TSV, in which quotation marks are text unless the file is quoted as a spreadsheet does it."""

    def bare() -> Iterator[list[str]]:
        return (line.rstrip("\r").split("\t") for line in _lines(file, text, _ending(text)))

    def cells() -> Iterator[str]:
        return (cell for row in bare() for cell in row if cell)

    def is_quoted() -> bool:
        if sum(1 for _ in quoted_rows(file, text, "\t")) != sum(1 for _ in bare()):
            # Marks that open on one row of a corpus and close on a later one are not quoting.
            widths = {len(row) for row in bare() if width_of(row)}
            return len(widths) > 1 or all("\t" not in piece for piece in text)
        return all(cell[0] == '"' or cell[-1] == '"' for cell in cells()) or any(
            cell[0] == '"' and ('""' in cell or cell[-1] != '"') for cell in cells()
        )

    with suppress(_QuoteError):
        if any('"' in piece for piece in text) and is_quoted():
            return quoted_rows(file, text, "\t")
    return enumerate(bare(), start=1)


def _ending(text: Iterable[str]) -> str:
    return "\n" if any("\n" in piece for piece in text) else "\r"


def _lines(file: InputFile, text: Iterable[str], ending: str) -> Iterator[str]:
    number, unfinished = 1, list[str]()
    for piece in text:
        *lines, rest = piece.split(ending)
        if lines:
            lines[0], unfinished = "".join([*unfinished, lines[0]]), []
            number += len(lines)
            yield from lines
        unfinished.append(rest)
        file.require_record_size(number, sum(map(len, unfinished)))
    if last := "".join(unfinished):
        yield last


def written_rows(file: InputFile, rows: list[list[str]], separator: str, ending: str) -> str:
    rows = [[f"'{cell}" if _FORMULA.match(cell) else cell for cell in cells] for cells in rows]
    if separator == "\t":
        bare = "".join("\t".join(cells) + ending for cells in rows)
        if [cells or [""] for _, cells in _tab_separated(file, [bare])] == [cells or [""] for cells in rows]:
            return bare
    buffer = io.StringIO()
    # The csv module quotes only the line breaks that are in its own line ending.
    stray = separator == "\t" or any("\r" in cell for cells in rows for cell in cells)
    csv.writer(
        buffer,
        delimiter=separator,
        lineterminator=ending,
        quoting=csv.QUOTE_ALL if stray else csv.QUOTE_MINIMAL,
    ).writerows(rows)
    return buffer.getvalue()


def width_of(cells: Sequence[str]) -> int:
    """The number of cells up to the last one that has text."""
    return next((count for count in range(len(cells), 0, -1) if cells[count - 1].strip()), 0)
