"""XML as a tree that remembers where each element is, so that a writer changes those bytes and no others.

Expat fetches nothing unless it is given a handler for that, and it is given none. Entity declarations are refused.
"""

import codecs
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from html import escape as escape_html
from itertools import chain
from xml.parsers import expat

from topicbtg.data.errors import InputError
from topicbtg.data.files.limits import DEEPEST_NESTING
from topicbtg.data.formats.input_file import InputFile

Edit = tuple[int, int, str]
"""A start offset, an end offset, and the text that replaces the bytes between them."""
_Hook = Callable[["Element", int], None]

_DECLARED = re.compile(r"""^(\ufeff?\s*<\?xml[^>]{0,100}?encoding\s*=\s*["'])(?!utf-?8["'])([\w.-]+)""", re.I)
START_TAG = re.compile(rb"""<(?:[^>"']++|"[^"]*+"|'[^']*+')*+>""")
ATTRIBUTE = re.compile(r"""\s++([^\s=<>/"']++)\s*+=\s*+("[^"]*+"|'[^']*+'|[^\s>]*+)""")
_PREFIX = re.compile(rb"<([^\s:/>]+:)")
NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


@dataclass(slots=True, eq=False)
class Element:
    name: str
    """In lower case and without a prefix, as are the attributes' names."""
    attributes: dict[str, str]
    line: int
    start: int = 0
    """Byte offsets: the start tag runs from here to `inner_start`, and the end tag from `inner_end` to `end`."""
    inner_start: int = 0
    inner_end: int = 0
    end: int = 0
    children: list["Element | str"] = field(default_factory=list)

    def get(self, *names: str) -> str:
        """Returns the value of the first of these attributes that has one, or an empty string."""
        return next(filter(None, map(self.attributes.get, names)), "")

    def elements(self, *names: str) -> list["Element"]:
        """Returns the child elements of these names, or all of them if no name is given."""
        children = (child for child in self.children if isinstance(child, Element))
        return [child for child in children if not names or child.name in names]

    def first(self, name: str) -> "Element | None":
        """Returns the first child of this name."""
        return next((each for each in self.children if isinstance(each, Element) and each.name == name), None)

    def find(self, *names: str) -> Iterator["Element"]:
        """Yields the descendants of these names, without looking inside those that it yields."""
        for child in self.elements():
            yield from [child] if child.name in names else child.find(*names)

    def text(self, without: tuple[str, ...] = ()) -> str:
        return "".join(
            child if isinstance(child, str) else "" if child.name in without else child.text(without)
            for child in self.children
        )


@dataclass(frozen=True)
class Tree:
    content: bytes
    """The file in UTF-8."""
    root: Element

    def between(self, start: int, end: int) -> str:
        return self.content[start:end].decode()

    def start_tag(self, element: Element) -> str:
        return self.between(element.start, element.inner_start)

    def prefix(self, element: Element) -> str:
        """Returns the element's namespace prefix with its colon, or an empty string."""
        found = _PREFIX.match(self.content, element.start)
        return found[1].decode() if found else ""

    def enclosed(self, content: str, element: Element) -> str:
        """Returns new content between the tags of an element that is not written as an empty tag."""
        return self.start_tag(element) + content + self.between(element.inner_end, element.end)

    def space_before(self, element: Element) -> str:
        start = element.start
        while start and self.content[start - 1] in b" \t\r\n":
            start -= 1
        return self.between(start, element.start)

    def edited(self, edits: Iterable[Edit], within: Element | None = None) -> str:
        """Returns the file, or one element, with edits applied. Insertions at one place keep their order."""
        done, end = (within.start, within.end) if within else (0, len(self.content))
        parts: list[str] = []
        for first, last, text in sorted(edits, key=lambda edit: edit[:2]):
            parts += self.between(done, first), text
            done = last
        return "".join([*parts, self.between(done, end)])


def parse(file: InputFile, pieces: Iterable[str] | None = None) -> Tree:
    """Parses a whole file. A caller that has begun to read it passes the `pieces` of `text_of`."""
    content = file.whole(map(str.encode, pieces or text_of(file)))

    def opened(element: Element, at: int) -> None:
        tag = START_TAG.match(content, at)
        assert tag
        element.start, element.inner_start = tag.span()

    def closed(element: Element, at: int) -> None:
        if content.endswith(b"/>", 0, element.inner_start):
            element.inner_end = element.end = element.inner_start
        else:
            element.inner_end, element.end = at, content.index(b">", at) + 1

    builder = _Builder(file, opened, closed)
    builder.feed(content, is_last=True)
    return Tree(content, builder.path[0].elements()[0])


def root_name(file: InputFile, pieces: Iterable[str]) -> str:
    """Reads just far enough to name the root element. A fault further on is left for the file's own reader."""
    builder = _Builder(file)
    read = 0
    try:
        for size in builder.fed(pieces):
            if builder.path[0].children:
                break
            file.require_record_size(1, read := read + size)
    except InputError:
        if not builder.path[0].children:
            raise
    return builder.path[0].elements()[0].name


