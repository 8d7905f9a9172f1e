"""Accelerators: the marked letter that picks a menu item or a button, as in `_Cancel`, `E&xit` or `開く(~O)`.

The marker would make its word unknown, so it is taken out before training and translating, and put back after.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from topicbtg.data.markup.segment import Segment
from topicbtg.data.markup.words import Word
from topicbtg.data.records import record
from topicbtg.data.text.characters import is_hangul, is_unspaced
from topicbtg.data.text.literals import is_literal

MARKERS = "_&~"

_LONGEST_LABEL = 300
_MARKER = re.compile(f"[{MARKERS}]")
_WRITTEN_MARKER = f"(?P<marker>&amp;|[{MARKERS}])"
_APPENDED = re.compile(rf" ?[(（]{_WRITTEN_MARKER}(?P<tail>[A-Za-z0-9])[)）]")
# A doubled marker is the sign itself, `&name;` is an entity, and `&name=` is part of a query.
_INSIDE = re.compile(
    rf"(?<![\w&~])(?<!&amp;)(?P<head>[^\W_]*+){_WRITTEN_MARKER}(?P<tail>[^\W_]++)(?![_&~=;])"
)
_CLOSING_EMPHASIS = re.compile(r"\w[_~](?!\w)")
_AROUND_WORDS = "\"'“”„‘’«»()[],.:;!?…"
_ENDINGS = frozenset([":", "：", "...", "…", "?", "？", ".", "。", "!", "！"])
_SHORTEST_WORD = 3


@record
class Accelerator:
    written: str
    """The marker as the text spells it. Rich text escapes `&` as `&amp;`."""
    key: str
    start: int
    end: int
    """The span to take out of the text: the marker, or the whole of an appended `(_C)`."""
    head: str = ""
    tail: str = ""
    """The marked word before and after the marker. An appended accelerator has neither."""

    @property
    def marker(self) -> str:
        return self.written[0]

    @property
    def word(self) -> str:
        return self.head + self.written + self.tail

    def removed_from(self, text: str) -> str:
        return text[: self.start] + text[self.end :]


@record
class Style:
    """How the target language writes accelerators."""

    is_appended: bool
    """`キャンセル(_C)`, for a script whose letters are not on the keys."""
    gap: str = ""
    """What stands before the bracket."""


def find_accelerator(segment: Segment, is_word: Callable[[str], bool]) -> Accelerator | None:
    """The segment's one accelerator. `is_word` knows the language's words, which tells `Cl_ose` from `pg_dump`."""
    found = [
        each
        for each in _candidates(segment.text)
        if _is_likely(each, is_word)
        and not any(mark.offset <= each.start < mark.end for mark in segment.marks)
    ]
    return found[0] if len(found) == 1 else None


def without_accelerator(segment: Segment, accelerator: Accelerator) -> Segment:
    def moved(offset: int) -> int:
        return min(offset, max(accelerator.start, offset - (accelerator.end - accelerator.start)))

    marks = tuple(replace(mark, offset=moved(mark.offset)) for mark in segment.marks)
    return replace(segment, text=accelerator.removed_from(segment.text), marks=marks)


def paired_accelerators(source: str, target: str) -> tuple[Accelerator | None, Accelerator | None]:
    """The accelerators of a training pair. No dictionary is needed, as a translator copies a name such as `pg_dump`."""
    own, other = _uncopied(source, target), _uncopied(target, source)
    is_name = own and own.marker == "&" and own.head and own.word.isupper()  # R&D becomes F&E.
    if own and other and own.marker == other.marker and not is_name:
        return own, other
    # A translator may drop or add an accelerator.
    own, other = (each if each and (_is_certain(each) or not each.head) else None for each in (own, other))
    return own, other


def with_accelerator(
    words: Sequence[Word], preferred: Sequence[int], accelerator: Accelerator, style: Style
) -> tuple[int, int, str]:
    """Where a translation takes its accelerator: a word's position, an offset in it, and the text to insert there.

    `preferred` are the positions of the words that translate the marked one.
    """
    order = [*preferred, *range(len(words))]
    letters = [(at, offset, letter) for at in order for offset, letter in _markable(words[at])]
    if letters and not style.is_appended:
        at, offset, initial = letters[0]
        # An inner letter is marked because the initial is taken. If the initial is still the same, so is the key.
        if accelerator.head[:1].lower() == initial.lower():
            same = (each for each in letters if each[2].lower() == accelerator.key.lower())
            at, offset, _ = next(same, letters[0])
        return at, offset, accelerator.written
    at = len(words) - 1
    while at and words[at].text in _ENDINGS:
        at -= 1
    return at, len(words[at].text), f"{style.gap}({accelerator.written}{accelerator.key.upper()})"


def _candidates(text: str) -> Iterator[Accelerator]:
    """What has the shape of an accelerator, and is no part of a path, an address or code."""
    if len(text) > _LONGEST_LABEL or not _MARKER.search(text):
        return
    if appended := _APPENDED.search(text):
        if appended.start() and (appended["tail"].isupper() or not text.isascii()):  # Unlike free(&p).
            yield Accelerator(appended["marker"], appended["tail"], *appended.span())
        return
    for found in () if _CLOSING_EMPHASIS.search(text) else _INSIDE.finditer(text):
        before, after = text[: found.start("marker")], text[found.end("marker") :]
        chunk = before.rpartition(" ")[2] + after.partition(" ")[0]
        if not is_literal(chunk.strip(_AROUND_WORDS)) and before.count("`") % 2 == 0:
            span = found.span("marker")
            yield Accelerator(found["marker"], found["tail"][0], *span, found["head"], found["tail"])


def _uncopied(text: str, translation: str) -> Accelerator | None:
    found = [each for each in _candidates(text) if _is_certain(each) or each.word not in translation]
    return found[0] if len(found) == 1 else None


def _is_certain(candidate: Accelerator) -> bool:
    """Whether the shape alone decides: `(_C)`, `_Cancel` and `Cl_ose`, but not `_exit` or `R&D`."""
    head, tail = candidate.head, candidate.tail
    if head:
        return head.istitle() and tail.islower()
    return not tail or tail[0].isupper() or (len(tail) == 1 and candidate.marker == "_")


def _is_likely(candidate: Accelerator, is_word: Callable[[str], bool]) -> bool:
    head, tail = candidate.head, candidate.tail
    if not head:
        if tail[:1].isdigit():
            return candidate.marker != "~"  # ~5 minutes
        # A name such as _exit is a word of the training text, marker and all.
        is_name = candidate.start == 0 and tail.islower() and is_word(candidate.word)
        return not is_name and (_is_certain(candidate) or candidate.marker != "~" or is_word(tail))
    are_words = all(len(part) >= _SHORTEST_WORD and is_word(part) for part in (head, tail))
    if (head + tail).isupper():  # U_RL, but not R&D or AT&T
        return (len(tail) > 1 or candidate.marker == "_") and is_word(head + tail) and not are_words
    if is_word(head + tail):  # Book_marks, but not file_name
        return not are_words or head.istitle()
    return _is_certain(candidate) and not are_words


def _markable(word: Word) -> Iterator[tuple[int, str]]:
    if word.protected or is_literal(word.text) or _MARKER.search(word.text):
        return
    for offset, letter in enumerate(word.text):
        if letter.isalnum() and not is_unspaced(letter) and not is_hangul(letter):
            yield offset, letter
