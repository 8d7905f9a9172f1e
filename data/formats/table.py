"""TSV and CSV, as programs write them and as spreadsheets save them."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from topicbtg.data.documents import document_starts
from topicbtg.data.formats.columns import HYPOTHESIS, TARGET, Role, roles_of
from topicbtg.data.formats.input_file import InputFile, line_ending, split_mark
from topicbtg.data.formats.limits import LARGEST_FILE
from topicbtg.data.formats.passages import Engine, fill
from topicbtg.data.formats.tags import message_tokens, template
from topicbtg.data.formats.units import Unit, unnamed

Row = tuple[int, list[str]]
"""Its first line and its cells."""

_SEPARATORS = {"tsv": "\t,;", "csv": ",;\t|"}
_TITLE_ROWS = 10
_SAMPLE = 20_000
# A spreadsheet runs a cell that starts so, unless an apostrophe comes first.
_FORMULA = re.compile(r"""(?![-+]?[\d.,]*%?\Z)'*+["\s]*+[-+=@]""")
_ADD_A_HEADER = "Add a first row that names the columns source, target and, if there is one, document."


@dataclass(frozen=True)
class _Table:
    separator: str
    rows: list[Row]
    header: int | None
    """Its place among the rows."""
    roles: dict[Role, list[int]]

    @property
    def body(self) -> list[list[str]]:
        return [
            cells for _, cells in self.rows[0 if self.header is None else self.header + 1 :] if _width(cells)
        ]

    def column(self, role: Role, number: int = 0) -> list[str]:
        position = self.roles[role][number] if role in self.roles else None
        return ["" if position is None else "".join(cells[position : position + 1]) for cells in self.body]

    def documents(self) -> Sequence[str | None]:
        """A blank id repeats the one above."""
        current = ""
        ids = [current := cell.strip() or current for cell in self.column("document")]
        return ids if any(ids) else [None] * len(ids)


def read(file: InputFile) -> Iterator[Unit]:
    table = _parse(file, split_mark(file.text())[1])
    targets = [table.column("target", number) for number in range(len(table.roles.get("target", [])))]
    has_outputs = "output" in table.roles
    columns = table.column("source"), table.column("output"), table.documents(), *targets
    for source, output, document, *translations in zip(*columns, strict=True):
        references = {str(number or ""): text for number, text in enumerate(translations) if text.strip()}
        yield Unit(source, references, {"": output} if has_outputs else unnamed(output), document)


def translate(file: InputFile, engine: Engine) -> str:
    mark, text = split_mark(file.text())
    table = _parse(file, text)
    sources = zip(table.column("source"), table.documents(), strict=True)
    translations = fill([template(message_tokens(cell), document=name) for cell, name in sources], engine)
    rows, body = [cells for _, cells in table.rows], table.body
    role: Role = (
        "output" if "output" in table.roles or any(map(str.strip, table.column("target"))) else "target"
    )
    if role in table.roles:
        position = table.roles[role][0]
    elif table.header is not None:
        position = max(map(_width, [rows[table.header], *body]))
        _put(rows[table.header], position, HYPOTHESIS if role == "output" else TARGET)
    else:
        position = len(table.roles)
        if role == "output":
            rows.insert(0, [*table.roles, HYPOTHESIS])
    for cells, translation in zip(body, translations, strict=True):
        _put(cells, position, translation)
    return mark + _written(rows, table.separator, line_ending(text))


