"""TSV and CSV tables: finding the separator, the header and each column's role."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from topicbtg.data.documents import document_starts
from topicbtg.data.formats.cells import Row, quoted_rows, read_rows, width_of, written_rows
from topicbtg.data.formats.columns import HYPOTHESIS, TARGET, Role, roles_of
from topicbtg.data.formats.input_file import InputFile, line_ending, split_mark
from topicbtg.data.formats.passages import Engine, fill
from topicbtg.data.formats.tags import message_tokens, template
from topicbtg.data.formats.units import Unit, unnamed

_SEPARATORS = {"tsv": "\t,;", "csv": ",;\t|"}
_TITLE_ROWS = 10
_SAMPLE = 20_000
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
            cells
            for _, cells in self.rows[0 if self.header is None else self.header + 1 :]
            if width_of(cells)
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
        position = max(map(width_of, [rows[table.header], *body]))
        _put(rows[table.header], position, HYPOTHESIS if role == "output" else TARGET)
    else:
        position = len(table.roles)
        if role == "output":
            rows.insert(0, [*table.roles, HYPOTHESIS])
    for cells, translation in zip(body, translations, strict=True):
        _put(cells, position, translation)
    return mark + written_rows(rows, table.separator, line_ending(text))


def _parse(file: InputFile, text: str) -> _Table:
    separator = max(_SEPARATORS[file.format], key=lambda each: _fitness(file, text[:_SAMPLE], each))
    rows = read_rows(file, text, separator)
    header, roles = _header(file, rows)
    if header is None:
        return _Table(separator, rows, None, _roles_by_position(file, rows))
    if "source" not in roles:
        line, cells = rows[header]
        raise file.error(line, f"none of the columns {_quote(cells)} holds the source. Name one source.")
    for line, cells in rows[header:]:
        if width_of(cells) > len(rows[header][1]):
            raise file.error(
                line,
                f"there are {width_of(cells)} cells under a header of {len(rows[header][1])}. "
                f"Put text that holds {separator!r} in quotes.",
            )
    return _Table(separator, rows, header, roles)


def _fitness(file: InputFile, sample: str, separator: str) -> tuple[int, bool]:
    """The right separator finds a header or, failing that, cuts nearly all rows alike."""
    rows = list(quoted_rows(sample, separator, strict=False))
    widths = Counter(len(cells) for _, cells in rows if width_of(cells))
    cuts_alike = any(width > 1 and count >= 0.7 * widths.total() for width, count in widths.items())
    if separator == _SEPARATORS[file.format][0] == "\t":
        cuts_alike = True  # Commas in a file of one column are text.
    return len(_header(file, rows)[1]), cuts_alike


def _header(file: InputFile, rows: Sequence[Row]) -> tuple[int | None, dict[Role, list[int]]]:
    filled = list(islice((number for number, (_, cells) in enumerate(rows) if width_of(cells)), _TITLE_ROWS))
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
    filled = [(line, cells) for line, cells in rows if width_of(cells)]
    width = max((width_of(cells) for _, cells in filled), default=1)
    if width > 2:
        runs = [len(document_starts("".join(cells[k : k + 1]) for _, cells in filled)) for k in range(3)]
        if width > 3 or runs[2] >= min(runs[:2]) or width_of(filled[0][1]) < 3:
            line, cells = next(row for row in filled if width_of(row[1]) == width)
            raise file.error(
                line, f"it is unclear which of these {width} cells is which: {_quote(cells)}. {_ADD_A_HEADER}"
            )
    order: tuple[Role, ...] = "source", "target", "document"
    return {role: [position] for position, role in enumerate(order[:width])}


def _put(cells: list[str], position: int, text: str) -> None:
    cells += [""] * (position + 1 - len(cells))
    cells[position] = text


def _quote(cells: Sequence[str]) -> str:
    return ", ".join(repr(cell[:20]) for cell in cells[:4])
