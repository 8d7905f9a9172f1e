"""Finds where MDX's JavaScript expressions, JSX tags and import or export statements end."""

import re
from collections.abc import Callable

from topicbtg.data.formats.html.elements import COMPONENT
from topicbtg.data.formats.html.events import Event, tag_name

TAG_START = r"<(?:/?[A-Za-z][\w.:-]*+(?=[\s/>])|/?(?=>))"

_IN_JAVASCRIPT = re.compile(
    r"(?P<opens>[{(\[])|(?P<closes>[})\]])|(?P<blank_line>\n[ \t]*+\r?\n)|\\."
    # After a letter, an apostrophe belongs to the text of some JSX.
    r"""|"(?:[^"\\\n]|\\.)*+"|(?<!\w)'(?:[^'\\\n]|\\.)*+'|`(?:[^`\\]|\\[\s\S])*+`"""
    r"|/\*(?:(?!\*/)[\s\S])*+(?:\*/)?|(?<!\S)//.*"
)
_IN_TAG = re.compile(r"""[^<>{"']++|"[^"]*+"|'[^']*+'""")
_ATTRIBUTE = re.compile(r"""\s([\w:-]++)(?:\s*=\s*(?:"([^"]*)"|'([^']*)'))?""")


class UnclosedError(Exception):
    """An expression or a tag has no end. The argument is its offset."""


def expression_end(text: str, start: int) -> int:
    """Return the offset after the brace that closes the one at `start`."""
    depth = 0
    for found in _IN_JAVASCRIPT.finditer(text, start):
        depth += (found[0] == "{") - (found[0] == "}")
        if depth == 0:
            return found.end()
    raise UnclosedError(start)


def statement_end(text: str, start: int) -> int:
    """An import or export runs to the first blank line outside its brackets."""
    depth = 0
    for found in _IN_JAVASCRIPT.finditer(text, start):
        depth += bool(found["opens"]) - bool(found["closes"])
        if found["blank_line"] and depth <= 0:
            return start + len(text[start : found.start()].rstrip())
    if depth > 0:
        raise UnclosedError(start)
    return len(text.rstrip())


def read_tag(text: str, start: int, hide: Callable[[str], str]) -> tuple[int, str]:
    """Return the end of the tag at `start`, and the tag with each expression replaced by `hide`."""
    parts, at = ["<"], start + 1
    while not text.startswith(">", at):
        if text.startswith("{", at):
            end = expression_end(text, at)
            parts.append(hide(text[at:end]))
        elif found := _IN_TAG.match(text, at):
            end = found.end()
            parts.append(found[0])
        else:
            raise UnclosedError(start)
        at = end
    return at + 1, "".join([*parts, ">"])


def event_of(tag: str) -> Event:
    name = tag_name(tag)
    name = name.lower() if name[:1].islower() and "." not in name else COMPONENT + name.lower()
    if tag.startswith("</"):
        return Event("end", tag, name)
    attributes = {found[1].lower(): found[2] or found[3] or "" for found in _ATTRIBUTE.finditer(tag)}
    if "classname" in attributes:
        attributes["class"] = attributes["classname"]
    return Event("start", tag, name, attributes, tag[:-1].rstrip().endswith("/"))
