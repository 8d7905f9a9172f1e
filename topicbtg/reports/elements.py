"""HTML and SVG in which every plain string is escaped, so that no caller can forget to."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from html import escape
from itertools import zip_longest
from pathlib import Path

from topicbtg.reports.text import printable

_STYLE_SHEETS = ("shared.css", "report.css")
_STACKING = ("prose", "versions", "phrases")
"""The kinds of table whose rows a narrow screen shows as stacks."""
_MOST_IN_BAR = 7


@dataclass(frozen=True)
class Element:
    markup: str


Content = str | Element | Iterable["Content"]


def tag(name: str, /, *content: Content, **attributes: str | float | None) -> Element:
    """`class_` is written `class` and `text_anchor` is `text-anchor`. An attribute of None is left out."""
    written = "".join(
        f' {key.rstrip("_").replace("_", "-")}="{_markup(value) if isinstance(value, str) else round(value, 1)}"'
        for key, value in attributes.items()
        if value is not None
    )
    return Element(f"<{name}{written}>{_markup(content)}</{name}>")


def table(header: Iterable[Content], rows: Iterable[Iterable[Content]], class_: str | None = None) -> Element:
    header = list(header)
    names = [cell if class_ in _STACKING and isinstance(cell, str) and cell else None for cell in header]
    head = tag("thead", tag("tr", (tag("th", cell) for cell in header)))
    cells = (
        (tag("td", cell, data_column=name) for cell, name in zip_longest(row, names, fillvalue=""))
        for row in rows
    )
    body = tag("tbody", (tag("tr", row) for row in cells))
    return tag("div", tag("table", head, body, class_=class_), class_="scroll")


def number(text: str) -> Element:
    return tag("span", re.sub(r"-(?![a-z])", "−", text), class_="number")


def signed_bar(value: float, largest: float) -> Element:
    """Grows from the middle, to the right for a gain."""
    width = 50 * abs(value) / (largest or 1)
    style = f"width:{width:.1f}%;left:{50 - width * (value < 0):.1f}%"
    return tag("span", tag("i", class_="loss" if value < 0 else "gain", style=style), class_="signed")


def with_contents(parts: Sequence[tuple[str, str, Content]]) -> Content:
    """A table of contents, and then each section, which is given as its id, its title and its content."""
    links = (tag("a", title, href=f"#{id_}") for id_, title, _ in parts)
    return [
        tag("nav", links, class_="bar" if len(parts) <= _MOST_IN_BAR else "list"),
        (tag("section", tag("h2", title), content, id=id_) for id_, title, content in parts),
    ]


def long(content: Content) -> Element:
    """A table that scrolls in place, so that the sections after it stay within reach."""
    return tag("div", content, class_="long")


def page(title: str, *content: Content) -> str:
    """A whole HTML page. The page has no script, and its security policy forbids loading anything."""
    style = "".join(Path(__file__).with_name(name).read_text(encoding="utf-8") for name in _STYLE_SHEETS)
    return (
        '<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        """<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">\n"""
        f"{tag('title', title).markup}\n<style>\n{style}</style></head>\n"
        f"{tag('body', tag('h1', title), content).markup}</html>\n"
    )


def _markup(content: Content) -> str:
    if isinstance(content, str):
        return escape(printable(content))
    return content.markup if isinstance(content, Element) else "".join(map(_markup, content))
