"""The report's sections as plain text, and as one HTML page that loads nothing."""

import textwrap
from collections.abc import Iterator, Sequence

from rich.cells import cell_len

from topicbtg.experiment.plots import svg
from topicbtg.experiment.section import Section
from topicbtg.reports.elements import Element, page, table, tag, with_contents
from topicbtg.reports.text import aligned

_TEXT_WIDTH = 110


def as_text(title: str, sections: Sequence[Section]) -> str:
    lines = [title, "=" * cell_len(title)]
    for section in sections:
        lines += ["", section.title, "-" * cell_len(section.title)]
        lines += [line for note in section.note.splitlines() for line in textwrap.wrap(note, _TEXT_WIDTH)]
        if section.rows:
            lines += [""] * bool(section.note) + aligned([section.header, *section.rows])
    return "\n".join(lines) + "\n"


def as_html(title: str, sections: Sequence[Section]) -> str:
    return page(
        title, with_contents([(f"s{at}", each.title, _section(each)) for at, each in enumerate(sections)])
    )


def _section(section: Section) -> Iterator[Element]:
    yield from (tag("p", note) for note in section.note.splitlines())
    if section.rows:
        yield table(section.header, section.rows, "results")
    if section.plot:
        yield tag("div", svg(section.plot, section.title), class_="scroll")
