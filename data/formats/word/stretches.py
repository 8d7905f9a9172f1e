"""From a paragraph's items to segments for the translator, and from their translations back to items."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from topicbtg.data.formats.word.formatting import Format, plain_format
from topicbtg.data.formats.word.items import DEEPEST_PAIR, Item, Kind
from topicbtg.data.markup.segment import CLOSE, OPEN, PROTECTED, STANDALONE, Mark, Segment
from topicbtg.data.markup.tags import STAND_IN

_UNPAIRED: dict[Kind, Kind] = {"open": "break", "close": "break", "start": "anchor", "end": "anchor"}


@dataclass(frozen=True)
class _Meaning:
    """What a mark stands for: an item to write, and for an opening mark the format of the words inside."""

    item: Item | None = None
    format: Format | None = None


class Stretch:
    """The items between two breaks, which are translated as one segment.

    A mark's payload is only a number, so the two copies of a text box give equal segments.
    """

    def __init__(self, items: Sequence[Item]) -> None:
        self.items = items
        self._meanings: list[_Meaning] = []
        self._format = plain_format(_own_texts(items)) or Format()
        # The translator keeps no white space at a segment's edges.
        self._before, inner, self._after = _stripped(self._pieces(_with_words_whole(items), self._format))
        self.segment = Segment.of(inner)

    def translated_items(self, translation: Segment) -> list[Item]:
        """Returns the translation as items. Its texts have no XML yet."""
        formats, items = [self._format], []
        for piece in (self._before, *translation.pieces(), self._after):
            if isinstance(piece, str):
                items += [Item("text", (), " ".join(piece.split("\n")), formats[-1])] if piece else []
                continue
            meaning = self._meanings[int(piece.payload)]
            items += [meaning.item] if meaning.item else []
            if piece.kind == OPEN:
                formats.append(meaning.format or formats[-1])
            elif piece.kind == CLOSE:
                formats.pop()
        return _with_starts_first(items)

    def _pieces(self, items: Sequence[Item], plain: Format) -> Iterator[str | Mark]:
        """Yields the pieces of items that are well nested. Each format but the plain one becomes a pair of marks."""
        children = list(_children(items))
        formats = _formats(children, plain)
        for format, group in groupby(zip(formats, children, strict=True), lambda each: each[0]):
            pieces = [piece for _, child in group for piece in self._child_pieces(child, format)]
            if format == plain:
                yield from pieces
                continue
            # A space at the edge of a format belongs between the words, whichever they turn out to be.
            before, inner, after = _stripped(pieces)
            yield from (
                before,
                Mark(OPEN, self._number(None, format)),
                *inner,
                Mark(CLOSE, self._number()),
                after,
            )

    def _child_pieces(self, child: Sequence[Item], format: Format) -> Iterator[str | Mark]:
        item = child[0]
        if len(child) > 1:
            inside = plain_format(_own_texts(child[1:-1])) or format
            yield Mark(OPEN, self._number(item, inside))
            yield from self._pieces(child[1:-1], inside)
            yield Mark(CLOSE, self._number(child[-1]))
        elif item.kind == "text":
            yield item.text
        elif item.kind == "word":
            yield Mark(PROTECTED, self._number(item), " ".join(item.text.split()) or STAND_IN)
        else:
            yield Mark(STANDALONE, self._number(item))

    def _number(self, item: Item | None = None, format: Format | None = None) -> str:
        self._meanings.append(_Meaning(item, format))
        return str(len(self._meanings) - 1)


def cut_at_breaks(items: Sequence[Item]) -> Iterator[Item | Stretch]:
    """Yields the stretches that hold words, and as they are the items between them."""
    for is_break, group in groupby(_nested(items), lambda item: item.kind == "break"):
        run = list(group)
        if is_break or not any(item.kind == "text" and any(map(str.isalpha, item.text)) for item in run):
            yield from run
            continue
        # What stands before the first word or after the last stays there, with the spaces round it.
        inner = [place for place, item in enumerate(run) if not _is_trimming(item)]
        first, last = inner[0], inner[-1] + 1
        yield from run[:first]
        yield Stretch(run[first:last])
        yield from run[last:]


def _with_words_whole(items: Sequence[Item]) -> list[Item]:
    """Moves an invisible anchor from inside a word to its end, where it does not cut the word in two.

    Word leaves a bookmark wherever the last edit was, and a corrected letter is a tracked deletion.
    """
    result: list[Item] = []
    held: list[Item] = []
    for item in items:
        is_in_word = bool(result) and result[-1].kind == "text" and result[-1].text[-1:].isalnum()
        if item.kind == "anchor" and item.is_invisible and is_in_word:
            held.append(item)
        elif held and item.kind == "text":
            rest = re.sub(r"^\w+", "", item.text)
            result += [replace(item, text=item.text.removesuffix(rest))] * (rest != item.text)
            if rest:
                result += *held, replace(item, text=rest)
                held = []
        else:
            result += *held, item
            held = []
    return result + held


def _stripped(pieces: Iterable[str | Mark]) -> tuple[str, list[str | Mark], str]:
    """Splits off the white space at both ends."""
    inner = list(Segment.of(pieces).pieces())
    before = after = ""
    if isinstance(first := inner[0], str):
        before, inner[0] = first[: len(first) - len(first.lstrip())], first.lstrip()
    if isinstance(last := inner[-1], str):
        inner[-1], after = last.rstrip(), last[len(last.rstrip()) :]
    return before, inner, after


def _is_trimming(item: Item) -> bool:
    return item.kind == "anchor" or (item.kind == "text" and not item.text.strip())


def _nested(items: Sequence[Item]) -> list[Item]:
    """Leaves only pairs that nest and hold no break. Other tags become breaks, and other ranges' marks anchors."""
    result = [replace(item, kind=_UNPAIRED[item.kind]) if item.kind in _UNPAIRED else item for item in items]
    waiting: list[int] = []
    texts_before, text_count = {}, 0
    for place, item in enumerate(items):
        if item.kind in ("text", "word"):
            text_count += 1
        elif item.kind in ("open", "start") and len(waiting) < DEEPEST_PAIR:
            waiting.append(place)
            texts_before[item.pair] = text_count, len(waiting) - 1
        elif item.kind in ("close", "end"):
            count, depth = texts_before.get(item.pair, (0, len(waiting)))
            is_waiting = depth < len(waiting) and items[waiting[depth]].pair == item.pair
            # A range gives way to the tags that it overlaps, and one round no text is only a place.
            is_range = item.kind == "end"
            if is_waiting and not (is_range and any(items[at].kind == "open" for at in waiting[depth:])):
                if count < text_count or not is_range:
                    result[waiting[depth]] = replace(items[waiting[depth]], kind="open")
                    result[place] = replace(item, kind="close")
                    del waiting[depth + 1 :]
                del waiting[depth]
            elif not is_range:
                waiting.clear()
        elif item.kind == "break":
            waiting.clear()
    return result


