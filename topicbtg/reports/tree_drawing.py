"""A sentence as SVG: its BTG tree above the source phrases, and the translation below, joined by word links."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from rich.cells import cell_len

from topicbtg.data.markup.words import Word, located
from topicbtg.reports.elements import Element, tag
from topicbtg.reports.explanation import Line
from topicbtg.reports.text import printable
from topicbtg.translation.details import Node, Phrase

_LEVEL, _BOX, _BAND, _GAP, _MARGIN = 24, 28, 36, 8, 12
# The reader's font is unknown, so each word is centred in a slot that is wide enough in any usual one.
_COLUMN, _PADDING = 7.8, 12
_WIDEST, _WIDEST_PHRASE, _SMALLEST_SCALE = 380, 900, 0.86


@dataclass(frozen=True)
class _Box:
    left: float
    right: float
    words: dict[int, tuple[str, float]]
    """By position among the line's tokens: the text and its centre."""

    @property
    def centre(self) -> float:
        return (self.left + self.right) / 2


def draw_trees(line: Line, topic_class: Callable[[int | None], str | None]) -> Iterator[Element]:
    drawing = _Drawing(line, topic_class)
    return (tag("div", drawing.wrapped(tree), class_="sentence scroll") for tree in line.details.trees)


class _Drawing:
    def __init__(self, line: Line, topic_class: Callable[[int | None], str | None]) -> None:
        details = line.details
        self._word_class: Callable[[int], str | None] = lambda at: topic_class(details.word_topics[at])
        self._sources = list(located(details.source_tokens, line.source))
        self._targets = list(located(details.target_tokens, line.text))
        self._links: dict[int, list[int]] = {}
        for source, target in details.links:
            self._links.setdefault(source, []).append(target)

    def wrapped(self, tree: Node | Phrase) -> Element:
        """One picture if the tree fits a phone. Otherwise a frame in which its children's pictures wrap like words."""
        above = _row([(p, p.source_span, p.source_token_span) for p in _leaves(tree, False)], self._sources)
        below = _row([(p, p.target_span, p.target_token_span) for p in _leaves(tree, True)], self._targets)
        width = max(box.right for box in (*above.values(), *below.values())) + 1
        if width <= _WIDEST:
            return self._picture(tree, above, below, width)
        if isinstance(tree, Phrase):
            # A picture cannot wrap, so where it does not fit the pair is shown as text.
            picture = [self._picture(tree, above, below, width)] if width <= _WIDEST_PHRASE else []
            text = tag("div", (tag("div", side, dir="auto") for side in (tree.source, tree.target)))
            return tag("div", picture, text, class_="long-pair")
        children = [self.wrapped(child) for child in tree.children]
        if not tree.inverted:
            return tag("div", tag("small", "[ ] in this order"), children, class_="node straight")
        places = (f"Part {len(children) - at} of the translation" for at in range(len(children)))
        parts = (
            tag("div", tag("small", place), child) for place, child in zip(places, children, strict=True)
        )
        return tag("div", tag("small", "< > swapped"), parts, class_="node inverted")

    def _picture(
        self, tree: Node | Phrase, above: Mapping[int, _Box], below: Mapping[int, _Box], width: float
    ) -> Element:
        branches: list[Element] = []
        levels = _draw_branches(tree, above, branches)[1]
        height = levels * _LEVEL + (_MARGIN if levels else 1)
        return tag(
            "svg",
            branches,
            (_draw_pair(upper, below[key], self._links, self._word_class) for key, upper in above.items()),
            viewBox=f"0 {-height} {width:.0f} {height + 2 * _BOX + _BAND + 1}",
            style=f"width:{width:.0f}px;min-width:{width * _SMALLEST_SCALE:.0f}px",
            class_="tree",
            role="img",
            aria_label=", ".join(f"{each.source} → {each.target}" for each in _leaves(tree, False)),
        )


def _leaves(tree: Node | Phrase, in_target_order: bool) -> Iterator[Phrase]:
    if isinstance(tree, Phrase):
        yield tree
        return
    for child in tree.children[:: -1 if tree.inverted and in_target_order else 1]:
        yield from _leaves(child, in_target_order)


def _row(
    phrases: Sequence[tuple[Phrase, tuple[int, int], tuple[int, int]]], tokens: Sequence[Word]
) -> dict[int, _Box]:
    """A box for each phrase, by its `id`, given its span in characters and in tokens."""
    boxes, x = {}, 1.0
    for phrase, (start, end), token_span in phrases:
        left, words = x, {}
        for position in range(*token_span):
            token = tokens[position]
            text = token.text[max(start - token.start, 0) : end - token.start]
            width = _COLUMN * (cell_len(printable(text)) + sum(map(_is_broad, text)) / 2) + _PADDING
            words[position], x = (text, x + width / 2), x + width
        x = max(x, left + _PADDING)
        boxes[id(phrase)] = _Box(left, x, words)
        x += _GAP
    return boxes


def _is_broad(character: str) -> bool:
    return character.isupper() or character in "mw@%"


def _draw_branches(
    tree: Node | Phrase, boxes: Mapping[int, _Box], shapes: list[Element]
) -> tuple[float, int]:
    """Returns the root's x, and its level above the phrases."""
    if isinstance(tree, Phrase):
        return boxes[id(tree)].centre, 0
    children = [_draw_branches(child, boxes, shapes) for child in tree.children]
    level = 1 + max(below for _, below in children)
    first, last, y = children[0][0], children[-1][0], -level * _LEVEL
    # A stem ends at the edge of a child's badge.
    stems = "".join(f"M{x:.1f} {y}V{-below * _LEVEL - 8 * (below > 0)}" for x, below in children)
    x, kind = (first + last) / 2, "inverted" if tree.inverted else "straight"
    shapes.append(
        tag(
            "g",
            tag("title", kind),
            tag("path", d=f"M{first:.1f} {y}H{last:.1f}{stems}"),
            tag("rect", x=x - 13, y=y - 8, width=26, height=16, rx=8),
            tag("text", "< >" if tree.inverted else "[ ]", x=x, y=y + 3.5),
            class_=kind,
        )
    )
    return x, level


def _draw_pair(
    upper: _Box, lower: _Box, links: Mapping[int, list[int]], word_class: Callable[[int], str | None]
) -> Iterator[Element]:
    top, middle, bottom = _BOX, _BOX + _BAND / 2, _BOX + _BAND

    def curve(start: float, end: float, y: float) -> str:
        return f"C{start:.1f} {middle} {end:.1f} {middle} {end:.1f} {y}"

    outline = f"M{upper.left:.1f} {top}{curve(upper.left, lower.left, bottom)}H{lower.right:.1f}"
    shapes = [tag("path", d=f"{outline}{curve(lower.right, upper.right, top)}Z", class_="band")]
    for box, y in ((upper, 0), (lower, bottom)):
        shapes.append(tag("rect", x=box.left, y=y, width=box.right - box.left, height=_BOX, rx=4))
        for position, (text, x) in box.words.items():
            shapes.append(
                tag("text", text, x=x, y=y + 19, class_=word_class(position) if box is upper else None)
            )
    for position, (_, x) in upper.words.items():
        for target in filter(lower.words.__contains__, links.get(position, ())):
            shapes.append(
                tag("path", d=f"M{x:.1f} {top}{curve(x, lower.words[target][1], bottom)}", class_="link")
            )
    yield tag("g", shapes, class_="pair")
