"""HTML pages. Only text and the attributes that people read are rewritten; every other byte stays."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from html import escape, unescape
from html.parser import HTMLParser
from itertools import accumulate, pairwise

from topicbtg.data.formats.entities import entity_pieces, without_spaces_beside_entities
from topicbtg.data.formats.input_file import InputFile
from topicbtg.data.formats.passages import Engine, Piece, Template, fill, has_words, passage, written
from topicbtg.data.formats.tags import Tag, Token, Wall, protected, template
from topicbtg.data.formats.xml_tree import ATTRIBUTE
from topicbtg.data.markup import STANDALONE, Mark, Segment

CODE = frozenset({"code", "kbd", "samp", "var", "tt"})
_STYLES = {"b", "big", "em", "font", "i", "mark", "nobr", "s", "small", "strike", "strong", "sub", "sup", "u"}
_PHRASES = {"a", "abbr", "acronym", "bdi", "cite", "data", "del", "dfn", "ins", "q", "span", "time"}
_INLINE = CODE | _STYLES | _PHRASES | {"img", "input", "svg", "math"}
_UNTRANSLATED = CODE | {"script", "style", "pre", "textarea", "xmp", "listing", "svg", "math"}
_VOID = {"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "track", "wbr"}
_READ_ATTRIBUTES = ("alt", "title", "placeholder", "aria-label")
_READ_META = ("description", "og:title", "og:description", "twitter:title", "twitter:description")
_CHARSET = re.compile(
    r"""(<meta\b[^<>]{0,200}?charset\s*=\s*["']?|<\?xml[^<>]{0,99}encoding=["'])([\w.-]+)""", re.I
)
_HEAD_BYTES = 4096
_MOST_UNCLOSED = 500
"""An end tag looks this far for its start tag, which keeps a broken page linear."""
_AS_BROWSERS_READ = {"gb2312": "gb18030", "gbk": "gb18030", "iso-8859-1": "cp1252", "utf-16": None}


@dataclass
class _Event:
    kind: str
    """start, end, text or other."""
    name: str
    attributes: dict[str, str]
    written: str = ""
    is_kept: bool = False
    """Inside code, or an element that is marked as not to be translated."""

    @property
    def is_empty_element(self) -> bool:
        return self.name in _VOID or self.written.endswith("/>")

    @property
    def forbids_translation(self) -> bool:
        marked = self.attributes.get("translate", "").lower() == "no"
        return (
            marked or self.name in _UNTRANSLATED or "notranslate" in self.attributes.get("class", "").split()
        )


class _Events(HTMLParser):
    """Cuts a page into events whose written forms add up to the page."""

    def __init__(self, text: str) -> None:
        super().__init__()
        self._line_starts = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
        self._starts = [0]
        self.events = [_Event("other", "", {})]
        self.feed(text)
        self.close()
        for event, (start, end) in zip(self.events, pairwise([*self._starts, len(text)]), strict=True):
            event.written = text[start:end]

    def _add(self, kind: str, name: str = "", attributes: dict[str, str] | None = None) -> None:
        if kind != "text" or self.events[-1].kind != "text":
            line, column = self.getpos()
            self._starts.append(self._line_starts[line - 1] + column)
            self.events.append(_Event(kind, name, attributes or {}))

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


def translate(file: InputFile, engine: Engine) -> str:
    content = file.content()
    found = _CHARSET.search(content[:_HEAD_BYTES].decode("latin-1"))
    declared = _AS_BROWSERS_READ.get(found[2].lower(), found[2]) if found else None
    text = file.decode(content, declared)
    events = _events(_CHARSET.sub(_in_utf8, text[:_HEAD_BYTES], count=1) + text[_HEAD_BYTES:])
    tags = [event for event in events if event.kind == "start" and not event.is_kept]
    for tag, translated in zip(tags, fill([_start_tag(tag, file) for tag in tags], engine), strict=True):
        tag.written = translated
    return fill([template(_tokens(events), _write)], engine)[0]


def fragment(text: str) -> Template:
    """The text of HTML that stands in another format."""
    return template(_tokens(_events(text)), _write)


def _in_utf8(declaration: re.Match[str]) -> str:
    return declaration[0] if declaration[2].lower() == "utf-8" else f"{declaration[1]}utf-8"


def _write(segment: Segment, quote: bool = False) -> str:
    return written(without_spaces_beside_entities(segment), partial(escape, quote=quote))


def _events(text: str) -> list[_Event]:
    events = _Events(text).events
    open_elements: list[_Event] = []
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


def _tokens(events: list[_Event]) -> Iterator[Token]:
    kept: list[_Event] = []
    for event in [*events, _Event("other", "", {})]:
        if event.is_kept:
            kept.append(event)
            continue
        if kept:
            whole = "".join(each.written for each in kept)
            is_inline = all(each.name in _INLINE for each in kept if each.name) or kept[0].name in (
                "svg",
                "math",
            )
            yield protected(whole) if is_inline else Wall(whole)
            kept = []
        if event.kind == "text":
            yield from _text(event.written)
        elif event.name == "wbr":
            yield Mark(STANDALONE, event.written)
        elif event.name not in _INLINE:
            is_comment = event.written.startswith("<!--")
            yield Mark(STANDALONE, event.written) if is_comment else Wall(event.written)
        elif event.is_empty_element:
            yield protected(event.written) if event.name in _VOID else Mark(STANDALONE, event.written)
        else:
            yield Tag(event.written, event.name, event.kind == "start")


def _text(text: str) -> list[Piece]:
    core = text.strip()
    # A bare sign between two tags, such as the > of a breadcrumb trail, keeps its spelling.
    if core in ("<", ">", ">>", "&"):
        before, _, after = text.partition(core)
        return [before, protected(core, core), after]
    return list(entity_pieces(text))


def _start_tag(tag: _Event, file: InputFile) -> Template:
    read = list(_READ_ATTRIBUTES)
    if tag.name == "meta" and (tag.attributes.get("name") or tag.attributes.get("property")) in _READ_META:
        read.append("content")
    if tag.name == "input" and tag.attributes.get("type") in ("submit", "button", "reset"):
        read += [] if "name" in tag.attributes else ["value"]  # A named button's value is sent to the server.
    parts: list[Template] = []
    done = 0
    for found in ATTRIBUTE.finditer(tag.written):
        name, quote = found[1].lower(), found[2][:1] if found[2][:1] in "\"'" else ""
        value = found[2][len(quote) : len(found[2]) - len(quote)]
        if tag.name == "html" and name in ("lang", "xml:lang"):
            new: Template = [escape(file.target_language)]
        elif name in read and has_words([unescape(value)]):
            new = passage(entity_pieces(value), partial(_write, quote=True))
        else:
            continue
        parts += [tag.written[done : found.start(2)], quote or '"'], new, [quote or '"']
        done = found.end(2)
    return [*(part for each in parts for part in each), tag.written[done:]]
