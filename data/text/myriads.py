"""Chinese and Japanese count in ten-thousands (万) and hundred-millions (亿). Other languages need other digits."""

import re
from collections.abc import Callable
from dataclasses import replace
from decimal import Decimal

from topicbtg.data.records import record
from topicbtg.data.text.characters import usual_characters

MYRIAD_LANGUAGES = ("zh", "ja")

_NUMBER = re.compile(r"\d{1,3}(?:,\d{3})+|\d{1,9}(?:\.\d{1,6})?", re.ASCII)
_UNIT = re.compile("[万萬十百千]?[亿億]|[百千]?[万萬]|[十百千](?!分)")
_POWERS = {"十": 1, "百": 2, "千": 3, "万": 4, "萬": 4, "亿": 8, "億": 8}
_NAMES = ((12, "trillion"), (9, "billion"), (6, "million"))
_RANGE = re.compile(r"([\d.,]+)([-~〜–—到至、或])([\d.,]+)")
_JAPANESE_UNIT = re.compile("[十百千]?[万億兆]")
_ZERO = "零"
"""Stands for the empty places inside one number."""
_LONGEST_AMOUNT = 20
"""In tokens."""
_YEARS = range(1000, 2100)
_AFTER_YEAR = re.compile("[财財学學]?年.*|[赛賽]季|[届屆版款]")
_AFTER_DIGIT = re.compile("(?:[年月季]|百分).*|[日天号號时時点點岁歲倍折成]|小[时時]")
"""The digit before one of these is a date, a time or a rate of its own."""

_Write = Callable[[Decimal], list[str]]
_Reading = tuple[list[str], int, str]
"""The amount's words, the position after the tokens read, and what is left of the last of them."""


@record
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
    return "万" in line or "亿" in line or "萬" in line or "億" in line or "兆" in line


def in_english(amount: Decimal) -> list[str]:
    for power, name in _NAMES:
        if amount >= 10**power:
            return [f"{amount.scaleb(-power).normalize():,f}", name]
    return [f"{amount.normalize():,f}"]


def trace_myriads(
    tokens: list[str], language: str = "zh", write: _Write = in_english
) -> list[tuple[str, range]]:
    """Rewrites `3.5 万` as `35,000`, and `12 亿美元` as `1.2 billion 美元`, for the decoder to carry over.

    Each new token comes with the positions of those that it replaces.
    """
    if language == "ja":
        joined, origins = _japanese_units(tokens)
        traced = trace_myriads(joined, "zh", write)
        return [(token, range(origins[run[0]].start, origins[run[-1]].stop)) for token, run in traced]
    converted: list[tuple[str, range]] = []
    start = 0
    while start < len(tokens):
        reading = _read_range(tokens, start, write) or _read_amount(tokens, start, write)
        words, end, rest = reading or ([tokens[start]], start + 1, "")
        converted += [(word, range(start, end)) for word in words]
        if rest:
            converted.append((rest, range(end - 1, end)))
        start = end
    return converted


def _read_amount(tokens: list[str], start: int, write: _Write) -> _Reading | None:
    """Adds up terms whose units fall, as in `1 亿 2000 万`, `3 万 5 千` and `1 万零 20`."""
    if tokens[start][0] in "-+" and tokens[start][1:2].isdigit():
        unsigned = _read_amount([tokens[start][1:], *tokens[start + 1 : start + _LONGEST_AMOUNT]], 0, write)
        if unsigned is None:
            return None
        words, length, rest = unsigned
        return [tokens[start][0] + words[0], *words[1:]], start + length, rest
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
    return write(total), last.end, last.rest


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


def _read_range(tokens: list[str], start: int, write: _Write) -> _Reading | None:
    """In `3-5 万`, `3 、 4 万` and `3 到 5 万` the ends share the unit. Not so in `5000 到 2 万`, which would fall."""
    for length in (1, 3):
        if match := _RANGE.fullmatch(usual_characters("".join(tokens[start : start + length]))):
            low, high = _number(match[1]), _number(match[3])
            power, myriad, rest = _unit(tokens, start + length)
            if myriad and low is not None and high is not None and low < high:
                if match[2] == "、" and high - low != 1:
                    return None  # Only neighbours, "three or four", make a rough amount. Others are a list.
                words = [*write(low.scaleb(power)), match[2], *write(high.scaleb(power))]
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


def _japanese_units(tokens: list[str]) -> tuple[list[str], list[range]]:
    """Japanese is cut into letters, so 千 and 万 are joined here. Its 兆 is 万億, while in Chinese that is "mega"."""
    joined: list[str] = []
    origins: list[range] = []
    at = 0
    while at < len(tokens):
        after_digit = at > 0 and tokens[at - 1][-1].isdigit()
        unit = _JAPANESE_UNIT.match("".join(tokens[at : at + 2])) if after_digit else None
        length = len(unit[0]) if unit and unit[0][1:] != "兆" else 0
        joined.append("".join(tokens[at : at + length]).replace("兆", "万億") if length else tokens[at])
        origins.append(range(at, at + (length or 1)))
        at = origins[-1].stop
    return joined, origins
