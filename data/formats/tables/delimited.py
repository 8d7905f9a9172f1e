"""TSV and CSV tables: finding the separator, the header and each column's role."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice

from topicbtg.data.files.documents import count_documents
from topicbtg.data.files.spool import Spool
from topicbtg.data.formats.input_file import InputFile, line_ending, split_mark
from topicbtg.data.formats.tables.cells import Row, quoted_rows, read_rows, width_of, written_rows
from topicbtg.data.formats.tables.columns import HYPOTHESIS, TARGET, Role, roles_of
from topicbtg.data.formats.tables.sources import source_template
from topicbtg.data.formats.units import Unit
from topicbtg.data.markup.passages import Engine, fill

_SEPARATORS = {"tsv": "\t,;", "csv": ",;\t|"}
_TITLE_ROWS = 10
_SAMPLE = 20_000
_ADD_A_HEADER = "Add a first row that names the columns source, target and, if there is one, document."


@dataclass(frozen=True)
class _Table:
    separator: str
    rows: Iterable[Row]
    """A list or a spool."""
    header: int | None
    """The index of the header row, if there is one."""
    roles: dict[Role, list[int]]

    def body(self) -> Iterator[list[str]]:
        below = islice(self.rows, 0 if self.header is None else self.header + 1, None)
        return (cells for _, cells in below if width_of(cells))

    def cells(self, row: list[str], role: Role) -> list[str]:
        return ["".join(row[position : position + 1]) for position in self.roles.get(role, [])]

    def cell(self, row: list[str], role: Role) -> str:
        return "".join(self.cells(row, role)[:1])

    def with_documents(self) -> Iterator[tuple[list[str], str | None]]:
        """Each row of the body with its document's id. A blank id repeats the one above."""
        has_ids = "document" in self.roles and any(self.cell(row, "document").strip() for row in self.body())
        current = ""
        for row in self.body():
            yield row, (current := self.cell(row, "document").strip() or current) if has_ids else None


def read(file: InputFile, needs_target: bool = False) -> Iterator[Unit]:
    """A unit for each row.

    With `needs_target`, only a row that names both columns is a header, as a glossary's terms can be any word.
    """
    pieces = file.decoded(file.chunks(), None)
    text = Spool(file.name, chain([split_mark(next(pieces, ""))[1]], pieces), batch=1)
    table = _parse(file, text, lambda rows: Spool(file.name, rows), needs_target)
    del text  # to free its file
    for row, document in table.with_documents():
        targets, output = table.cells(row, "target"), table.cell(row, "output")
        references = {str(number or ""): each for number, each in enumerate(targets) if each.strip()}
        outputs = {"": output} if "output" in table.roles else {}
        yield Unit(table.cell(row, "source"), references, outputs, document)


def translate(file: InputFile, engine: Engine) -> str:
    mark, text = split_mark(file.text())
    table = _parse(file, [text], list)
    sources = ((table.cell(row, "source"), name) for row, name in table.with_documents())
    translations = fill([source_template(file, cell, name) for cell, name in sources], engine)
    rows, body = [cells for _, cells in table.rows], list(table.body())
    has_targets = any(table.cell(row, "target").strip() for row in body)
    role: Role = "output" if "output" in table.roles or has_targets else "target"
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
    return mark + written_rows(file, rows, table.separator, line_ending(text))


def _parse(
    file: InputFile,
    text: Iterable[str],
    keep: Callable[[Iterator[Row]], Iterable[Row]],
    needs_target: bool = False,
) -> _Table:
    sample = "".join(islice(chain.from_iterable(text), _SAMPLE))
    separator = max(_SEPARATORS[file.format], key=lambda each: _fitness(file, sample, each, needs_target))
    rows = keep(read_rows(file, text, separator))
    header, roles = _header(file, rows, needs_target)
    if header is None:
        return _Table(separator, rows, None, _roles_by_position(file, rows))
    below = islice(rows, header, None)
    line, names = next(below)
    if "source" not in roles:
        raise file.error(line, f"none of the columns {_quote(names)} holds the source. Name one source.")
    for line, cells in below:
        if width_of(cells) > len(names):
            raise file.error(
                line,
                f"there are {width_of(cells)} cells under a header of {len(names)}. "
                f"Put text that holds {separator!r} in quotes.",
            )
    return _Table(separator, rows, header, roles)


def _fitness(file: InputFile, sample: str, separator: str, needs_target: bool) -> tuple[int, bool]:
    """Ranks a separator: by the header columns that it finds, then by whether it cuts nearly all rows alike."""
    rows = list(quoted_rows(file, [sample], separator, strict=False))
    widths = Counter(len(cells) for _, cells in rows if width_of(cells))
    cuts_alike = any(width > 1 and count >= 0.7 * widths.total() for width, count in widths.items())
    if separator == _SEPARATORS[file.format][0] == "\t":
        cuts_alike = True  # Commas in a file of one column are text.
    return len(_header(file, rows, needs_target)[1]), cuts_alike


def _header(
    file: InputFile, rows: Iterable[Row], needs_target: bool
) -> tuple[int | None, dict[Role, list[int]]]:
    filled = ((number, cells) for number, (_, cells) in enumerate(rows) if width_of(cells))
    found = [(number, cells, roles_of(cells, file)) for number, cells in islice(filled, _TITLE_ROWS)]
    if needs_target:
        named = ((number, roles) for number, _, roles in found if {"source", "target"} <= roles.keys())
        return next(named, (None, {}))
    for number, _, roles in found:
        if "source" in roles and len(roles) > 1:
            return number, roles
    # One known name is weak evidence, so only a title may come before it.
    for number, cells, roles in found:
        if "source" in roles or len(roles) > 1:
            return number, roles
        if sum(map(bool, cells)) > 1:
            break
    return None, {}


def _roles_by_position(file: InputFile, rows: Iterable[Row]) -> dict[Role, list[int]]:
    def filled() -> Iterator[list[str]]:
        return (cells for _, cells in rows if width_of(cells))

    width = max(map(width_of, filled()), default=1)
    if width > 2:
        runs = [count_documents("".join(cells[k : k + 1]) for cells in filled()) for k in range(3)]
        if width > 3 or runs[2] >= min(runs[:2]) or width_of(next(filled())) < 3:
            line, cells = next(row for row in rows if width_of(row[1]) == width)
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
