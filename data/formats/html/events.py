"""An HTML page as a run of tags and text, each as it is written, and marked if it must not be translated."""

from dataclasses import dataclass
from html.parser import HTMLParser
from itertools import accumulate, pairwise

CODE = frozenset({"code", "kbd", "samp", "var", "tt"})
_UNTRANSLATED = CODE | {"script", "style", "pre", "textarea", "xmp", "listing", "svg", "math"}
VOID = {"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "track", "wbr"}
_MOST_UNCLOSED = 500
"""An end tag looks this far for its start tag, which keeps a broken page linear."""


@dataclass
class Event:
    kind: str
    """start, end, text or other."""
    name: str
    attributes: dict[str, str]
    written: str = ""
    is_kept: bool = False
    """Inside code, or an element that is marked as not to be translated."""

    @property
    def is_empty_element(self) -> bool:
        return self.name in VOID or self.written.endswith("/>")

    @property
    def forbids_translation(self) -> bool:
        marked = self.attributes.get("translate", "").lower() == "no"
        return (
            marked or self.name in _UNTRANSLATED or "notranslate" in self.attributes.get("class", "").split()
        )


class _Parser(HTMLParser):
    """Cuts a page into events whose written forms add up to the page."""

    def __init__(self, text: str) -> None:
        super().__init__()
        self._line_starts = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
        self._starts = [0]
        self.events = [Event("other", "", {})]
        self.feed(text)
        self.close()
        for event, (start, end) in zip(self.events, pairwise([*self._starts, len(text)]), strict=True):
            event.written = text[start:end]

    def _add(self, kind: str, name: str = "", attributes: dict[str, str] | None = None) -> None:
        if kind != "text" or self.events[-1].kind != "text":
            line, column = self.getpos()
            self._starts.append(self._line_starts[line - 1] + column)
            self.events.append(Event(kind, name, attributes or {}))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._add("start", tag, {name: value or "" for name, value in attrs})

    handle_startendtag = handle_starttag

    def handle_endtag(self, tag: str) -> None:
        self._add("end", tag)

    def handle_data(self, data: str) -> None:
        self._add("text")

    def handle_comment(self, data: str) -> None:
        self._add("other")

    def parse_marked_section(self, i: int, report: int = 1) -> int:
        """The inherited method fails an assertion on `<![word`, which browsers take for a comment."""
        if self.rawdata.startswith("<![CDATA[", i):
            return super().parse_marked_section(i)
        return self.parse_bogus_comment(i)

    handle_decl = handle_pi = unknown_decl = handle_comment  # type: ignore[assignment]


def events_of(text: str) -> list[Event]:
    events = _Parser(text).events
    open_elements: list[Event] = []
    for event in events:
        # A paragraph or an item needs no end tag.
        if event.kind == "start" and event.name in ("p", "li", "dt", "dd", "tr", "td", "th", "option"):
            while open_elements and open_elements[-1].name in ("p", event.name):
                open_elements.pop()
        event.is_kept = bool(open_elements) and open_elements[-1].is_kept
        if event.kind == "start":
            # On the root, the mark only keeps browsers from offering their own translation.
            event.is_kept |= event.forbids_translation and event.name not in ("html", "body")
            if not event.is_empty_element:
                open_elements.append(event)
        elif event.kind == "end":
            nearest = range(len(open_elements) - 1, max(len(open_elements) - _MOST_UNCLOSED, 0) - 1, -1)
            depth = next((depth for depth in nearest if open_elements[depth].name == event.name), None)
            if depth is not None:
                event.is_kept = open_elements[depth].is_kept
                del open_elements[depth:]
    return events
