"""A segment's tags and placeholders as short codes in its text, which a person can edit round and move.

    Press <b1>Save</b1> to write %s.<x2/>

A tag is a number, after its name if that is known. A placeholder stands as it is written. Any other protected span,
and a placeholder that would be ambiguous, stands in brackets: `⟦make install⟧`, `⟦%s⟧`, `⟦%s 2⟧`.
page/codes.js makes the same checks while the user types.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from html import unescape
from itertools import count
from typing import Literal

from pydantic import BaseModel, Field

from topicbtg.data.markup.inline_tags import with_inline_tags
from topicbtg.data.markup.passages import Passage
from topicbtg.data.markup.placeholders import PLACEHOLDER
from topicbtg.data.markup.segment import CLOSE, OPEN, PROTECTED, Mark, Segment
from topicbtg.data.markup.tags import STAND_IN

_TAG = re.compile(r"<[^<>]*>")
_TAG_NAME = re.compile(r"<([a-z]{1,6})[\s/>]")
_LONGEST_LABEL = 30
_STRAY = re.compile(r"</?[a-z]*[0-9]+/?>|[⟦⟧]|(?<![0-9%])%(?:[0-9]+\$)?[sd]|\{[A-Za-z0-9_]*\}")
# XML cannot hold control characters, and the formats give the others a meaning of their own.
_UNWRITABLE = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufdd0\ufdd1\ufffe\uffff\U000f0000-\U0010ffff]")


class Code(BaseModel):
    label: str = Field(min_length=1)
    kind: Literal["open", "close", "standalone", "protected"]
    covers: str = ""
    """The text of a protected span."""
    is_ordered: bool = False
    """Whether only its place among the other such codes says which value it takes."""
    is_count: bool = False
    """Whether it is the count of a plural form. Then it `covers` a number of that form, for the translator to see."""

    @property
    def mark(self) -> Mark:
        return Mark(self.kind, self.label, self.covers)


def codes_of(passage: Passage) -> list[Code]:
    """A code for each mark. No two have the same label, and no label can be taken for the segment's own text."""
    segment = passage.segment
    codes: list[Code] = []
    numbers = count(1)
    waiting: list[str] = []
    repeats: Counter[str] = Counter()
    markups = [passage.spell(mark.payload) if isinstance(mark.payload, str) else "" for mark in segment.marks]
    counts = {at: markup for at, markup in enumerate(markups) if _is_count(segment.marks[at], markup)}
    text = " ".join([segment.text, *counts.values()])
    for at, (mark, markup) in enumerate(zip(segment.marks, markups, strict=True)):
        # The translator sees a stand-in for code or a picture, which tells a person nothing.
        span = _words_in(markup) if mark.text == STAND_IN else counts.get(at, mark.text)
        if mark.kind == CLOSE:
            label = waiting.pop().replace("<", "</")
        elif span:
            label = next(_span_labels(span, text, repeats))
        else:
            named = _TAG_NAME.match(markup)
            name = named[1] if named else "g" if mark.kind == OPEN else "x"
            name = next(each for number in numbers if (each := f"{name}{number}") not in segment.text)
            label = f"<{name}>" if mark.kind == OPEN else f"<{name}/>"
        if mark.kind == OPEN:
            waiting.append(label)
        is_ordered = passage.is_ordered(mark)
        codes.append(
            Code(label=label, kind=mark.kind, covers=mark.text, is_ordered=is_ordered, is_count=at in counts)
        )
    return codes


def _is_count(mark: Mark, markup: str) -> bool:
    """Whether the translator sees a number where the file has a placeholder."""
    return mark.text.replace(".", "").isdigit() and markup.startswith(("%", "{", "$", "#"))


def _words_in(markup: str) -> str:
    text = _TAG.sub("", markup) if markup.startswith("<") else markup
    return "".join(filter(str.isprintable, unescape(text))).strip("` ")


