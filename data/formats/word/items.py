"""A paragraph as a flat list of items: its text, and everything else that a translation must carry along."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Literal

from topicbtg.data.formats.word.formatting import Format, format_of, is_code_style
from topicbtg.data.formats.xml_tree import Element, Tree

_CONTAINERS = ("hyperlink", "ins", "moveto", "smarttag", "customxml", "fldsimple", "sdt", "dir", "bdo")
_CONTAINER_PROPERTIES = ("smarttagpr", "customxmlpr", "flddata")
_DELETIONS = ("del", "movefrom")
_RANGE = re.compile(r"(bookmark|commentrange|perm)(start|end)")
_INVISIBLE = re.compile(r"\w+(?:start|end)|del|movefrom|commentreference|fldchar")
_DROPPED = ("ppr", "rpr", "prooferr", "lastrenderedpagebreak", "softhyphen")
_BREAKS = ("br", "cr", "tab", "ptab")
_WRITTEN_FIELD = re.compile(r"\s*(?:HYPERLINK|REF|FORMTEXT|TOC|INDEX)\b", re.IGNORECASE)
"""The fields whose result is the author's own words. Word computes the result of the others."""
_GAP = re.compile(r"( {3,})")
"""Spaces that lay text out, or that are underlined as a blank to fill in."""
DEEPEST_PAIR = 50
"""Fields, tags and ranges that nest deeper are kept where they are, and no longer follow their words."""
_LONGEST_INDEX = 8
_TAKES_AN_ENDING = re.compile(r"(?:\d|\b[IVX]{2,}|\b[MDS])$")
"""The raised letters of 1st, XXe or Mme are part of a word, which the translator must see whole."""

Kind = Literal["text", "word", "anchor", "open", "close", "start", "end", "break"]


@dataclass(frozen=True)
class Kept:
    """An element, or text, that comes back as it is. With a format it is a run's content, and needs a run round it."""

    content: Element | str
    format: Format | None = None


Xml = str | Kept


@dataclass(frozen=True)
class Item:
    """One step through a paragraph.

    text         words to translate, in one format
    word         something that moves as a word does but is not translated: a page number, a formula, code
    anchor       something that stays beside its word: a picture, a note's number, a tracked deletion
    open, close  the tags of a link, a tracked insertion or the like, which must stay nested
    start, end   the marks of a bookmark or a comment, which may overlap anything
    break        something that no word crosses: a tab, a line break
    """

    kind: Kind
    xml: tuple[Xml, ...]
    text: str = ""
    """The words of a text, or those that a `word` shows."""
    format: Format = Format()  # noqa: RUF009 (it is frozen)
    pair: str = ""
    """The same for the two halves of a pair."""
    left: str = ""
    """Why its words are not translated, if the user should be told."""

    @property
    def element(self) -> Element | None:
        """The first element that it keeps, if it starts with one."""
        first = self.xml[0] if self.xml else None
        return first.content if isinstance(first, Kept) and isinstance(first.content, Element) else None

    @property
    def is_invisible(self) -> bool:
        """Whether it is a mark that takes no room in the line, unlike a picture or a note's number."""
        return self.element is not None and _INVISIBLE.fullmatch(self.element.name) is not None

    @property
    def left_text(self) -> str:
        """The words that `left` speaks of."""
        if not self.left or self.kind == "word":
            return self.text
        return visible_text(self.element) if self.element and not any(self.element.find("p")) else ""


def items_of(tree: Tree, paragraph: Element) -> list[Item]:
    """Lists a paragraph's content. Text that Word split for no visible reason comes as one item."""
    items = _with_fields(list(_content(tree, paragraph.elements())))
    return list(_with_indices(list(_joined(items))))


def plain_text(items: Sequence[Item]) -> str:
    """Returns the paragraph's words as a reader sees them, with tracked changes accepted."""
    return "".join(item.text or " " * (item.kind == "break") for item in items)


def is_bound(control: Element) -> bool:
    """Tells whether Word refills a content control from the document's data whenever it opens the file."""
    return any(held.first("databinding") for held in control.elements("sdtpr"))


def visible_text(element: Element) -> str:
    return "".join(each.text() for each in element.find("t"))


def _content(tree: Tree, children: Sequence[Element]) -> Iterator[Item]:
    for child in children:
        kept = (Kept(child),)
        if child.name in _DROPPED:
            continue
        if child.name == "r":
            yield from _run(child)
        elif child.name in ("omath", "omathpara"):
            yield Item("word", kept)
        elif child.name in _DELETIONS:
            # A deletion may hold a part of a field, which must stay between the other parts.
            kind: Kind = "break" if any(child.find("fldchar", "delinstrtext")) else "anchor"
            yield Item(kind, kept)
        elif child.name == "sdt" and is_bound(child):
            yield Item("word", kept, visible_text(child))
        elif child.name == "fldsimple" and not _WRITTEN_FIELD.match(child.get("instr")):
            yield Item("word", kept, visible_text(child), left="in fields that Word computes")
        elif child.name in _CONTAINERS:
            yield from _container(tree, child)
        elif half := _RANGE.fullmatch(child.name):
            yield Item("start" if half[2] == "start" else "end", kept, pair=f"{half[1]} {child.get('id')}")
        else:
            yield Item("anchor", kept, left="in markup that is not understood")


