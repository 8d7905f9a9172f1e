"""Chinese counts in ten-thousands (万) and hundred-millions (亿). English needs other digits for the same amount."""

import re
from dataclasses import dataclass, replace
from decimal import Decimal

from topicbtg.data.text.characters import usual_characters

_NUMBER = re.compile(r"\d{1,3}(?:,\d{3})+|\d{1,9}(?:\.\d{1,6})?", re.ASCII)
_UNIT = re.compile("[万萬十百千]?[亿億]|[百千]?[万萬]|[十百千](?!分)")
_POWERS = {"十": 1, "百": 2, "千": 3, "万": 4, "萬": 4, "亿": 8, "億": 8}
_NAMES = ((12, "trillion"), (9, "billion"), (6, "million"))
_RANGE = re.compile(r"([\d.,]+)([-~–—到至])([\d.,]+)")
_ZERO = "零"
"""Stands for the empty places inside one number."""
_YEARS = range(1000, 2100)
_AFTER_YEAR = re.compile("[财財学學]?年.*|[赛賽]季|[届屆版款]")
_AFTER_DIGIT = re.compile("(?:[年月季]|百分).*|[日天号號时時点點岁歲倍折成]|小[时時]")
"""The digit before one of these is a date, a time or a rate of its own."""

_Reading = tuple[list[str], int, str]
"""The English words, the position after the tokens read, and what is left of the last of them."""


@dataclass(frozen=True)
class _Term:
    """A number and its unit, which is a power of ten."""

    number: Decimal
    power: int
    myriad: int
    """The power of the 万 or 亿 that ends the unit, or 0."""
    end: int
    rest: str

    @property
    def value(self) -> Decimal:
        return self.number.scaleb(self.power)


def has_myriads(line: str) -> bool:
    return "万" in line or "亿" in line or "萬" in line or "億" in line


def trace_myriads(tokens: list[str]) -> list[tuple[str, range]]:
    """Rewrites `3.5 万` as `35,000`, and `12 亿美元` as `1.2 billion 美元`, for the decoder to carry over.

    Each new token comes with the positions of those that it replaces.
    """
    converted: list[tuple[str, range]] = []
    start = 0
    while start < len(tokens):
        words, end, rest = (
            _read_range(tokens, start) or _read_amount(tokens, start) or ([tokens[start]], start + 1, "")
        )
        converted += [(word, range(start, end)) for word in words]
        if rest:
            converted.append((rest, range(end - 1, end)))
        start = end
    return converted


def _read_amount(tokens: list[str], start: int) -> _Reading | None:
    """Adds up terms whose units fall, as in `1 亿 2000 万`, `3 万 5 千` and `1 万零 20`."""
    last = _term(tokens, start)
    if last is None or not last.myriad:
        return None
    total = last.value
    # Nothing can be added to 3.5万, whose next place is taken.
    while last.power and last.number % 1 == 0:
        zero_is_apart = not last.rest and tokens[last.end : last.end + 1] == [_ZERO]
        term = _term(tokens, last.end + zero_is_apart) if last.rest in ("", _ZERO) else None
        if term is None:
            break
        after = usual_characters("".join(tokens[term.end : term.end + 1]))
        is_explicit = term.power or last.rest or zero_is_apart
        value = term.value if is_explicit else _remainder(total, last, term.number, after)
        if not 0 < value < 10**last.power:
            break
        total, last = total + value, term
    return _in_english(total), last.end, last.rest


def _term(tokens: list[str], start: int, below: int = _POWERS["亿"]) -> _Term | None:
    """A term with a power `below` this may share the next one's myriad: in `2 千 5 百万` the 2 counts 千万."""
    if start == len(tokens) or (number := _number(tokens[start])) is None:
        return None
    power, myriad, rest = _unit(tokens, start + 1)
    term = _Term(number, power, myriad, start + (2 if power else 1), rest)
    following = _term(tokens, term.end, power) if 0 < power < below and not rest else None
    if following and following.myriad > power and following.value.adjusted() == following.myriad + power - 1:
        return replace(term, power=power + following.myriad, myriad=following.myriad)
    return term


def _remainder(total: Decimal, last: _Term, number: Decimal, after: str) -> Decimal:
    """What a number without a unit adds to the amount before it: 0 if it is more likely a number of its own."""
    if after == "%":
        return Decimal(0)
    if number < 10:  # 3万5 is 35,000.
        is_short_form = number % 1 == 0 and last.number < 100 and not _AFTER_DIGIT.fullmatch(after)
        return number.scaleb(last.power - 1) * is_short_form
    # 1万2000年 is a span of years, which is never given as exactly as 100万2019年 would be.
    is_exact = len((total + number).normalize().as_tuple().digits) > 3
    is_year = int(number) in _YEARS and is_exact and _AFTER_YEAR.fullmatch(after)
    # Writers drop the 零 for one empty place, as in 1万200, but not for more.
    return number * (number.adjusted() >= last.power - 2 and not is_year)


def _read_range(tokens: list[str], start: int) -> _Reading | None:
    """In `3-5 万` and `3 到 5 万` both ends share the unit. In `5000 到 2 万`, which would then fall, they do not."""
    for length in (1, 3):
        if match := _RANGE.fullmatch(usual_characters("".join(tokens[start : start + length]))):
            low, high = _number(match[1]), _number(match[3])
            power, myriad, rest = _unit(tokens, start + length)
            if myriad and low is not None and high is not None and low < high:
                words = [*_in_english(low.scaleb(power)), match[2], *_in_english(high.scaleb(power))]
                return words, start + length + 1, rest
    return None


def _number(token: str) -> Decimal | None:
    digits = usual_characters(token)
    return Decimal(digits.replace(",", "")) if _NUMBER.fullmatch(digits) else None


def _unit(tokens: list[str], index: int) -> tuple[int, int, str]:
    """The power of ten that a token starts with, that of its myriad, and the rest of the token. 0 is none."""
    if index < len(tokens) and (unit := _UNIT.match(tokens[index])):
        powers = [_POWERS[sign] for sign in unit[0]]
        return sum(powers), powers[-1] if powers[-1] >= _POWERS["万"] else 0, tokens[index][unit.end() :]
    return 0, 0, ""


def _in_english(amount: Decimal) -> list[str]:
    for power, name in _NAMES:
        if amount >= 10**power:
            return [f"{amount.scaleb(-power).normalize():,f}", name]
    return [f"{amount.normalize():,f}"]