def _parse(file: InputFile, text: str) -> _Table:
    separator = max(_SEPARATORS[file.format], key=lambda each: _fitness(file, text[:_SAMPLE], each))
    try:
        rows = _tab_separated(text) if separator == "\t" else list(_quoted(text, separator))
    except _QuoteError as error:
        raise file.error(
            error.args[0],
            'a quotation mark is out of place. Put the cell in quotes and write "" for each inside it.',
        ) from None
    for _, cells in rows:
        cells[:] = (cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell for cell in cells)
    header, roles = _header(file, rows)
    if header is None:
        return _Table(separator, rows, None, _roles_by_position(file, rows))
    if "source" not in roles:
        line, cells = rows[header]
        raise file.error(line, f"none of the columns {_quote(cells)} holds the source. Name one source.")
    for line, cells in rows[header:]:
        if _width(cells) > len(rows[header][1]):
            raise file.error(
                line,
                f"there are {_width(cells)} cells under a header of {len(rows[header][1])}. "
                f"Put text that holds {separator!r} in quotes.",
            )
    return _Table(separator, rows, header, roles)


def _fitness(file: InputFile, sample: str, separator: str) -> tuple[int, bool]:
    """The right separator finds a header or, failing that, cuts nearly all rows alike."""
    rows = list(_quoted(sample, separator, strict=False))
    widths = Counter(len(cells) for _, cells in rows if _width(cells))
    cuts_alike = any(width > 1 and count >= 0.7 * widths.total() for width, count in widths.items())
    if separator == _SEPARATORS[file.format][0] == "\t":
        cuts_alike = True  # Commas in a file of one column are text.
    return len(_header(file, rows)[1]), cuts_alike


def _header(file: InputFile, rows: Sequence[Row]) -> tuple[int | None, dict[Role, list[int]]]:
    filled = list(islice((number for number, (_, cells) in enumerate(rows) if _width(cells)), _TITLE_ROWS))
    found = [(number, roles_of(rows[number][1], file)) for number in filled]
    for number, roles in found:
        if "source" in roles and len(roles) > 1:
            return number, roles
    # One known name is weak evidence, so only a title may come before it.
    for number, roles in found:
        if "source" in roles or len(roles) > 1:
            return number, roles
        if sum(map(bool, rows[number][1])) > 1:
            break
    return None, {}


def _roles_by_position(file: InputFile, rows: Sequence[Row]) -> dict[Role, list[int]]:
    filled = [(line, cells) for line, cells in rows if _width(cells)]
    width = max((_width(cells) for _, cells in filled), default=1)
    if width > 2:
        runs = [len(document_starts("".join(cells[k : k + 1]) for _, cells in filled)) for k in range(3)]
        if width > 3 or runs[2] >= min(runs[:2]) or _width(filled[0][1]) < 3:
            line, cells = next(row for row in filled if _width(row[1]) == width)
            raise file.error(
                line, f"it is unclear which of these {width} cells is which: {_quote(cells)}. {_ADD_A_HEADER}"
            )
    order: tuple[Role, ...] = "source", "target", "document"
    return {role: [position] for position, role in enumerate(order[:width])}


class _QuoteError(Exception):
    """Holds the line."""


def _quoted(text: str, separator: str, strict: bool = True) -> Iterator[Row]:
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
        quoted = list(_quoted(text, "\t"))
        cells = [cell for _, row in bare for cell in row if cell]
        if len(quoted) != len(bare):
            # Marks that open on one row of a corpus and close on a later one are not quoting.
            is_quoted = len({len(row) for _, row in bare if _width(row)}) > 1 or all(
                "\t" not in x for x in lines
            )
        else:
            is_quoted = all(cell[0] == '"' or cell[-1] == '"' for cell in cells) or any(
                cell[0] == '"' and ('""' in cell or cell[-1] != '"') for cell in cells
            )
        if is_quoted:
            return quoted
    return bare


def _written(rows: list[list[str]], separator: str, ending: str) -> str:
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


def _width(cells: Sequence[str]) -> int:
    """Up to the last cell with text."""
    return next((count for count in range(len(cells), 0, -1) if cells[count - 1].strip()), 0)


def _put(cells: list[str], position: int, text: str) -> None:
    cells += [""] * (position + 1 - len(cells))
    cells[position] = text


def _quote(cells: Sequence[str]) -> str:
    return ", ".join(repr(cell[:20]) for cell in cells[:4])
