"""Rewrites start tags: translates the attributes that people read, and updates language, direction and charset."""

import re
from collections.abc import Callable
from functools import cache
from html import escape

from topicbtg.data.formats.html.elements import COMPONENT
from topicbtg.data.formats.html.events import Event, tag_name
from topicbtg.data.formats.html.templating import MAY_BE_CODE, TEXT_ARGUMENTS
from topicbtg.data.formats.html.tree import Tree
from topicbtg.data.formats.input_file import InputFile
from topicbtg.data.markup.draft import KEY
from topicbtg.data.text.languages import base_language

CHARSET = re.compile(r"""(charset\s*=\s*["']?)([\w.:-]+)""", re.IGNORECASE)

_ATTRIBUTE = re.compile(r"""([^\s/>][^\s/>=]*+)(?:\s*+=\s*+("[^"]*+"|'[^']*+'|[^\s>]*+))?""", re.ASCII)
_READ_EVERYWHERE = frozenset(
    {"alt", "title", "placeholder"}
    | {f"aria-{name}" for name in ("label", "description", "placeholder", "roledescription", "valuetext")}
)
_READ_IN = {"th": "abbr", "option": "label", "optgroup": "label", "track": "label", "table": "summary"}
_READ_META = re.compile(r"keywords|description|(?:og|twitter):(?:title|description|image:alt)", re.IGNORECASE)

HoldValue = Callable[[str, str, str], str]
"""Takes an attribute's value, the quotation mark to put round it, and its old spelling. Returns a key."""


def rewritten(tag: Event, file: InputFile, tree: Tree, hold: HoldValue) -> str:
    """Return the start tag with its new values. The rest of its spelling stays."""
    if not tag.attributes and tag.name != "html":
        return tag.written
    read = frozenset() if tag.scope.left_because else _read_attributes(tag, file)
    updates = _charset(tag) | ({} if tag.scope.is_kept else _language(tag, file, tree))
    parts: list[str] = []
    done = 0
    end = name_end = 1 + len(tag_name(tag.written))
    for attribute in _ATTRIBUTE.finditer(tag.written, name_end):
        name, spelt, end = attribute[1].lower(), attribute[2], attribute.end()
        if not spelt:
            continue
        quote = spelt[0] if spelt[0] in "\"'" else ""
        value = spelt[1:-1] if quote else spelt
        if name in updates:
            new = f"{quote}{escape(updates[name])}{quote}"
        elif name in read and any(map(str.isalpha, value)):
            new = hold(value, quote or '"', spelt)
        else:
            continue
        parts += tag.written[done : attribute.start(2)], new
        done = attribute.end()
    added = ' dir="rtl"' if "dir" in updates and "dir" not in tag.attributes else ""
    return "".join([*parts, tag.written[done:end], added, tag.written[end:]])


def _read_attributes(tag: Event, file: InputFile) -> frozenset[str]:
    attributes = tag.attributes
    if tag.name.startswith(COMPONENT):
        read = _READ_EVERYWHERE | TEXT_ARGUMENTS
        if any(_is_like_a_sentence(value) for name, value in attributes.items() if name not in read):
            file.skipped[MAY_BE_CODE] += 1
        return read
    if tag.name in _READ_IN:
        return _READ_EVERYWHERE | {_READ_IN[tag.name]}
    if tag.name == "meta" and any(
        _READ_META.fullmatch(attributes.get(key, "")) for key in ("name", "property")
    ):
        return frozenset({"content"})
    if tag.name == "iframe" and attributes.get("srcdoc"):
        file.skipped["in the srcdoc of a frame"] += 1
    if tag.name == "input" and (kind := attributes.get("type", "").lower()) in ("submit", "button", "reset"):
        if kind != "submit" or "name" not in attributes:
            return _READ_EVERYWHERE | {"value"}
        if attributes.get("value"):
            file.skipped["on a button whose value the form sends"] += 1
    return _READ_EVERYWHERE


def _is_like_a_sentence(value: str) -> bool:
    """Class names and commands have spaces too, but no capital."""
    return " " in value and value[0].isalpha() and not value[0].islower()


def _charset(tag: Event) -> dict[str, str]:
    """The output is always UTF-8."""
    label = declared_charset(tag)
    if label is None or label.lower() == "utf-8":
        return {}
    if "charset" in tag.attributes:
        return {"charset": "utf-8"}
    return {"content": CHARSET.sub(r"\1utf-8", tag.attributes["content"])}


def declared_charset(tag: Event) -> str | None:
    if tag.name != "meta":
        return None
    if "charset" in tag.attributes:
        label = tag.attributes["charset"].strip().rstrip("/")
        return label if re.fullmatch(r"[\w.:-]+", label) else None
    is_header = tag.attributes.get("http-equiv", "").lower() == "content-type"
    found = CHARSET.search(tag.attributes.get("content", "")) if is_header else None
    return found[2] if found else None


def _language(tag: Event, file: InputFile, tree: Tree) -> dict[str, str]:
    target, attributes = file.target_language, tag.attributes
    if not target or tag.name.startswith(COMPONENT):
        return {}
    names = ["lang", "xml:lang"]
    if tag.name == "meta" and attributes.get("http-equiv", "").lower() == "content-language":
        names.append("content")
    updates = {
        name: target
        for name in names
        if name in attributes
        and not KEY.search(attributes[name])
        and tree.is_source_language(attributes[name])
    }
    # <bdo> overrides the direction on purpose, and `auto` follows the new text by itself.
    old = attributes.get("dir", "ltr" if tag.name == "html" else "").lower()
    applies = tag.name in ("html", "body") or (tag.directs_translation and tag.name != "bdo")
    if applies and old in ("ltr", "rtl") and (tag.name == "html" or old == _direction(file.source_language)):
        updates |= {} if old == _direction(target) else {"dir": _direction(target)}
    return updates


@cache
def _direction(language: str) -> str:
    from babel import Locale, UnknownLocaleError

    for code in (
        language.replace("-", "_"),
        base_language(language),
    ):  # A script may be named, as in pa-Arab.
        try:
            return Locale.parse(code).text_direction
        except (UnknownLocaleError, ValueError):
            continue
    return "ltr"
