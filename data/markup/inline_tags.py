"""Pairs of inline tags in plain text, such as `<b>nom</b>`, OmegaT's `<f0>…</f0>`, `<0>…</0>` and `[b]…[/b]`."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

from topicbtg.data.markup.plain_placeholders import Span, syntax_spans
from topicbtg.data.markup.segment import CLOSE, OPEN, PROTECTED, Mark, Segment

_TAG = re.compile(
    r"`[^`\n]{1,1000}+`"  # Tags in a code span are text.
    r"|</(?P<closes>[\w:.-]{1,64}+) ?>|\[/(?P<closes_code>[A-Za-z]{1,10}+)\]|<(?P<closes_number>[0-9]{1,3})\}"
    r"""|<(?P<opens>[\w:.-]{1,64}+)(?: (?:"[^"]{0,500}+"|'[^']{0,500}+'|[^<>]){0,500}+)?(?<!/)>"""
    r"|\[(?P<opens_code>[A-Za-z]{1,10}+)(?:=[^\[\]]{1,500}+)?\]|\{(?P<opens_number>[0-9]{1,3})>",
    re.ASCII,
)
_MAY_HAVE_MARKUP = re.compile(r"[<\[{\\]|%(?:\(|[0-9$]{0,3}')")
_WORD = re.compile(r"\S")
_LONGEST_CODE = 1000
_HOLD_CODE = frozenset({"code", "kbd", "samp", "tt", "var", "script", "style"})


def with_inline_tags(segment: Segment) -> Segment:
    """A segment without marks, with each pair of tags in its text turned into marks. Their payloads are the tags.

    A tag without a partner, and a pair round nothing, stay in the text and are copied as literals. A program's
    syntax that is no literal, such as `{n, number}`, becomes a protected span.
    """
    text = segment.text
    if not _MAY_HAVE_MARKUP.search(text):
        return segment
    edges = [edge for pair in _pairs(text) for edge in pair]
    edges += _syntax_outside(edges, text)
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


def _syntax_outside(tags: list[Span], text: str) -> list[Span]:
    """The spans of a program's syntax that touch no tag and no code span, as those are copied whole."""
    if not (spans := list(syntax_spans(text))):
        return []
    literals = (found.span() for found in _TAG.finditer(text) if found[0][0] in "`<")
    taken = bytearray(len(text))
    for start, end in chain(literals, (tag[:2] for tag in tags)):
        taken[start:end] = b"\1" * (end - start)
    return [span for span in spans if not any(taken[span[0] : span[1]])]


def _pairs(text: str) -> Iterator[list[Span]]:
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
