"""HTML pages. Only text and the attributes that people read are rewritten; every other byte stays."""

import re
from collections.abc import Iterator
from functools import partial
from html import escape, unescape

from topicbtg.data.formats.html.events import CODE, VOID, Event, events_of
from topicbtg.data.formats.input_file import InputFile
from topicbtg.data.formats.xml_tree import ATTRIBUTE
from topicbtg.data.markup.entities import entity_pieces, without_spaces_beside_entities
from topicbtg.data.markup.passages import Engine, Piece, Template, fill, has_words, passage, written
from topicbtg.data.markup.segment import STANDALONE, Mark, Segment
from topicbtg.data.markup.tags import Tag, Token, Wall, protected, template

_STYLES = {"b", "big", "em", "font", "i", "mark", "nobr", "s", "small", "strike", "strong", "sub", "sup", "u"}
_PHRASES = {"a", "abbr", "acronym", "bdi", "cite", "data", "del", "dfn", "ins", "q", "span", "time"}
_INLINE = CODE | _STYLES | _PHRASES | {"img", "input", "svg", "math"}
_READ_ATTRIBUTES = ("alt", "title", "placeholder", "aria-label")
_READ_META = ("description", "og:title", "og:description", "twitter:title", "twitter:description")
_CHARSET = re.compile(
    r"""(<meta\b[^<>]{0,200}?charset\s*=\s*["']?|<\?xml[^<>]{0,99}encoding=["'])([\w.-]+)""", re.I
)
_HEAD_BYTES = 4096
_AS_BROWSERS_READ = {"gb2312": "gb18030", "gbk": "gb18030", "iso-8859-1": "cp1252", "utf-16": None}


def translate(file: InputFile, engine: Engine) -> str:
    content = file.content()
    found = _CHARSET.search(content[:_HEAD_BYTES].decode("latin-1"))
    declared = _AS_BROWSERS_READ.get(found[2].lower(), found[2]) if found else None
    text = file.decode(content, declared)
    events = events_of(_CHARSET.sub(_in_utf8, text[:_HEAD_BYTES], count=1) + text[_HEAD_BYTES:])
    tags = [event for event in events if event.kind == "start" and not event.is_kept]
    for tag, translated in zip(tags, fill([_start_tag(tag, file) for tag in tags], engine), strict=True):
        tag.written = translated
    return fill([template(_tokens(events), _write)], engine)[0]


def fragment(text: str) -> Template:
    """The text of HTML that stands in another format."""
    return template(_tokens(events_of(text)), _write)


def _in_utf8(declaration: re.Match[str]) -> str:
    return declaration[0] if declaration[2].lower() == "utf-8" else f"{declaration[1]}utf-8"


def _write(segment: Segment, quote: bool = False) -> str:
    return written(without_spaces_beside_entities(segment), partial(escape, quote=quote))


def _tokens(events: list[Event]) -> Iterator[Token]:
    kept: list[Event] = []
    for event in [*events, Event("other", "", {})]:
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
            yield protected(event.written) if event.name in VOID else Mark(STANDALONE, event.written)
        else:
            yield Tag(event.written, event.name, event.kind == "start")


def _text(text: str) -> list[Piece]:
    core = text.strip()
    # A bare sign between two tags, such as the > of a breadcrumb trail, keeps its spelling.
    if core in ("<", ">", ">>", "&"):
        before, _, after = text.partition(core)
        return [before, protected(core, core), after]
    return list(entity_pieces(text))


def _start_tag(tag: Event, file: InputFile) -> Template:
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
