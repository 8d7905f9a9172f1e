"""The content of a source or a target: its text, its inline codes, and the parts that must not be translated."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import groupby
from typing import Literal, NamedTuple, Self

from topicbtg.data.formats.inline_codes import is_break, joined
from topicbtg.data.formats.xml_tree import Element, Tree, escape
from topicbtg.data.markup.placeholders import is_unnumbered
from topicbtg.data.markup.segment import STANDALONE, Mark
from topicbtg.data.markup.tags import Tag, Token, Wall, protected

_SPANS = ("g", "pc", "mrk")
_OPENING, _CLOSING = ("bpt", "bx", "sc", "sm"), ("ept", "ex", "ec", "em")
_ANGULAR_TAG = re.compile(r"(?:START|(?P<closes>CLOSE))_(?P<name>.+?)(?:_\d+)?")
_HTML_TAG = re.compile(r"<(?P<closes>/)?(?P<name>[A-Za-z][\w:.-]*+)[^<>]*+(?<!/)>")
_INVISIBLE = re.compile(r"<!--|</?(?:\w+:)?(?:bookmark|comment)", re.IGNORECASE)
_PHRASE_CODE = re.compile(r"(\{(?:\d+|[biu_^]{1,4})>|<(?:\d+|[biu_^]{1,4})\}|\{(?:\d+|j)\})")
_LAYOUT = re.compile(r"[ \t\r\n]+")

Kind = Literal["text", "open", "close", "placeholder", "anchor", "break", "edge"]


class _Item(NamedTuple):
    """A run of text or one code. An anchor takes no room, and an edge is a code that nothing may cross."""

    kind: Kind
    content: str
    """Plain text, or a code as the file writes it."""
    pair: str = ""
    """The same for an opening code and its closing one."""
    is_translatable: bool = True
    is_fixed: bool = False
    """Whether the code must keep its place among the other fixed ones."""


@dataclass(frozen=True)
class Inline:
    items: list[_Item]
    has_edits: bool = False
    """Whether it holds a tracked change or a comment, which overwriting would destroy."""
    has_subflow: bool = False
    """Whether a code holds text of its own in a <sub>, such as a picture's caption."""

    @cached_property
    def text(self) -> str:
        """The text without codes, with tracked changes accepted."""
        kept = (item for item in self.items if item.kind in ("text", "break"))
        return joined([item.content if item.kind == "text" else None for item in kept])

    @property
    def words(self) -> list[str]:
        return self.text.split()

    @property
    def has_placeholders(self) -> bool:
        return any(item.kind == "placeholder" for item in self.items)

    @property
    def has_translatable_words(self) -> bool:
        return any(
            each.kind == "text" and each.is_translatable and has_letters(each.content) for each in self.items
        )

    def tokens(self, pinned: bool = False) -> Iterator[Token]:
        """Yields the content for the message layer. If `pinned`, no word or code can cross a fixed code."""
        for is_translatable, run in groupby(self.items, lambda item: item.is_translatable):
            items = list(run)
            if is_translatable:
                yield from (_token(item, pinned) for item in items)
                continue
            written = "".join(escape(item.content) if item.kind == "text" else item.content for item in items)
            is_pinned = pinned and any(item.is_fixed for item in items)
            yield protected(written) if _is_balanced(items) and not is_pinned else Wall(written)

    def is_in_order(self, translation: str) -> bool:
        """Tells whether a written translation has the fixed codes in the source's order."""
        done = 0
        for item in self.items:
            if item.is_fixed:
                if (found := translation.find(item.content, done)) < 0:
                    return False
                done = found + len(item.content)
        return True