def _children(items: Sequence[Item]) -> Iterator[Sequence[Item]]:
    """Yields each outermost pair with all that it holds, and each other item alone."""
    depth = start = 0
    for place, item in enumerate(items):
        depth += (item.kind == "open") - (item.kind == "close")
        if depth == 0:
            yield items[start : place + 1]
            start = place + 1


def _own_texts(items: Sequence[Item]) -> Iterator[tuple[str, Format]]:
    return ((child[0].text, child[0].format) for child in _children(items) if child[0].kind == "text")


def _formats(children: Sequence[Sequence[Item]], plain: Format) -> list[Format]:
    """Gives each child a format. One without words takes its neighbours' if they agree, so as not to split them."""
    own = [
        child[0].format if child[0].kind == "text" and child[0].text.strip() else None for child in children
    ]
    formats: list[Format] = []
    for format, group in groupby(own):
        count = len(list(group))
        if format is None:
            is_inside = formats and own[len(formats) + count : len(formats) + count + 1] == formats[-1:]
            format = formats[-1] if is_inside else plain
        formats += [format] * count
    return formats


def _with_starts_first(items: list[Item]) -> list[Item]:
    """Swaps the marks of a range whose end the translation has put before its start."""
    places: dict[str, list[int]] = {}
    for place, item in enumerate(items):
        if item.kind == "anchor" and item.pair:
            places.setdefault(item.pair, []).append(place)
    for pair in places.values():
        for place, item in zip(pair, sorted((items[each] for each in pair), key=_source_place), strict=True):
            items[place] = item
    return items


def _source_place(item: Item) -> int:
    element = item.element
    return element.start if element else 0
