"""Chinese counts in ten-thousands (万) and hundred-millions (亿). English needs other digits for the same amount."""

import re
from decimal import Decimal

from topicbtg.data.characters import usual_characters

_NUMBER = re.compile(r"\d{1,3}(?:,\d{3})+|\d{1,9}(?:\.\d{1,6})?", re.ASCII)
_UNIT = re.compile("[万萬十百千]?[亿億]|[百千]?[万萬]")
_POWERS = {"十": 1, "百": 2, "千": 3, "万": 4, "萬": 4, "亿": 8, "億": 8}
_NAMES = ((12, "trillion"), (9, "billion"), (6, "million"))
_MORE_DIGITS = re.compile(r"[\d千百]")


def has_myriads(line: str) -> bool:
    return "万" in line or "亿" in line or "萬" in line or "億" in line


def convert_myriads(tokens: list[str]) -> list[str]:
    """Rewrites `3.5 万` as `35,000`, and `12 亿美元` as `1.2 billion 美元`, for the decoder to carry over."""
    return [token for token, _ in trace_myriads(tokens)]


def trace_myriads(tokens: list[str]) -> list[tuple[str, range]]:
    """The converted tokens, each with the positions of those that it comes from."""
    converted: list[tuple[str, range]] = []
    for index, token in enumerate(tokens):
        unit = _UNIT.match(token) if converted else None
        if unit and _NUMBER.fullmatch(number := usual_characters(converted[-1][0])):
            rest = token[unit.end() :]
            # In 3万5千 the amount goes on.
            if not _MORE_DIGITS.match(rest or "".join(tokens[index + 1 : index + 2])):
                _, origin = converted.pop()
                amount = Decimal(number.replace(",", "")).scaleb(sum(_POWERS[sign] for sign in unit[0]))
                converted += [(word, range(origin.start, index + 1)) for word in _in_english(amount)]
                if rest:
                    converted.append((rest, range(index, index + 1)))
                continue
        converted.append((token, range(index, index + 1)))
    return converted


def _in_english(amount: Decimal) -> list[str]:
    for power, name in _NAMES:
        if amount >= 10**power:
            return [f"{amount.scaleb(-power).normalize():,f}", name]
    return [f"{amount.normalize():,f}"]