@dataclass
class InlineReader:
    """Reads the sources of one unit, in order, and any of its targets."""

    tree: Tree
    natives: Mapping[str, str]
    """The original markup that codes refer to, by id."""
    is_translatable: bool
    keeps_space: bool
    has_phrase_codes: bool
    """Whether codes are written in the text as Phrase does it: `{1>bold<1}` and `{2}`."""
    _annotations: list[tuple[str, bool]] = field(default_factory=list)
    """The open annotations that set `translate`, each with its value. One can run over several segments."""

    def inside(self, element: Element) -> Self:
        return replace(self, keeps_space=self.keeps_space or element.get("space") == "preserve")

    def source(self, element: Element | None) -> Inline:
        if element is None:
            return Inline([])
        items = _with_tags_paired(list(self.inside(element)._items(element)))
        descendants = list(_descendants(element))
        # A sequence of codes may go on in the next segment, so no other code may pass its ends either.
        if any(each.get("canreorder") in ("no", "firstNo") for each in descendants):
            items = [item._replace(is_fixed=item.kind != "text") for item in items]
        has_subflow = any(each.name == "sub" and has_letters(each.text()) for each in descendants)
        has_edits = any(_revision(each) or each.get("mtype") == "x-sdl-comment" for each in descendants)
        return Inline(items, has_edits, has_subflow)

    def target(self, element: Element | None) -> Inline:
        return replace(self, _annotations=[]).source(element)

    def _items(self, parent: Element) -> Iterator[_Item]:
        for is_text, run in groupby(parent.children, lambda child: isinstance(child, str)):
            if is_text:
                yield from self._text("".join(map(str, run)))
            else:
                yield from (
                    item for child in run if isinstance(child, Element) for item in self._element(child)
                )

    def _item(self, kind: Kind, content: str, pair: str = "", is_fixed: bool = False) -> _Item:
        is_translatable = self._annotations[-1][1] if self._annotations else self.is_translatable
        return _Item(kind, content, pair, is_translatable, is_fixed)

    def _text(self, text: str) -> Iterator[_Item]:
        if "\n" in text and not self.keeps_space:
            text = _LAYOUT.sub(" ", text)
        for number, part in enumerate(_PHRASE_CODE.split(text) if self.has_phrase_codes else [text]):
            if number % 2:
                kind: Kind = "open" if part[-1] == ">" else "close" if part[0] == "<" else "placeholder"
                yield self._item("break" if part == "{j}" else kind, escape(part), f"phrase {part[1:-1]}")
            elif part:
                yield self._item("text", part)

    def _element(self, element: Element) -> Iterator[_Item]:
        if revision := _revision(element):
            yield from self._items(element) if revision == "added" else ()
            return
        is_span = element.name in _SPANS and bool(element.children)
        name = element.get("rid", "startref", "id") if not is_span else f"at {element.start}"
        if (is_span or element.name == "sm") and (element.get("translate") or _is_protected(element)):
            self._annotations.append((name, element.get("translate") != "no" and not _is_protected(element)))
        if is_span:
            native = element.get("dispstart") or self.natives.get(element.get("datarefstart"), "")
            edge: Kind | None = "edge" if is_segment_marker(element) else None
            edge = "break" if is_break(element, native) else edge
            yield self._item(edge or "open", self.tree.start_tag(element), name)
            yield from self._items(element)
            yield self._item(edge or "close", self.tree.between(element.inner_end, element.end), name)
        else:
            yield self._code(element, name)
        if is_span or element.name == "em":
            self._annotations[:] = [each for each in self._annotations if each[0] != name]

    def _code(self, code: Element, name: str) -> _Item:
        written = self.tree.between(code.start, code.end)
        reference = code.get("id") if code.name == "x" else code.get("dataref")
        native = code.text() or self.natives.get(reference) or code.get("equiv-text", "disp")
        if is_break(code, native):
            return self._item("break", written)
        if code.name in _OPENING + _CLOSING:
            return self._item("open" if code.name in _OPENING else "close", written, f"code {name}")
        if code.name == "it" or is_segment_marker(code):
            return self._item("edge", written)
        if code.name == "mrk" or _INVISIBLE.match(native):
            return self._item("anchor", written)
        # Angular and others write the two halves of an HTML element as separate placeholders.
        if tag := _ANGULAR_TAG.fullmatch(code.get("equiv", "id")) or _HTML_TAG.fullmatch(native):
            return self._item("close" if tag["closes"] else "open", written, f"tag {tag['name'].lower()}")
        return self._item("placeholder", written, is_fixed=is_unnumbered(native))


def has_letters(text: str) -> bool:
    return any(map(str.isalpha, text))


def is_segment_marker(element: Element) -> bool:
    return element.name == "mrk" and element.get("mtype") == "seg"


def _is_protected(element: Element) -> bool:
    return element.get("mtype") == "protected"


def _revision(element: Element) -> Literal["added", "deleted", ""]:
    """Tells a tracked change of Trados or memoQ."""
    kind = element.get("mtype")
    if kind in ("x-sdl-deleted", "x-sdl-feedback-deleted") or (kind, element.get("tctype")) == (
        "x-mq-tc",
        "del",
    ):
        return "deleted"
    return "added" if kind in ("x-sdl-added", "x-sdl-feedback-added", "x-mq-tc") else ""


def _descendants(parent: Element) -> Iterator[Element]:
    for child in parent.elements():
        yield child
        yield from _descendants(child)


def _with_tags_paired(items: list[_Item]) -> list[_Item]:
    """Makes a placeholder of each HTML tag that is never closed, such as <img> or <name>."""
    closed = {item.pair for item in items if item.kind == "close"}
    return [
        item._replace(kind="placeholder")
        if item.pair.startswith("tag ") and item.pair not in closed
        else item
        for item in items
    ]


def _is_balanced(items: list[_Item]) -> bool:
    """Tells whether a run holds both halves of each pair, and so can move as one word."""
    halves = [sorted(item.pair for item in items if item.kind == kind) for kind in ("open", "close")]
    return halves[0] == halves[1] and not any(
        item.kind == "edge" or (item.kind == "break" and item.pair) for item in items
    )


def _token(item: _Item, pinned: bool) -> Token:
    if item.kind == "text":
        return item.content
    if item.kind in ("break", "edge") or (pinned and item.is_fixed):
        return Wall(item.content)
    if item.kind == "placeholder":
        return protected(item.content)
    if item.kind == "anchor":
        return Mark(STANDALONE, item.content)
    return Tag(item.content, item.pair, item.kind == "open")
