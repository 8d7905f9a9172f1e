"""NIST's SGML, read as its scorers read it: only sets, <doc> and <seg> are markup, and a bare & or < is text."""

import re
from collections.abc import Iterator
from html import unescape

from topicbtg.data.formats.campaigns import nist
from topicbtg.data.formats.input_file import InputFile
from topicbtg.data.formats.units import Unit
from topicbtg.data.formats.xml_tree import ATTRIBUTE, Element, Tree
from topicbtg.data.markup.passages import Engine

_TAG = re.compile(
    rb"""<(/?)(srcset|refset|tstset|doc|seg)(?=[\s>/])(?:"[^"<\n]*+"|[^<>])*+>""", re.IGNORECASE
)
_ENTITY = re.compile(r"&(?:amp|lt|gt|quot|apos|#\d{1,7}|#[xX][0-9a-fA-F]{1,6});")
_PARENTS = {"seg": ("doc",), "doc": tuple(nist.SETS)} | dict.fromkeys(nist.SETS, ("",))


def read(file: InputFile) -> Iterator[Unit]:
    return nist.read(file, _parse(file))


def translate(file: InputFile, engine: Engine) -> str:
    return nist.translate(file, _parse(file), engine)


def _parse(file: InputFile) -> Tree:
    content = file.text().encode()
    path = [Element("", {}, 0, 0, 0)]
    line, counted = 1, 0
    for tag in _TAG.finditer(content):
        line, counted = line + content.count(b"\n", counted, tag.start()), tag.start()
        name, inner = tag[2].decode().lower(), path[-1]
        if tag[1] and name == inner.name:
            inner.inner_end, inner.end = tag.span()
            if name == "seg":
                inner.children.append(_unescaped(content[inner.inner_start : inner.inner_end].decode()))
            path.pop()
        elif not tag[1] and inner.name in _PARENTS[name]:
            element = Element(name, _attributes(tag[0].decode()), line, *tag.span(), tag.end(), tag.end())
            inner.children.append(element)
            if not tag[0].endswith(b"/>"):
                path.append(element)
        else:
            raise file.error(
                line,
                f"<{tag[1].decode()}{name}> is out of place. A set holds <doc> elements and they hold <seg> "
                "elements; look for a missing tag before it.",
            )
    if len(path) > 1:
        raise file.error(path[-1].line, f"<{path[-1].name}> is never closed. The file may be cut short.")
    if not path[0].children:
        raise file.error(
            None, "there is no <srcset>, <refset> or <tstset>. For plain text, add --format text."
        )
    return Tree(content, path[0])


def _attributes(tag: str) -> dict[str, str]:
    """Parses a tag's attributes. Of two with one name the first counts, as WMT's wrapping script expects."""
    return {name.lower(): _unescaped(value.strip("\"'")) for name, value in reversed(ATTRIBUTE.findall(tag))}


def _unescaped(text: str) -> str:
    return _ENTITY.sub(lambda entity: unescape(entity[0]), text)
