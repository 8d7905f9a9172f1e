"""The cells of TSV and CSV text, as programs write them and as spreadsheets save them."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from topicbtg.data.formats.input_file import InputFile
from topicbtg.data.formats.limits import LARGEST_FILE

Row = tuple[int, list[str]]
"""Its first line and its cells."""

# A spreadsheet runs a cell that starts so, unless an apostrophe comes first.
_FORMULA = re.compile(r"""(?![-+]?[\d.,]*%?\Z)'*+["\s]*+[-+=@]""")


def read_rows(file: InputFile, text: str, separator: str) -> list[Row]:
    try:
        rows = _tab_separated(text) if separator == "\t" else list(quoted_rows(text, separator))
    except _QuoteError as error:
        raise file.error(
            error.args[0],
            'a quotation mark is out of place. Put the cell in quotes and write "" for each inside it.',
        ) from None
    for _, cells in rows:
        cells[:] = (cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell for cell in cells)
    return rows


class _QuoteError(Exception):
    """Holds the line."""


def quoted_rows(text: str, separator: str, strict: bool = True) -> Iterator[Row]:
    csv.field_size_limit(LARGEST_FILE)
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=strict
    )
    line = 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error:
        raise _QuoteError(line) from None


def _tab_separated(text: str) -> list[Row]:
    """Corpora leave quotation marks as they are. Spreadsheets quote a cell that holds one, or a line break."""
    ending = "\n" if "\n" in text else "\r"
    lines = text.removesuffix(ending).split(ending) if text else []
    bare = [(number, line.rstrip("\r").split("\t")) for number, line in enumerate(lines, start=1)]
    if '"' not in text:
        return bare
    with suppress(_QuoteError):
        quoted = list(quoted_rows(text, "\t"))
        cells = [cell for _, row in bare for cell in row if cell]
        if len(quoted) != len(bare):
            # Marks that open on one row of a corpus and close on a later one are not quoting.
            is_quoted = len({len(row) for _, row in bare if width_of(row)}) > 1 or all(
                "\t" not in x for x in lines
            )
        else:
            is_quoted = all(cell[0] == '"' or cell[-1] == '"' for cell in cells) or any(
                cell[0] == '"' and ('""' in cell or cell[-1] != '"') for cell in cells
            )
        if is_quoted:
            return quoted
    return bare


def written_rows(rows: list[list[str]], separator: str, ending: str) -> str:
    rows = [[f"'{cell}" if _FORMULA.match(cell) else cell for cell in cells] for cells in rows]
    if separator == "\t":
        bare = "".join("\t".join(cells) + ending for cells in rows)
        if [cells or [""] for _, cells in _tab_separated(bare)] == [cells or [""] for cells in rows]:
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
    """Up to the last cell with text."""
    return next((count for count in range(len(cells), 0, -1) if cells[count - 1].strip()), 0)
