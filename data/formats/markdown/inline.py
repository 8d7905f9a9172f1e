"""Turns the inline tokens of one Markdown block into events, for `html.content` to gather into sentences.

An HTML or JSX tag becomes a tag's event. Any other token becomes text that is read already.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from markdown_it.token import Token as Parsed

from topicbtg.data.formats.html.content import Content, Spelling
from topicbtg.data.formats.html.events import Event, events_of
from topicbtg.data.formats.html.templating import string_template, within
from topicbtg.data.formats.markdown import jsx
from topicbtg.data.formats.markdown.hiding import ATTRIBUTE_LIST
from topicbtg.data.markup.draft import KEY
from topicbtg.data.markup.entities import entity_pieces
from topicbtg.data.markup.segment import PROTECTED, Mark
from topicbtg.data.markup.tags import Tag, Token, Wall, protected

JSX_TAG = re.compile(jsx.TAG_START)

_LABEL = re.compile(r"\[[ xX]\] |(?P<alert>\[![A-Za-z]+\][+-]?)")
"""What starts a task or an alert."""
_IN_TEXT = re.compile(
    rf"(?P<key>{KEY.pattern})|(?P<address>(?:https?://|www\.)[!#-'*-;=?-Z\\^-~]*[\w/])"
    r"|(?P<comment>\{>>[^{}]*+\})"  # CriticMarkup's
    r"|(?P<opens>\{(?:\+\+|--|==)|(?<![\w=^])(?:==|\^\^)(?=[^\s=^]))"  # Changes, marked and underlined text
    r"|(?P<struck>(?<![\w~])~[^\s~/\d][^~]{0,500}+(?<!\s)~(?![\w~]))"  # GitHub's, with single tildes
    r"|(?P<closes>(?:\+\+|--|==)\}|(?<=[^\s=^])(?:==|\^\^)(?![\w=^]))"
    r"|(?P<index>(?<=\w)(?:~\w{1,20}~|\^\w{1,20}\^))",  # H~2~O, x^2^
    re.ASCII,
)
_TITLE = re.compile(
    r"""\s(?:"((?:[^"\\]|\\.)*+)"|'((?:[^'\\]|\\.)*+)'|\(((?:[^()\\]|\\.)*+)\))\s*+\)?\s*+\Z"""
)


@dataclass(frozen=True)
class InlineReader:
    content: Content
    spelling: Spelling
    is_heading: bool = False

    def hold(self, children: Sequence[Parsed], line: int, leaves_open: bool = False) -> str:
        """Return the block's text, with keys of the draft in place of its sentences."""
        events = self._with_attribute_lists(list(self._events(children)))
        self.content.tree.place(events, line, leaves_open)
        return self.content.hold(events, self.spelling)

    def _events(self, children: Sequence[Parsed]) -> Iterator[Event]:
        first = children[0].content if children and children[0].type == "text" else ""
        label = _LABEL.match(first)
        # An alert's first line is its title. Lines that start with a bar are a table without a header.
        is_table, keeps_line_break = first.startswith("|"), bool(label and label["alert"])
        in_autolink = False
        for number, child in enumerate(children):
            if child.markup == "autolink":
                in_autolink = child.nesting > 0
                yield from [] if in_autolink else [_read(protected(child.meta["written"]))]
            elif in_autolink:
                continue
            elif child.type == "softbreak" and (is_table or keeps_line_break):
                keeps_line_break = False
                yield _read(Wall("\n"))
            elif child.type == "text" and is_table:
                for cell in re.split(r"(\|)", child.content):
                    yield from [_read(Wall(cell))] if cell == "|" else self._text(cell)
            elif number == 0 and label:
                yield from (_read(Wall(label[0])), *self._text(first[label.end() :]))
            else:
                yield from self._events_of(child)

    def _events_of(self, child: Parsed) -> Iterable[Event]:
        match child.type:
            case "text":
                return self._text(child.content)
            case "text_special" if child.info == "entity":
                return [Event("text", child.markup, tokens=list(entity_pieces(child.markup)))]
            case "text_special":
                return [_read(protected(child.markup, child.content))]
            case "softbreak":
                return [_read("\n")]
            case "hardbreak":
                return [_read(Wall("\\\n" if "written" in child.meta else "  \n"))]
            case "code_inline":
                return [_read(protected(child.meta["written"]))]
            case "kept":
                if child.content.startswith(":"):
                    self.content.objects.add(child.content)
                return [_read(protected(child.content))]
            case "link_open":
                return [_read(Tag(child.meta.get("written", "["), "link", True))]
            case "link_close":
                return [_read(Tag(self.with_title(child.meta["tail"]), "link", False))]
            case "image":
                picture = f"![{self.hold(child.children or [], 1)}{self.with_title(child.meta['tail'])}"
                self.content.objects.add(picture)
                return [_read(protected(picture))]
            case "html_inline":
                return events_of(child.content)
            case _:
                return [_read(Tag(child.markup, child.markup, child.nesting > 0))]

    def with_title(self, link: str) -> str:
        """Replace the title at the end of a link, or of a link's definition, by a key."""
        found = _TITLE.search(link)
        if found is None or found.lastindex is None:
            return link
        start, end = found.span(found.lastindex)
        quote, title = link[start - 1], self.spelling.in_place(link[start:end])
        escape = within(quote) if quote != "(" else lambda text: re.sub("[()]", r"\\\g<0>", text)
        return link[:start] + self.content.draft.hold(string_template(title, escape), title) + link[end:]

    def _text(self, text: str) -> Iterator[Event]:
        done = 0
        for found in _IN_TEXT.finditer(text):
            if found.start() > done:
                yield _read(text[done : found.start()])
            part, done = found[0], found.end()
            if found["key"]:
                yield self._hidden(part)
            elif found["struck"]:
                yield from (_read(Tag("~", "~", True)), *self._text(part[1:-1]), _read(Tag("~", "~", False)))
            elif found["opens"] or found["closes"]:
                yield _read(Tag(part, part.strip("{}"), bool(found["opens"])))
            else:
                yield _read(protected(part, part) if found["address"] else protected(part))
        if done < len(text):
            yield _read(text[done:])

    def _hidden(self, key: str) -> Event:
        tags = self.content.template_tags
        written = tags.written(key)
        if JSX_TAG.match(written):
            tag = tags.translated(jsx.read_tag(written, 0, tags.hide)[1])
            return jsx.event_of(tag.replace("\r\n", "\n"))  # As in all the text that the parser gives.
        if ATTRIBUTE_LIST.fullmatch(written):
            return Event("text", tags.translated(key), "attribute list", tokens=[])
        return _read(tags.token(key))

    def _with_attribute_lists(self, events: Sequence[Event]) -> list[Event]:
        """An attribute list moves with the link, picture or emphasis that it touches. Any other stays put."""
        result: list[Event] = []
        for event in events:
            if event.name != "attribute list":
                result.append(event)
                continue
            is_of_heading = self.is_heading and event is events[-1]
            match result[-1].tokens if result and not is_of_heading else None:
                case [Tag(opens=False) as tag]:
                    result[-1] = _read(replace(tag, written=tag.written + event.written))
                case [Mark() as mark] if mark.kind == PROTECTED:
                    if mark.payload in self.content.objects:
                        self.content.objects.add(mark.payload + event.written)
                    result[-1] = _read(replace(mark, payload=mark.payload + event.written))
                case _:
                    result.append(_read(Wall(event.written)))
        return result


def _read(token: Token) -> Event:
    written = token if isinstance(token, str) else token.payload if isinstance(token, Mark) else token.written
    return Event("text", written, tokens=[token])