def each_element(file: InputFile, pieces: Iterable[str], name: str) -> Iterator[Element]:
    """Yields the outermost elements of a name while holding only a piece of the file. They have no offsets."""
    found: list[Element] = []

    def closed(element: Element, at: int) -> None:
        if all(outer.name != name for outer in builder.path):
            builder.path[-1].children.clear()
            if element.name == name:
                found.append(element)

    builder, unfinished = _Builder(file, closed=closed), 0
    for size in builder.fed(pieces):
        unfinished = 0 if found else unfinished + size
        file.require_record_size(builder.path[-1].line, unfinished)
        yield from found
        found.clear()


def text_of(file: InputFile) -> Iterator[str]:
    """Decodes a file in pieces, by its byte order mark or its declaration, which is changed to say UTF-8.

    Expat cannot do this itself, because it knows only a few encodings.
    """
    chunks = file.chunks()
    head = next(chunks, b"")
    named = re.match(rb"""[^>]{0,100}?encoding\s*=\s*["'](?!utf-?16)([\w.-]+)""", head, re.I)
    declared = named[1].decode() if named else None
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        declared = "utf-16"
    pieces = file.decoded(chain([head], chunks), declared)
    yield _DECLARED.sub(r"\1UTF-8", next(pieces, "").lstrip())
    yield from pieces


class _Builder:
    """Builds elements under `path[0]`. A hook is given the element and the offset of its start or end tag."""

    def __init__(self, file: InputFile, opened: _Hook | None = None, closed: _Hook | None = None) -> None:
        self.path = path = [Element("", {}, 0)]
        """The open elements."""
        self._file, self._parser = file, (parser := expat.ParserCreate("utf-8"))
        parser.buffer_text = parser.specified_attributes = True

        def start(name: str, attributes: dict[str, str]) -> None:
            if len(path) > DEEPEST_NESTING:
                raise file.error(
                    parser.CurrentLineNumber,
                    f"elements are nested over {DEEPEST_NESTING} deep. Look for tags that are never closed.",
                )
            local = {_local(attribute): value for attribute, value in attributes.items()}
            path.append(Element(_local(name), local, parser.CurrentLineNumber))
            path[-2].children.append(path[-1])
            if opened:
                opened(path[-1], parser.CurrentByteIndex)

        def end(name: str) -> None:
            element = path.pop()
            if closed:
                closed(element, parser.CurrentByteIndex)

        def refuse_entity(name: str, *details: object) -> None:
            raise file.error(
                parser.CurrentLineNumber,
                f"the entity {name!r} is refused: entities are never expanded. Write its text in its place.",
            )

        parser.StartElementHandler, parser.EndElementHandler = start, end
        parser.CharacterDataHandler = lambda text: path[-1].children.append(text)
        parser.EntityDeclHandler = parser.SkippedEntityHandler = refuse_entity

    def fed(self, pieces: Iterable[str]) -> Iterator[int]:
        """Parses the pieces one by one. Yields the length of each, and 0 once the file is complete."""
        for piece in pieces:
            self.feed(piece.encode(), is_last=False)
            yield len(piece)
        self.feed(b"", is_last=True)
        yield 0

    def feed(self, content: bytes, is_last: bool) -> None:
        try:
            self._parser.Parse(content, is_last)
        except expat.ExpatError as error:
            raise self._file.error(
                error.lineno,
                f"this is not well-formed XML: {expat.ErrorString(error.code)}, at column {error.offset + 1}. "
                "Mend it; & and < in text are written &amp; and &lt;. For NIST's SGML, add --format sgml.",
            ) from None


def escape(text: str) -> str:
    """Writes text as an element's content. A character that XML cannot hold becomes a space."""
    # A parser would read a bare carriage return as a line feed.
    return escape_html(NOT_IN_XML.sub(" ", text), quote=False).replace("\r", "&#13;")


def with_attributes(start_tag: str, values: Mapping[str, str | None]) -> str:
    """Returns a start tag with these attributes set or, for None, removed. The others stay as they are written."""
    changed = {name.lower() for name in values}
    rest = ATTRIBUTE.sub(lambda found: "" if found[1].lower() in changed else found[0], start_tag)
    ending = "/>" if rest.endswith("/>") else ">"
    added = "".join(f' {name}="{escape_html(value)}"' for name, value in values.items() if value is not None)
    return rest.removesuffix(ending).rstrip() + added + ending


def renamed(start_tag: str, name: str) -> tuple[str, str]:
    """Returns the start and end tags of an element of another name, with this one's prefix and attributes."""
    found = re.match(r"<([^\s:/>]+:)?[^\s/>]+", start_tag)
    assert found
    name = (found[1] or "") + name
    return f"<{name}{start_tag[found.end() : -1].removesuffix('/')}>", f"</{name}>"


def tags_beside(tree: Tree, other: Element, name: str, values: Mapping[str, str | None]) -> tuple[str, str]:
    """Returns the start and end tags of a new element with the same namespace prefix as another."""
    closing = renamed(tree.start_tag(other), name)[1]
    return with_attributes(closing.replace("/", ""), values), closing


def _local(name: str) -> str:
    return name.rpartition(":")[2].lower()
