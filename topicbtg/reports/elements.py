"""HTML and SVG in which every plain string is escaped, so that no caller can forget to."""

from collections.abc import Iterable
from dataclasses import dataclass
from html import escape
from pathlib import Path

from topicbtg.reports.text import printable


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
    head = tag("thead", tag("tr", (tag("th", cell) for cell in header)))
    body = tag("tbody", (tag("tr", (tag("td", cell) for cell in row)) for row in rows))
    return tag("div", tag("table", head, body, class_=class_), class_="scroll")


def number(text: str) -> Element:
    return tag("span", text.replace("-", "−"), class_="number")


def signed_bar(value: float, largest: float) -> Element:
    """Grows from the middle, to the right for a gain."""
    width = 50 * abs(value) / (largest or 1)
    style = f"width:{width:.1f}%;left:{50 - width * (value < 0):.1f}%"
    return tag("span", tag("i", class_="loss" if value < 0 else "gain", style=style), class_="signed")


def page(title: str, *content: Content) -> str:
    """A whole HTML page. The page has no script, and its security policy forbids loading anything."""
    style = Path(__file__).with_name("page.css").read_text(encoding="utf-8")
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
