"""Numbers in each language's notation: English 1,000.5 is German 1.000,5, and a French billion is 10**12.

The notations are the Unicode CLDR's, which Babel holds. Babel is slow to load, so a model stores the notations of
its two languages, and Babel waits for the first plural form that has to be chosen.
"""

import json
import re
from collections.abc import Mapping
from decimal import Decimal
from functools import cache
from typing import TYPE_CHECKING, Self

from topicbtg.data.records import record
from topicbtg.data.text.languages import base_language

if TYPE_CHECKING:
    from babel import Locale

SPACES = " \xa0\u202f\u2009"
ARABIC_DECIMAL, ARABIC_GROUP = "٫", "٬"
LONGEST_NUMBER = 24
"""In digits. A longer run is a code, and `Decimal` would round it."""

_THOUSANDS = 3
"""The word for a thousand means the same everywhere, so only greater magnitudes are converted."""
_SHORTEST_ABBREVIATION = 3
"""Mrd. is a magnitude, but M and B are too many other things."""


@record
class Number:
    value: Decimal
    """With the zeros that were written: 2.500 has three decimal places."""
    is_grouped: bool = False


@record
class Notation:
    decimal: str
    group: str
    later_groups: int
    """How many digits each group but the last has: 3, or 2 in India."""
    names: Mapping[int, Mapping[str, str]]
    """For a power of ten and a plural category, the magnitude's word with any space before it."""
    powers: Mapping[str, int]
    """The power of ten of each magnitude word, in lower case."""
    tag: str
    """The locale whose plural rules choose among the `names`."""

    def as_json(self) -> str:
        return json.dumps(
            vars(self),
        )

    @classmethod
    def from_json(cls, text: str) -> Self:
        stored = json.loads(text)
        return cls(**stored | {"names": {int(power): forms for power, forms in stored["names"].items()}})

    def read(self, written: str) -> Number | None:
        """None for digits and separators that are no number here, such as a date, an IP address or a list."""
        plain = latin_digits(written)
        groups, signs = re.findall("[0-9]+", plain), re.findall("[^0-9]", plain)
        if len(groups) != len(signs) + 1 or sum(map(len, groups)) > LONGEST_NUMBER:
            return None
        fraction = ""
        if signs and signs[-1] in (self.decimal, ARABIC_DECIMAL):
            fraction, _ = "." + groups.pop(), signs.pop()
        if signs and not self._are_groups(groups, signs):
            return None
        if len(groups[0]) > 1 and groups[0][0] == "0":
            return None  # 007 and 01.02 are codes, whose zeros matter.
        return Number(Decimal("".join(groups) + fraction), bool(signs))

    def _are_groups(self, groups: list[str], signs: list[str]) -> bool:
        # Whoever writes a decimal comma may group by points, whatever the standard says.
        allowed = SPACES + ARABIC_GROUP + "'’" + ("." if self.decimal == "," else ",")
        is_address = signs == ["."] * 3 and all(int(group) < 256 for group in groups)
        inner = {len(group) for group in groups[1:-1]}
        is_regular = inner <= {3} or (inner == {2} and signs[0] == "," and len(groups[0]) < 3)
        has_ends = len(groups[0]) <= 3 == len(groups[-1]) and groups[0] != "0"
        return len(set(signs)) == 1 and signs[0] in allowed and is_regular and has_ends and not is_address

    def write(self, number: Number) -> str:
        whole, _, fraction = f"{number.value:f}".partition(".")
        groups: list[str] = []
        size = 3
        while number.is_grouped and len(whole) > size:
            whole, groups, size = whole[:-size], [whole[-size:], *groups], self.later_groups
        return self.group.join([whole, *groups]) + (self.decimal + fraction if fraction else "")

    def write_amount(self, number: Number, power: int) -> str:
        """`number` times 10**`power`. Where the language has no word for that power, the digits change."""
        if power not in self.names:
            value = number.value.scaleb(power)
            power = max((each for each in self.names if 10**each <= value), default=0)
            number = Number(value.scaleb(-power).normalize(), is_grouped=not power)
        return self.write(number) + (self.name(power, number.value) if power else "")

    def name(self, power: int, count: Decimal) -> str:
        return self.names[power].get(_locale(self.tag).plural_form(count)) or self.names[power]["other"]

    def power_of(self, word: str) -> int:
        """The power of ten that a lower-case word names, or 0. The CLDR lacks case endings, such as Russian's."""
        # An ending is letters of the last word, never the short word or the sign that comes after it.
        endings = [count for count in (1, 2, 3) if not word.isascii() and word[-count - 1 :].isalpha()]
        stems = [word, *(word[:-count] for count in endings)]
        return next(
            (self.powers[stem] for stem in stems if stem in self.powers and (stem == word or len(stem) > 5)),
            0,
        )


def latin_digits(text: str) -> str:
    """The text with the digits of any script, and a full-width point, in their ASCII forms."""
    if text.isascii():
        return text
    return "".join(str(int(each)) if each.isdecimal() else each for each in text).replace("．", ".")


@cache
def _locale(tag: str) -> "Locale":
    from babel import Locale

    return Locale.parse(tag, sep="-")


@cache
def notation_of(tag: str) -> Notation | None:
    """The notation of a BCP 47 tag, or else of its bare language. None for a language that the CLDR lacks."""
    from babel import UnknownLocaleError

    try:
        locale = _locale(tag)
    except (UnknownLocaleError, ValueError):
        return notation_of(base_language(tag)) if "-" in tag else None
    names: dict[int, dict[str, str]] = {}
    powers: dict[str, int] = {}
    for length in ("long", "short"):
        for category, patterns in locale.compact_decimal_formats[length].items():
            for magnitude, pattern in patterns.items():
                power, written = len(magnitude) - 1, pattern.pattern.replace("'", "")
                name = written.removeprefix("0")
                if power <= _THOUSANDS or "0" in name or not name or name == written:
                    continue
                if length == "long":
                    names.setdefault(power, {})[category] = name
                if length == "long" or sum(map(str.isalpha, name)) >= _SHORTEST_ABBREVIATION:
                    powers.setdefault(" ".join(name.lower().split()), power)
    symbols = locale.number_symbols["latn"]
    later_groups = locale.decimal_formats[None].grouping[1]
    names = {power: forms for power, forms in names.items() if "other" in forms}
    return Notation(symbols["decimal"], symbols["group"], later_groups, names, powers, tag)
