"""Chinese counts in ten-thousands (万) and hundred-millions (亿). English needs other digits for the same amount."""

import re
from decimal import Decimal

from topicbtg.data.characters import usual_characters

_NUMBER = re.compile(r"\d{1,3}(?:,\d{3})+|\d{1,9}(?:\.\d{1,6})?", re.ASCII)
_UNIT = re.compile("[万萬十百千]?[亿億]|[百千]?[万萬]")
_POWERS = {"十": 1, "百": 2, "千": 3, "万": 4, "萬": 4, "亿": 8, "億": 8}
_NAMES = ((12, "trillion"), (9, "billion"), (6, "million"))
_LATER_UNIT = re.compile(f"{_UNIT.pattern}|[百千]")
_RANGE = re.compile(r"([\d.,]+)([-~–—到至])([\d.,]+)")

_Reading = tuple[list[str], int, str]
"""The English words, the position after the tokens read, and what is left of the last of them."""


def has_myriads(line: str) -> bool:
    return "万" in line or "亿" in line or "萬" in line or "億" in line


def convert_myriads(tokens: list[str]) -> list[str]:
    """Rewrites `3.5 万` as `35,000`, and `12 亿美元` as `1.2 billion 美元`, for the decoder to carry over."""
    return [token for token, _ in trace_myriads(tokens)]


def trace_myriads(tokens: list[str]) -> list[tuple[str, range]]:
    """The converted tokens, each with the positions of those that it comes from."""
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
    """Adds up terms whose units fall, as in `1 亿 2000 万` and `3 万 5 千`."""
    total, end, rest, last_power = Decimal(0), start, "", None
    while not rest and end < len(tokens) and (number := _number(tokens[end])) is not None:
        power, after = _unit(tokens, end + 1, _UNIT if last_power is None else _LATER_UNIT)
        if last_power is None and not power:
            return None
        if last_power is not None:
            if last_power >= 4 and not power and number < 10:
                power_of_next_place = last_power - 1  # 3万5 is 35,000.
                return _in_english(total + number.scaleb(power_of_next_place)), end + 1, ""
            if number.scaleb(power) >= 10**last_power:
                break
        total += number.scaleb(power)
        end, rest, last_power = end + (2 if power else 1), after, power
    return (_in_english(total), end, rest) if last_power is not None else None


def _read_range(tokens: list[str], start: int) -> _Reading | None:
    """In `3-5 万` and `3 到 5 万` both ends share the unit. In `5000 到 2 万`, which would then fall, they do not."""
    for length in (1, 3):
        if match := _RANGE.fullmatch(usual_characters("".join(tokens[start : start + length]))):
            low, high = _number(match[1]), _number(match[3])
            power, rest = _unit(tokens, start + length, _UNIT)
            if power and low is not None and high is not None and low < high:
                words = [*_in_english(low.scaleb(power)), match[2], *_in_english(high.scaleb(power))]
                return words, start + length + 1, rest
    return None


def _number(token: str) -> Decimal | None:
    digits = usual_characters(token)
    return Decimal(digits.replace(",", "")) if _NUMBER.fullmatch(digits) else None


def _unit(tokens: list[str], index: int, units: re.Pattern[str]) -> tuple[int, str]:
    """The power of ten that a token starts with, or 0, and the rest of that token."""
    if index < len(tokens) and (unit := units.match(tokens[index])):
        return sum(_POWERS[sign] for sign in unit[0]), tokens[index][unit.end() :]
    return 0, ""


def _in_english(amount: Decimal) -> list[str]:
    for power, name in _NAMES:
        if amount >= 10**power:
            return [f"{amount.scaleb(-power).normalize():,f}", name]
    return [f"{amount.normalize():,f}"]