def _container(tree: Tree, container: Element) -> Iterator[Item]:
    holder = container.first("sdtcontent") or container
    children = [each for each in holder.elements() if each.name not in _CONTAINER_PROPERTIES]
    if not children:
        yield Item("anchor", (Kept(container),))
        return
    pair = f"at {container.start}"
    yield Item("open", (tree.between(container.start, children[0].start),), pair=pair)
    yield from _content(tree, children)
    yield Item("close", (tree.between(children[-1].end, container.end),), pair=pair)


def _run(run: Element) -> Iterator[Item]:
    format = format_of(run)
    for child in run.elements():
        if child.name in ("t", "nobreakhyphen"):
            text = child.text().replace("\n", " ") if child.name == "t" else "\u2011"
            yield from [Item("text", (Kept(text, format),), text, format)] if text else []
        elif child.name == "ruby":
            # The reading above a word means nothing in another language.
            text = "".join(map(visible_text, child.elements("rubybase")))
            yield Item("text", (Kept(child, format),), text, format)
        elif child.name not in _DROPPED:
            kind: Kind = "break" if child.name in _BREAKS else "anchor"
            yield Item(kind, (Kept(child, format),))


def _merged(kind: Kind, items: Sequence[Item], text: str = "", pair: str = "", left: str = "") -> Item:
    return Item(kind, tuple(xml for item in items for xml in item.xml), text, items[0].format, pair, left)


def _with_fields(items: Sequence[Item]) -> list[Item]:
    """Folds each field, which Word spreads over many runs, into a word, an anchor or a pair of tags."""
    result: list[Item] = []
    begun: list[list[int]] = []
    """For each open field, where its `begin` is in the result, and then its `separate`."""
    for item in items:
        element = item.element
        name = element.name if element else ""
        step = element.get("fldchartype") if element and name == "fldchar" else ""
        # The parts of a field that runs over several paragraphs stay breaks.
        result.append(replace(item, kind="break") if name in ("fldchar", "instrtext") else item)
        if step == "begin":
            begun.append([len(result) - 1])
        elif step == "separate" and begun:
            begun[-1].append(len(result) - 1)
        elif step == "end" and begun:
            first, *rest = begun.pop()
            if len(begun) >= DEEPEST_PAIR:
                continue
            result[first:] = _field(
                result[first:], rest[0] - first + 1 if rest else len(result) - first, first
            )
    return result


def _field(items: list[Item], code_length: int, place: int) -> list[Item]:
    code, shown = items[:code_length], items[code_length:-1]
    if not _is_balanced(items):
        return items
    instruction = "".join(
        each.element.text() for each in code if each.element and each.element.name == "instrtext"
    )
    text = "".join(item.text for item in shown)
    if text.strip() and _WRITTEN_FIELD.match(instruction) and _is_balanced(code):
        pair = f"field {place}"
        return [_merged("open", code, pair=pair), *shown, _merged("close", items[-1:], pair=pair)]
    return [_merged("word" if text.strip() else "anchor", items, text, left="in fields that Word computes")]


def _is_balanced(items: Sequence[Item]) -> bool:
    opened, closed = ({item.pair for item in items if item.kind == kind} for kind in ("open", "close"))
    return opened == closed


def _joined(items: Sequence[Item]) -> Iterator[Item]:
    """Joins neighbouring texts of one format, and sets code and wide gaps apart."""
    for format, group in groupby(items, lambda item: item.format if item.kind == "text" else None):
        run = list(group)
        text = "".join(item.text for item in run)
        if format is None:
            yield from run
        elif is_code_style(format.value("rstyle")) and text.strip():
            yield _merged("word", run, text, left="in a style for code")
        elif len(parts := _GAP.split(text)) == 1:
            yield _merged("text", run, text)
        else:
            for number, part in enumerate(parts):
                if part:
                    yield Item("break" if number % 2 else "text", (Kept(part, format),), part, format)


def _with_indices(items: Sequence[Item]) -> Iterator[Item]:
    """Keeps a raised or lowered part of a word, as in m² or H₂O, from passing its format to the whole word."""
    for place, item in enumerate(items):
        is_index = item.kind == "text" and item.format.is_raised_or_lowered and item.text.strip()
        before = items[place - 1] if place and items[place - 1].kind == "text" else None
        if not (is_index and len(item.text) <= _LONGEST_INDEX and before and before.text[-1:].strip()):
            yield item
        elif item.text.strip().isalpha() and _TAKES_AN_ENDING.search(before.text[-_LONGEST_INDEX:]):
            yield replace(item, format=before.format)
        else:
            is_inside = any(each.text[:1].isalnum() for each in items[place + 1 : place + 2])
            yield replace(item, kind="word" if is_inside or item.text[-1].isspace() else "anchor")
