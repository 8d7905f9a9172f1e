"""The habits of the training text: how its translators write quotes, signs, spaces, capitals and accelerators.

A habit is the commonest answer to a question. A question is a few words, such as `gap 字 a` for "what stands
between a Han character and a Latin word?".

One corpus may hold the work of teams with different style guides, so a question is asked of a *register* of lines
first. The source shows the register: by the case of a line's start, since a program's lower-case errors differ from its
dialogs, and by the quotes that its document uses. The register `lower"` falls back on `lower`, and that on all lines.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import field
from functools import cache, cached_property
from typing import Self

from topicbtg.data.records import record
from topicbtg.data.text.characters import is_hangul, usual_characters
from topicbtg.data.text.signs import ELLIPSES, closing_of, gap_shapes, quote_pairs

WIDENED = frozenset(",.:;!?()")
"""The signs that Chinese and Japanese may write at full width."""
VARIES = "varies"
"""The answer about closing punctuation where translators disagree."""

_OPENING_QUOTE = re.compile(r"""["'`“‘«„「](?<![^\s(].)(?=\S)""")
_FEWEST_QUOTES = 3
_FEWEST_SIGHTINGS = 4
_FEWEST_IN_A_REGISTER = 12
_SURE_SHARE = 0.85
"""Closing punctuation is changed, or held to the source's, only where the training text nearly always does so."""


@record
class Habits:
    answers: dict[str, str] = field(default_factory=dict)

    @classmethod
    def read(cls, lines: Iterable[str]) -> Self:
        return cls(dict(line.split("\t", 1) for line in lines))

    def lines(self) -> list[str]:
        return [f"{question}\t{answer}" for question, answer in sorted(self.answers.items())]

    def answer(self, question: str, register: str = "") -> str | None:
        """None if the training text does not tell."""
        return _answer(self.answers, question, register)

    def gaps(self, register: str) -> dict[tuple[str, str], str]:
        """The white space between two tokens, by their `gap_shapes`."""
        gaps: dict[tuple[str, str], str] = {}
        for prefix in reversed(_prefixes(register)):
            gaps |= self._gaps_by_prefix.get(prefix, {})
        return gaps

    @cached_property
    def _gaps_by_prefix(self) -> dict[str, dict[tuple[str, str], str]]:
        by_prefix: dict[str, dict[tuple[str, str], str]] = {}
        for question, answer in self.answers.items():
            prefix, is_gap, shapes = question.partition("gap ")
            if is_gap:
                left, _, right = shapes.partition(" ")
                by_prefix.setdefault(prefix, {})[left, right] = answer
        return by_prefix


def _answer(answers: dict[str, str], question: str, register: str) -> str | None:
    for prefix in _prefixes(register):
        if (found := answers.get(prefix + question)) is not None:
            return found
    return None


@cache
def _prefixes(register: str) -> tuple[str, ...]:
    """What stands before a question of this register, and of each wider one."""
    return (f"{register}:", *_prefixes(_wider(register))) if register else ("",)


def _wider(register: str) -> str:
    return "" if register.isalpha() else register[:-1]


def register_of(source: Sequence[str], usual_quote: str) -> str:
    """The register of a line's tokens, in a document with this `usual_quote`."""
    for token in source:
        if token[0].isalpha():
            return ("lower" if token[0].islower() else "upper") + usual_quote
    return "upper" + usual_quote


def usual_quote(lines: Iterable[str]) -> str:
    """The commonest opening quote of a source document, or "" if it has too few to tell."""
    counts = Counter(_OPENING_QUOTE.findall("\n".join(lines)))
    return next((quote for quote, count in counts.most_common(1) if count >= _FEWEST_QUOTES), "")


def apostrophe_of(tokens: Iterable[str]) -> str:
    """The first apostrophe inside a word, or ""."""
    return next((sign for token in tokens if len(token) > 1 for sign in "'’" if sign in token), "")


def ellipsis_of(tokens: Iterable[str]) -> str:
    return next((token for token in tokens if token in ELLIPSES), "")


class HabitCounts:
    """Counts the answers that pairs of lines give."""

    def __init__(self) -> None:
        self._counts: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        self._in_document: Counter[tuple[str, str, str]] = Counter()

    def add(self, source: Sequence[str], target: Sequence[str], gaps: Sequence[str]) -> None:
        """Takes a pair's surface tokens, and the white space between each two of the target's."""
        case = register_of(source, "")
        self._in_document.update((case, *sighting) for sighting in _sightings(source, target, gaps))

    def end_document(self, quote: str) -> None:
        """`quote` is the usual one of the document whose pairs have been added."""
        for (case, question, answer), count in self._in_document.items():
            for register in {"", case, case + quote}:
                self._counts[register, question][answer] += count
        self._in_document.clear()

    def habits(self) -> dict[str, str]:
        """A register's answer is kept only where it differs from that of the wider one."""
        answers: dict[str, str] = {}
        for (register, question), counts in sorted(self._counts.items()):
            answer, count = max(counts.items(), key=lambda each: (each[1], each[0]))
            if count < (_FEWEST_IN_A_REGISTER if register else _FEWEST_SIGHTINGS):
                continue
            if question.startswith("closing") and count < _SURE_SHARE * counts.total():
                answer = VARIES
            if not register:
                answers[question] = answer
            elif answer != _answer(answers, question, _wider(register)):
                answers[f"{register}:{question}"] = answer
        return answers


def _sightings(
    source: Sequence[str], target: Sequence[str], gaps: Sequence[str]
) -> Iterator[tuple[str, str]]:
    pairs, openers = quote_pairs(target), [source[opening] for opening, _ in quote_pairs(source)]
    for number, (opening, closing) in enumerate(pairs):
        quotes = target[opening] + target[closing]
        if len(openers) == len(pairs):
            yield f"quotes {openers[number]}", quotes
        if quotes[0] not in "'‘`’":
            yield "quotes", quotes
    for name, form_of in (("ellipsis", ellipsis_of), ("apostrophe", apostrophe_of)):
        if form := form_of(target):
            yield from ((name, form), (f"{name} {form_of(source)}", form))
    if (kind := closing_of(source).kind) is not None and (own := closing_of(target)).kind is not None:
        yield f"closing {kind}", own.kind
        if own.kind:
            yield f"stop {own.kind}", usual_characters(target[own.position])

    shapes = gap_shapes(target, pairs)
    if "字" in shapes:
        for token in target:
            if len(token) == 1 and not token.isalnum() and (sign := usual_characters(token)) in WIDENED:
                yield f"width {sign}", token
    for left, right, gap in zip(shapes, shapes[1:], gaps, strict=False):
        # Only the language decides between two Latin words, or after a Korean one.
        if left and right and not (left == right == "a" or is_hangul(left[0])):
            yield f"gap {left} {right}", gap if gap in ("", "\xa0", "\u202f") else " "
