"""Checks that a message's stored translation can stand in its place."""

import re
from collections.abc import Sequence
from itertools import count as counting

from topicbtg.data.markup import icu
from topicbtg.data.markup.layout import cells
from topicbtg.data.markup.passages import Escape
from topicbtg.data.markup.placeholders import Syntax, numbered


def fitted(source: str, syntax: Syntax, escape: Escape, may_omit: bool, stored: str) -> str | None:
    """The stored translation between the source's own white space. None if it has lost the layout or the syntax."""
    body, stored = source.strip(), stored.strip()
    try:
        needed, used = _arguments(body, syntax), _arguments(stored, syntax)
    except icu.InvalidMessageError:
        return None
    if not stored or not used <= needed or len(needed - used) > may_omit:
        return None
    has_lines = any(isinstance(part, str) and "\n" in part for part in cells(body))
    if has_lines and "\n" not in stored and not icu.parse(body):
        return None
    start = source.index(body)
    return escape(source[:start] + stored + source[start + len(body) :])


def _arguments(text: str, syntax: Syntax) -> set[str]:
    """What a message asks of its program, in a form that does not depend on the order of its words."""

    def names(nodes: Sequence[icu.Node]) -> set[str]:
        inner = (
            names(branch.nodes) for node in nodes if isinstance(node, icu.Choice) for branch in node.branches
        )
        return {node.name for node in nodes if not isinstance(node, str)}.union(*inner)

    if parsed := icu.parse(text):
        return names(parsed.nodes)
    places = counting()
    found = (
        each[0]
        for each in re.finditer(syntax.placeholder, text)
        if each[0] not in ("%%", *syntax.escapes.values())
    )
    return {
        (numbered(each, place := next(places)) or f"{place} {each}") if syntax.is_positional(each) else each
        for each in found
    }
