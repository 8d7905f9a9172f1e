"""Puts a segment's marks into its translation, by the word links. segment.py lists what the result must keep."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate

from topicbtg.data.markup.segment import CLOSE, OPEN, PROTECTED, STANDALONE, Mark, Segment
from topicbtg.data.markup.words import Word, overlapping

# Reordering can scatter the words of a pair, which then takes the run of target words that is worth most.
_OWN_WORD, _NESTED_WORD, _UNTAGGED_WORD, _RIVAL_WORD = 2, 8, -1, -4


@dataclass(eq=False)
class _Element:
    """A pair of tags, a standalone tag, or the whole segment."""

    depth: int
    marks: list[int]
    source: range = range(0)
    target: range = range(0)
    """Without words it is empty, and starts at the gap where the element stands."""
    trails: bool = False
    """Without words: it comes before the gap's white space."""
    children: list["_Element"] = field(default_factory=list)


def place_marks(
    segment: Segment,
    source: Sequence[Word],
    text: str,
    target: Sequence[Word],
    links: Sequence[Sequence[int]],
) -> Segment:
    """The translated `text` with the source segment's marks.

    `links` holds the source words of each target word. Protected spans are already in the target words.
    """
    elements = _elements(segment, source)
    root = elements[0]
    root.target = range(len(target))
    placer = _Placer(segment, elements, links)
    for element in elements:
        placer.place_children(element)
    return Segment.of(_pieces(segment, root, text, target))


def _elements(segment: Segment, source: Sequence[Word]) -> list[_Element]:
    """The whole segment and its tags, each before those inside it."""
    elements = [_Element(0, [], range(len(source)))]
    unclosed = elements[:]
    for number, mark in enumerate(segment.marks):
        if mark.kind in (OPEN, STANDALONE):
            elements.append(_Element(len(unclosed), []))
            unclosed[-1].children.append(elements[-1])
            unclosed.append(elements[-1])
        if mark.kind != PROTECTED:
            unclosed[-1].marks.append(number)
        if mark.kind in (CLOSE, STANDALONE):
            element = unclosed.pop()
            element.source = overlapping(source, segment.marks[element.marks[0]].offset, mark.offset)
    return elements


class _Placer:
    def __init__(self, segment: Segment, elements: list[_Element], links: Sequence[Sequence[int]]) -> None:
        self._segment = segment
        self._links = links
        self._targets: list[list[int]] = [[] for _ in elements[0].source]
        for position, sources in enumerate(links):
            for source in sources:
                self._targets[source].append(position)
        self._depths = [0] * len(self._targets)
        for element in elements:
            for source in element.source:
                self._depths[source] = max(self._depths[source], element.depth)

    def place_children(self, parent: _Element) -> None:
        taken: set[int] = set()
        closed_gaps: set[int] = set()
        for child in parent.children:
            if child.source and parent.target:
                is_all = child.source == parent.source and not taken
                child.target = parent.target if is_all else self._best_run(child, parent.target, taken)
                taken.update(child.target)
                closed_gaps.update(child.target[1:])
        for child in parent.children:
            if not child.target:
                self._place_in_gap(child, parent, closed_gaps)

    def _best_run(self, pair: _Element, within: range, taken: set[int]) -> range:
        linked = [
            position for source in pair.source for position in self._targets[source] if position in within
        ]
        best, best_worth, start, worth = range(0), 0, 0, 0
        for position in range(min(linked, default=0), max(linked, default=-1) + 1):
            if worth <= 0:
                start, worth = position, 0
            worth = 0 if position in taken else worth + self._worth(pair, self._links[position])
            if worth > best_worth:
                best, best_worth = range(start, position + 1), worth
        return best

    def _worth(self, pair: _Element, sources: Sequence[int]) -> int:
        if own := [self._depths[source] for source in sources if source in pair.source]:
            return _NESTED_WORD if max(own) > pair.depth else _OWN_WORD
        if any(self._depths[source] >= pair.depth for source in sources):
            return _RIVAL_WORD
        return _UNTAGGED_WORD if sources else 0

    def _place_in_gap(self, child: _Element, parent: _Element, closed_gaps: set[int]) -> None:
        text, offset = self._segment.text, self._segment.marks[child.marks[0]].offset
        touches_last, touches_next = (bool(text[at : at + 1].strip()) for at in (offset - 1, offset))
        following, first, last = child.source.start, parent.target.start, parent.target.stop
        if following <= parent.source.start or not parent.target:
            gap = first
        elif following >= parent.source.stop:
            gap = last
        else:
            if touches_last != touches_next and (linked := self._targets[following - touches_last]):
                wanted = linked[-1] + 1 if touches_last else linked[0]
                costs = [abs(gap - wanted) for gap in range(first, last + 1)]
            else:
                costs = self._crossings(following, parent.target)
            gap = min((cost, gap) for gap, cost in enumerate(costs, first) if gap not in closed_gaps)[1]
        child.target = range(gap, gap)
        child.trails = (touches_last or gap == last) if parent.target else parent.trails

    def _crossings(self, following: int, within: range) -> list[int]:
        """For each gap, how many more links than at the first it would leave on the wrong side of a tag."""
        changes = (sum(1 if source >= following else -1 for source in self._links[at]) for at in within)
        return list(accumulate(changes, initial=0))


def _tags_in_order(root: _Element) -> Iterator[tuple[int, int, bool]]:
    """Each tag's number, its gap, and whether it comes before the white space there."""
    waiting = [(root, False)]
    while waiting:
        element, closing = waiting.pop()
        trails = closing if element.target else element.trails
        gap = element.target.stop if closing else element.target.start
        for number in element.marks[1:] if closing else element.marks[:1]:
            yield number, gap, trails
        if not closing:
            children = sorted(element.children, key=lambda child: (child.target.start, child.target.stop))
            waiting += [(element, True), *((child, False) for child in reversed(children))]


def _pieces(segment: Segment, root: _Element, text: str, target: Sequence[Word]) -> Iterator[str | Mark]:
    gaps: list[list[tuple[int, bool]]] = [[] for _ in range(len(target) + 1)]
    for number, gap, trails in _tags_in_order(root):
        gaps[gap].append((number, trails))
    for gap, tags in enumerate(gaps):
        is_inside = 0 < gap < len(target)
        space = unwritten = text[target[gap - 1].end : target[gap].start] if is_inside else ""
        for number, trails in tags:
            if not trails:
                yield unwritten
                unwritten = ""
            # A tag that stands for something, such as an icon, keeps the spaces that set it off.
            spaced_before, spaced_after = _spaces_around(segment, number)
            yield " " * (spaced_before and 0 < gap == len(target))
            yield segment.marks[number]
            yield " " * (spaced_after and not trails and bool(space or gap == 0 < len(target)))
        yield unwritten
        if gap < len(target):
            yield from Segment(target[gap].text, target[gap].protected).pieces()


def _spaces_around(segment: Segment, number: int) -> tuple[bool, bool]:
    marks, text = segment.marks, segment.text
    if marks[number].kind != STANDALONE:
        return False, False
    start, offset = marks[number - 1].end if number else 0, marks[number].offset
    end = marks[number + 1].offset if number + 1 < len(marks) else len(text)
    return text[start:offset][-1:].isspace(), text[offset:end][:1].isspace()
