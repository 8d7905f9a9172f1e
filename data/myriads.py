"""Chinese counts in ten-thousands (万) and hundred-millions (亿). English needs other digits for the same amount."""

import re
from decimal import Decimal

_NUMBER = re.compile(r"\d{1,3}(?:,\d{3})+|\d{1,9}(?:\.\d{1,6})?", re.ASCII)
_UNIT = re.compile("万亿|千万|百万|万|十亿|百亿|千亿|亿")
_POWERS = {"十": 1, "百": 2, "千": 3, "万": 4, "亿": 8}
_NAMES = ((12, "trillion"), (9, "billion"), (6, "million"))
_MORE_DIGITS = re.compile(r"[\d千百]")


def convert_myriads(tokens: list[str]) -> list[str]:
    """Rewrites `3.5 万` as `35,000`, and `12 亿美元` as `1.2 billion 美元`, for the decoder to carry over."""
    converted: list[str] = []
    for index, token in enumerate(tokens):
        unit = _UNIT.match(token) if converted else None
        if unit and _NUMBER.fullmatch(converted[-1]):
            rest = token[unit.end() :]
            # In 3万5千 the amount goes on.
            if not _MORE_DIGITS.match(rest or "".join(tokens[index + 1 : index + 2])):
                amount = Decimal(converted.pop().replace(",", "")).scaleb(
                    sum(_POWERS[sign] for sign in unit[0])
                )
                converted += [*_in_english(amount), rest] if rest else _in_english(amount)
                continue
        converted.append(token)
    return converted


def _in_english(amount: Decimal) -> list[str]:
    for power, name in _NAMES:
        if amount >= 10**power:
            return [f"{amount.scaleb(-power).normalize():,f}", name]
    return [f"{amount.normalize():,f}"]
