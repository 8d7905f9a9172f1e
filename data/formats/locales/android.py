"""Android's strings.xml: <string>, <string-array> and <plurals>, under Android's own escapes."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import groupby

from topicbtg.data.formats import xml_tree
from topicbtg.data.formats.input_file import InputFile
from topicbtg.data.formats.locales import resource
from topicbtg.data.formats.locales.resource import Form, Value, is_text
from topicbtg.data.formats.units import Unit
from topicbtg.data.formats.xml_tree import Element, Tree
from topicbtg.data.markup.passages import Engine
from topicbtg.data.markup.tags import STAND_IN, Tag, Token, Wall, protected

ROOT = "resources"

_SPECIAL = re.compile(r'\\u([0-9A-Fa-f]{4})|\\([\s\S])|(")|([ \t\r\n]+)')
_ESCAPES = str.maketrans({"\\": "\\\\", "'": "\\'", '"': '\\"', "\n": "\\n", "\t": "\\t"})
_REFERENCE = re.compile(r"\s*[@?]\S+\s*")
_CHARACTER_DATA = re.compile(r"\s*<!\[CDATA\[(?:(?!\]\]>)[\s\S])*+\]\]>\s*")


def read(file: InputFile, tree: Tree) -> Iterator[Unit]:
    return resource.units(file, list(_values(file, tree)))


def translate(file: InputFile, tree: Tree, engine: Engine) -> str:
    return tree.edited(resource.edits(file, list(_values(file, tree)), engine))


def _values(file: InputFile, tree: Tree) -> Iterator[Value]:
    for entry in tree.root.elements("string", "string-array", "plurals"):
        name = entry.get("name") + (f" ({entry.get('product')})" if entry.get("product") else "")
        for index, item in enumerate([entry] if entry.name == "string" else entry.elements("item")):
            inner = tree.between(item.inner_start, item.inner_end)
            if "false" in (tree.root.get("translatable"), entry.get("translatable").lower()):
                file.skipped["marked as not translatable"] += 1
                continue
            if _REFERENCE.fullmatch(inner):
                file.skipped["referring to another resource"] += 1
                continue
            key, form = name if item is entry else f"{name}.{item.get('quantity') or index}", None
            if entry.name == "plurals" and item.get("quantity"):
                form = Form(f"{name}.", item.get("quantity"), item.start, partial(_item, tree, item))
            is_verbatim = _CHARACTER_DATA.fullmatch(inner) is not None
            write, escape = (_in_character_data, _escaped) if is_verbatim else (_at_edges, _escaped_for_xml)
            value = Value(key, _trimmed(tree, item), item.inner_start, item.inner_end, write, escape, form)
            if is_text(file, value.text):
                yield value


def _item(tree: Tree, like: Element, quantity: str, value: str) -> str:
    opening = xml_tree.with_attributes(tree.start_tag(like), {"quantity": quantity})
    return opening + value + tree.between(like.inner_end, like.end) + tree.space_before(like)


def _trimmed(tree: Tree, item: Element) -> list[Token]:
    """The tokens of a string. Android drops the white space at its edges, unless that is quoted or escaped."""
    written: list[Token] = []
    for is_string, group in groupby(_written(tree, item), lambda token: isinstance(token, str)):
        run = list(group)
        written += ["".join(map(str, run))] if is_string else run
    if written and isinstance(written[0], str):
        written[0] = written[0].lstrip(" \t\r\n")
    if written and isinstance(last := written[-1], str):
        body = last.rstrip(" \t\r\n")
        written[-1] = last[: len(body) + body.endswith("\\")]
    return [_unescaped(token) if isinstance(token, str) else token for token in written]


def _written(tree: Tree, parent: Element) -> Iterator[Token]:
    for child in parent.children:
        if isinstance(child, str):
            yield child
        elif child.name == "g":  # <xliff:g> marks what must not be translated
            yield protected(tree.between(child.start, child.end), child.text().strip() or STAND_IN)
        elif not child.children:
            yield Wall(tree.between(child.start, child.end))
        else:
            yield Tag(tree.start_tag(child), str(child.start), True)
            yield from _written(tree, child)
            yield Tag(tree.between(child.inner_end, child.end), str(child.start), False)


def _unescaped(text: str) -> str:
    is_quoted = False

    def meant(found: re.Match[str]) -> str:
        nonlocal is_quoted
        if found[3]:
            is_quoted = not is_quoted
            return ""
        if found[4]:
            return found[4] if is_quoted else " "
        return chr(int(found[1], 16)) if found[1] else {"n": "\n", "t": "\t"}.get(found[2], found[2])

    # An emoji is escaped as two halves.
    return _SPECIAL.sub(meant, text).encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _escaped(text: str) -> str:
    return re.sub(r"(?<= ) |[\x00-\x1f]", lambda found: f"\\u{ord(found[0]):04X}", text.translate(_ESCAPES))


def _escaped_for_xml(text: str) -> str:
    return xml_tree.escape(_escaped(text))


def _at_edges(text: str) -> str:
    """Escapes an outer space, which Android would drop, and a first sign that would make the text a reference."""
    return re.sub(r"^(?=[@?])", r"\\", re.sub(r"^ | \Z", r"\\u0020", text))


def _in_character_data(text: str) -> str:
    return "<![CDATA[{}]]>".format(_at_edges(text).replace("]]>", "]]]]><![CDATA[>"))