def _span_labels(span: str, text: str, repeats: Counter[str]) -> Iterator[str]:
    is_placeholder = span[0] in "%{$" and span.isprintable() and PLACEHOLDER.fullmatch(span)
    if is_placeholder and text.count(span) == 1 and not repeats[span]:
        repeats[span] += 1
        yield span
    shown = " ".join(
        "".join(each if each.isprintable() and each not in "⟦⟧" else " " for each in span).split()
    )
    shown = shown[:_LONGEST_LABEL] + "…" * (len(shown) > _LONGEST_LABEL) or "·"
    # A span that ends in a number could be taken for the repeat of another.
    stem = shown.rstrip("0123456789 ")
    while True:
        repeats[stem] += 1
        label = f"⟦{shown}⟧" if repeats[stem] == 1 else f"⟦{shown} {repeats[stem]}⟧"
        if label not in text:
            yield label


def codes_in(line: str) -> list[Code]:
    """The tags and placeholders that plain text spells out. Each is its own label, so labels can repeat."""
    marks = with_inline_tags(Segment(line)).marks
    tags = [Code(label=mark.payload, kind=mark.kind) for mark in marks if mark.kind != PROTECTED]
    rest = "\n".join(split(line, tags)[::2])
    # Prose has "$5" and "50%ig".
    found = (
        each for each in PLACEHOLDER.finditer(rest) if not rest[each.start() - 1 : each.start()].isdigit()
    )
    return tags + [
        Code(label=each[0], kind=PROTECTED, covers=each[0]) for each in found if each[0][0] in "%{"
    ]


def labelled(segment: Segment, codes: Sequence[Code]) -> Segment:
    """The segment with each mark's label as its payload, so that `passages.written` gives its text with codes."""
    marks = (replace(mark, payload=code.label) for mark, code in zip(segment.marks, codes, strict=True))
    return replace(segment, marks=tuple(marks))


def split(text: str, codes: Sequence[Code]) -> list[str]:
    """Plain text at the even positions, and labels at the odd ones."""
    labels = sorted({code.label for code in codes}, key=len, reverse=True)
    return re.split(f"({'|'.join(map(re.escape, labels))})", text) if labels else [text]


def parsed(text: str, codes: Sequence[Code], marks: Sequence[Mark]) -> Segment:
    """The segment that a text with codes stands for. `marks` has one for each code."""
    by_label = {code.label: mark for code, mark in zip(codes, marks, strict=True)}
    return Segment.of(by_label[part] if at % 2 else part for at, part in enumerate(split(text, codes)))


def fault(target: str, source: str, codes: Sequence[Code]) -> str | None:
    """Why a translation cannot be written into the file, in words that follow "The translation"."""
    parts, own_text = split(target, codes), "\n".join(split(source, codes)[::2])
    labels, text = parts[1::2], "\n".join(parts[::2])
    if not target.strip():
        return "is empty"
    if missing := Counter(code.label for code in codes) - Counter(labels):
        return f"lacks {' '.join(missing)}"
    if repeated := Counter(labels) - Counter(code.label for code in codes):
        return f"repeats {' '.join(repeated)}"
    if stray := next((each for each in _STRAY.findall(text) if each not in own_text), None):
        return f"has {stray}, which the source has not"
    if sign := next((each for each in _UNWRITABLE.findall(text) if each not in own_text), None):
        return f"has the character U+{ord(sign):04X}, which a file cannot hold"
    ordered = [code.label for code in codes if code.is_ordered]
    if ordered != list(filter(set(ordered).__contains__, labels)):
        return f"must keep {' '.join(ordered)} in this order"
    return _nesting_fault(labels, codes)


def _nesting_fault(labels: Sequence[str], codes: Sequence[Code]) -> str | None:
    parents: dict[str, str | None] = {}
    openers: dict[str, str] = {}
    waiting: list[str] = []
    for code in codes:
        if code.kind == OPEN:
            parents[code.label] = waiting[-1] if waiting else None
            waiting.append(code.label)
        elif code.kind == CLOSE and waiting:
            openers[code.label] = waiting.pop()
    for label in labels:
        if label in parents:
            if parents[label] not in (None, *waiting):
                return f"must keep {label} inside {parents[label]}"
            waiting.append(label)
        elif label in openers and (not waiting or waiting.pop() != openers[label]):
            return f"has {label} where it does not close {openers[label]}"
    return None
