"""Places events in the tree that a browser would build, to learn where elements end and what they inherit.

The HTML5 parser gets a skeleton of the page, on one line: each tag with the attributes that matter, and the
number of each run of text in place of the text. An element's column then names its event, and each number
turns up in the element that holds the text, whatever end tags were implied and whatever the parser moved.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from html import escape

import turbohtml
from turbohtml import Element

from topicbtg.data.formats.html.elements import CODE, COMPONENT, RAW_TEXT, TABLE_PARTS, VOID
from topicbtg.data.formats.html.events import Event, Scope
from topicbtg.data.formats.input_file import InputFile, may_be_same
from topicbtg.data.markup.passages import has_words
from topicbtg.data.text.languages import base_language

DEEPEST_ELEMENT = 500
"""Browsers stop nesting at 512, and so does the parser."""
MARKED = "marked as not to be translated"
FOREIGN = "marked as being in another language"

_ROOTS = ("html", "body")
_MARKING = ("translate", "class", "lang", "xml:lang")
_STEERING_THE_PARSER = ("type", "color", "face", "size", "encoding")
_NUMBER = re.compile(r"#\f(\d+);")
"""Has a form feed, which no tag of the skeleton holds: inside <script>, tags turn up as text too."""
_ICON_FONT = re.compile(r"(?<!\S)material-(?:icons|symbols)")
"""These fonts draw the word `home` as a house."""


class Tree:
    """Places the events of one file: a page's all at once, or a Markdown document's block by block."""

    def __init__(self, file: InputFile, is_xml: bool = False) -> None:
        self._file = file
        self._is_xml = is_xml
        self._page_language = ""
        self._obeys_root = False
        self._still_open = ""
        """Start tags from earlier blocks, from the outermost one that keeps its text untranslated."""

    def is_source_language(self, code: str) -> bool:
        """A page may be mislabelled, so its own `lang` counts as the source language too."""
        return base_language(code) in {base_language(self._file.source_language), self._page_language} - {""}

    def place(self, events: Sequence[Event], line: int = 1, leaves_open: bool = False) -> None:
        """Set each event's fields from `scope` on. The events start on `line` of the file.

        With `leaves_open`, the elements that they do not close apply to the events of later calls.
        """
        starts = [event for event in events if event.kind == "start"]
        if not starts and not self._still_open:
            return
        self._read_root(starts)
        skeleton, numbers = self._skeleton(events)
        document = turbohtml.parse(skeleton, source_locations=True, allow_declarative_shadow_roots=False)
        scopes: dict[int, Scope] = {}
        still_open = ""
        # Each node comes with its parent's scope, the nearest start tag that has a `dir`, and its depth.
        waiting: list[tuple[turbohtml.Node, Scope, Event | None, int]] = [(document, Scope(), None, 0)]
        while waiting:
            node, scope, director, depth = waiting.pop()
            if isinstance(node, Element):
                inherited, scope = scope, self._scope(node, scope)
                number = numbers.get(-1 if node.source_col is None else node.source_col)
                if depth > DEEPEST_ELEMENT:
                    raise self._too_deep(events[: number or 0], line, node.tag)
                # The parser's copies of a formatting element that was left open have no location.
                if number is not None and (location := node.source_location):
                    tag = events[number]
                    tag.starts_keeping = scope.is_kept and not inherited.is_kept
                    tag.end = number if tag.name in VOID else None
                    tag.end = numbers.get(location.end_tag.start_offset) if location.end_tag else tag.end
                    scopes[number] = scopes[number if tag.end is None else tag.end] = scope
                    director = tag if "dir" in tag.attributes else director
            elif isinstance(node, turbohtml.Text):
                for number in map(int, _NUMBER.findall(node.text)):
                    scopes[number] = scope
                    if director and not scope.is_kept and has_words([events[number].written]):
                        director.directs_translation = True
            elif isinstance(node, turbohtml.Comment) and leaves_open:
                still_open = "".join(self._marked_ancestors(node))
            waiting += ((child, scope, director, depth + 1) for child in reversed(node.children))
        # White space, comments and the tags that the parser ignores have no node, and need no scope.
        for number, scope in scopes.items():
            events[number].scope = scope
        if leaves_open:
            self._still_open = still_open

    def _read_root(self, starts: Sequence[Event]) -> None:
        if root := next((event for event in starts if event.name == "html"), None):
            self._page_language = base_language(
                root.attributes.get("lang", root.attributes.get("xml:lang", ""))
            )
        # On the root, translate="no" mostly just stops browsers from offering a translation of their own.
        # A page that also says "yes" somewhere means it.
        self._obeys_root = any(event.attributes.get("translate", "").lower() == "yes" for event in starts)

    def _skeleton(self, events: Sequence[Event]) -> tuple[str, dict[int, int]]:
        """Return the skeleton, and the number of the event at each of its offsets."""
        first = next((event.name for event in events if event.kind == "start"), "")
        # The parser ignores rows and cells outside a table, but a template may hold only those.
        parts = [self._still_open or ("<table>" if first in TABLE_PARTS else "")]
        numbers, offset = {}, len(parts[0])
        for number, event in enumerate(events):
            numbers[offset] = number
            if event.kind == "start":
                part = self._start_tag(event)
                if event.closes_itself and self._is_xml and event.name not in VOID:
                    part = f"{part[:-2]}>"
                    numbers[offset + len(part)] = number
                    part += f"</{event.name}>"
            elif event.kind == "end":
                part = f"</{event.name}>"
            elif event.kind == "text":
                part = f"#\f{number};" if event.written.strip() else " "
            else:
                part = "<!DOCTYPE html>" if event.kind == "doctype" else ""
            parts.append(part)
            offset += len(part)
        return "".join([*parts, "<!--the end-->"]), numbers

    def _start_tag(self, event: Event) -> str:
        # A component's `lang` is as likely to name a programming language.
        names = (
            ("translate", "class") if event.name.startswith(COMPONENT) else _MARKING + _STEERING_THE_PARSER
        )
        attributes = ((name, event.attributes[name]) for name in names if name in event.attributes)
        written = "".join(f' {name}="{escape(" ".join(value.split()))}"' for name, value in attributes)
        return f"<{event.name}{written}{'/' * event.closes_itself}>"

    def _scope(self, element: Element, inherited: Scope) -> Scope:
        name, scope = element.tag, inherited
        if name in CODE or name in RAW_TEXT or _ICON_FONT.search(element.attr("class") or ""):
            scope = replace(scope, is_code=True)
        language = element.attr("lang") or element.attr("xml:lang")
        if language and name not in _ROOTS and scope.left_because != MARKED:
            source = self._file.source_language or self._page_language
            is_foreign = not self.is_source_language(language) and not may_be_same(language, source)
            scope = replace(scope, left_because=FOREIGN if is_foreign else "")
        mark = element.attr("translate")
        if mark is not None and mark.lower() in ("", "yes"):
            return Scope(is_code=name in RAW_TEXT)
        is_marked = (mark or "").lower() == "no" or element.has_class("notranslate")
        if is_marked and (name not in _ROOTS or self._obeys_root):
            return replace(scope, left_because=MARKED)
        return scope

    def _marked_ancestors(self, node: turbohtml.Node) -> Iterator[str]:
        is_inside = False
        for element in reversed([each for each in node.ancestors if isinstance(each, Element)]):
            if not is_inside and self._scope(element, Scope()).left_because:
                is_inside = True
                yield "<table>" * (element.tag in TABLE_PARTS)
            if is_inside and element.tag not in CODE:
                marks = {name: value for name in _MARKING if (value := element.attr(name)) is not None}
                yield self._start_tag(Event("start", "", element.tag, marks))

    def _too_deep(self, before: Sequence[Event], line: int, name: str) -> Exception:
        return self._file.error(
            line + sum(event.written.count("\n") for event in before),
            f"<{name}> is nested over {DEEPEST_ELEMENT} elements deep. Close the elements that are left open.",
        )
