"""Pairs of inline tags in plain text, such as `<b>nom</b>`, OmegaT's `<f0>…</f0>`, `<0>…</0>` and `[b]…[/b]`."""

import re
from collections.abc import Iterator
from dataclasses import replace

from topicbtg.data.markup.segment import CLOSE, OPEN, PROTECTED, Mark, Segment

_TAG = re.compile(
    r"`[^`\n]{1,1000}+`"  # Tags in a code span are text.
    r"|</(?P<closes>[\w:.-]{1,64}+) ?>|\[/(?P<closes_code>[A-Za-z]{1,10}+)\]|<(?P<closes_number>[0-9]{1,3})\}"
    r"""|<(?P<opens>[\w:.-]{1,64}+)(?: (?:"[^"]{0,500}+"|'[^']{0,500}+'|[^<>]){0,500}+)?(?<!/)>"""
    r"|\[(?P<opens_code>[A-Za-z]{1,10}+)(?:=[^\[\]]{1,500}+)?\]|\{(?P<opens_number>[0-9]{1,3})>",
    re.ASCII,
)
_PLACEHOLDER = re.compile(r"\[X[0-9]{1,6}X\]")
"""What Weblate sends in place of a message's placeholder."""
_WORD = re.compile(r"\S")
_LONGEST_CODE = 1000
_HOLD_CODE = frozenset({"code", "kbd", "samp", "tt", "var", "script", "style"})


def with_inline_tags(segment: Segment) -> Segment:
    """A segment without marks, with each pair of tags in its text turned into marks. Their payloads are the tags.

    A tag without a partner, and a pair round nothing, stay in the text and are copied as literals.
    """
    text = segment.text
    if "<" not in text and "[" not in text:
        return segment
    edges = [edge for pair in _pairs(text) for edge in pair]
    edges += ((*found.span(), Mark(PROTECTED, None, found[0])) for found in _PLACEHOLDER.finditer(text))
    edges.sort(key=lambda edge: edge[0])
    pieces: list[str | Mark] = []
    done = 0
    for start, end, mark in edges:
        if start >= done:  # Otherwise the tag is inside code.
            pieces += text[done:start], mark
            done = end
    if not pieces:
        return segment
    marked = Segment.of([*pieces, text[done:]])
    return replace(segment, text=marked.text, marks=marked.marks)


def _pairs(text: str) -> Iterator[list[tuple[int, int, Mark]]]:
    """Well-nested pairs, as the marks that stand for each with their spans."""
    waiting: list[tuple[str, re.Match[str]]] = []
    depths: dict[str, list[int]] = {}
    for tag in _TAG.finditer(text):
        if tag.lastgroup is None:
            continue
        role, _, syntax = tag.lastgroup.partition("_")
        name = f"{syntax} {tag[tag.lastgroup].lower()}".lstrip()
        if role == "opens":
            depths.setdefault(name, []).append(len(waiting))
            waiting.append((name, tag))
        elif depths.get(name):
            opening = waiting[depths[name][-1]][1]
            for _ in range(len(waiting) - depths[name][-1]):
                depths[waiting.pop()[0]].pop()
            if _WORD.search(text, opening.end(), tag.start()):
                marks = [(*opening.span(), Mark(OPEN, opening[0])), (*tag.span(), Mark(CLOSE, tag[0]))]
                if name in _HOLD_CODE and tag.start() - opening.end() <= _LONGEST_CODE:
                    marks = [
                        (opening.start(), tag.end(), Mark(PROTECTED, None, text[opening.start() : tag.end()]))
                    ]
                yield marks


def with_tags_written(segment: Segment) -> str:
    return "".join(
        piece if isinstance(piece, str) else piece.text or piece.payload for piece in segment.pieces()
    )


def tag_insertions(segment: Segment) -> list[tuple[int, int]]:
    """The offset and the length of each tag that `with_tags_written` puts into the text."""
    return [(mark.offset, len(mark.payload)) for mark in segment.marks if mark.kind != PROTECTED]
