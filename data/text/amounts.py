"""Finds the amounts in a tokenised line, and tells them from versions, section numbers, dates and lists."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from functools import cache
from pathlib import Path

from topicbtg.data.records import record
from topicbtg.data.text.languages import base_language
from topicbtg.data.text.myriads import MYRIAD_LANGUAGES, has_myriads, trace_myriads
from topicbtg.data.text.numbers import (
    ARABIC_DECIMAL,
    ARABIC_GROUP,
    SPACES,
    Notation,
    Number,
    latin_digits,
    notation_of,
)
from topicbtg.data.text.signs import QUOTES
from topicbtg.data.text.stop_words import stop_list
from topicbtg.data.text.tokenizer import Tokenizer, token_spans
from topicbtg.data.text.word_lists import word_list

_JOINED = rf"\d++(?:[.,．{ARABIC_DECIMAL}{ARABIC_GROUP}]\d++|['’]\d{{3}}(?!\d))*+"
_SPACED = rf"(?!0)\d{{1,3}}(?:[{SPACES}]\d{{3}}(?!\d)){{1,7}}+(?:[.,]\d++)?+(?![.,:/]\d|[{SPACES}]\d)"
_DIGIT_GROUPS = re.compile(f"{_SPACED}|{_JOINED}")
_AMOUNT = re.compile(
    rf"(?P<sign>[-+]?)(?P<low>{_SPACED}|{_JOINED})(?:(?P<dash>[-–])(?P<high>{_SPACED}|{_JOINED}))?"
)
_UNIT = re.compile(r"(?:-?[^\W\d_]{1,12}[²³]?)?")
_STARTS = frozenset("-+")


@record
class Amount:
    """A number, or a range of two, among a line's tokens."""

    tokens: range
    numbers: tuple[Number, ...]
    sign: str = ""
    dash: str = ""
    unit: str = ""
    """Letters that are joined to the digits, as in 2.5km."""
    power: int = 0
    """That of the magnitude word, which `tokens` includes."""

    def written(self, notation: Notation) -> str:
        *lows, high = self.numbers
        # Both ends of a range share the word, unless their digits change.
        low_power = 0 if self.power in notation.names else self.power
        parts = [*((low, low_power) for low in lows), (high, self.power)]
        texts = (notation.write_amount(*part) if part[1] else notation.write(part[0]) for part in parts)
        return self.sign + self.dash.join(texts) + self.unit


@record
class AmountFinder:
    tag: str
    notation: Notation
    is_name: Callable[[str], bool] = lambda word: False
    """Whether a word whose case does not tell is a name, which makes the number after it a version: `git 2.30`."""

    def find(self, text: str, spans: Sequence[tuple[int, int]]) -> Iterator[Amount]:
        """The amounts among the tokens that have these spans in the text."""
        tokens = [text[start:end] for start, end in spans]
        at, last_identifier = 0, -9
        while at < len(tokens):
            first = tokens[at][0]
            found = _AMOUNT.match(text, spans[at][0]) if first.isdecimal() or first in _STARTS else None
            if found is None:
                at += 1
                continue
            if not self._groups_by_spaces(found, tokens[at - 1] if at else ""):
                found = _AMOUNT.match(text, *spans[at])
                assert found
            stop = at + 1
            while stop < len(tokens) and spans[stop][0] < found.end():
                stop += 1
            amount = self._amount(found, range(at, stop), text[found.end() : spans[stop - 1][1]])
            if amount:
                amount = self._with_magnitude(amount, tokens)
                if self._is_identifier(amount, found["low"], tokens, at - last_identifier <= 2):
                    last_identifier = stop - 1
                else:
                    yield amount
            at = max(stop, amount.tokens.stop) if amount else stop

    def _groups_by_spaces(self, found: re.Match[str], before: str) -> bool:
        """An ordinary space may also part two numbers, or the groups of a telephone number."""
        if " " not in found[0]:
            return True
        is_usual = self.notation.decimal == "," or found[0].endswith(" 000")
        return is_usual and found["sign"] != "+" and not before[-1:].isdecimal()

    def _amount(self, found: re.Match[str], tokens: range, unit: str) -> Amount | None:
        numbers = [self.notation.read(found[end]) for end in ("low", "high") if found[end]]
        if not all(numbers) or not _UNIT.fullmatch(unit):
            return None
        return Amount(tokens, tuple(filter(None, numbers)), found["sign"], found["dash"] or "", unit)

    def _with_magnitude(self, amount: Amount, tokens: list[str]) -> Amount:
        if amount.unit:
            power = self.notation.powers.get(amount.unit.lower(), 0)
            return replace(amount, unit="", power=power) if power else amount
        start, stop = amount.tokens.start, amount.tokens.stop
        for length in (2, 1):  # mil millones
            words = tokens[stop : stop + length]
            if len(words) == length and (power := self.notation.power_of(" ".join(words).lower())):
                return replace(amount, tokens=range(start, stop + length), power=power)
        return amount

    def _is_identifier(self, amount: Amount, written: str, tokens: list[str], follows_one: bool) -> bool:
        """Whether a number with a separator is a version, a section, a time, a list or a value to be typed."""
        start, stop, is_grouped = amount.tokens.start, amount.tokens.stop, amount.numbers[0].is_grouped
        before, after = tokens[start - 1] if start else "", tokens[stop] if stop < len(tokens) else ""
        if "," in written and before + after in ("[]", "{}", "[[", "]]"):
            return True  # [0,1]
        if amount.power or amount.sign or not ("." in written or ("," in written and not is_grouped)):
            return False
        language = base_language(self.tag)
        quantities, identifiers = _cues("quantity_cues", language), _cues("identifier_cues", language)
        # "ver. 1.7", "version (1.4)" and "3.11 or later" have their cue one token further off.
        earlier = tokens[start - 2] if start > 1 and before in ".(:" else before
        later = tokens[stop + 1] if stop + 1 < len(tokens) and after in ("or", "and") else after
        cues = [earlier.lower().rstrip("."), f"_{later.lower().rstrip('.')}"]
        if not quantities.isdisjoint([*cues, f"_{amount.unit.lower()}"]) or amount.unit.startswith(
            ("-", "in")
        ):
            return False
        if follows_one or not identifiers.isdisjoint(cues):
            return True
        if "," in written or is_grouped:
            return False
        if amount.unit or (before in QUOTES and after in QUOTES):
            return True  # 802.11n, and the '1.2' that a program expects
        if len(written.rpartition(".")[2]) > 2:
            return False  # Few versions have so many digits, and a German would read 3.141 as thousands.
        if not before:
            return after[:1].isupper()  # A heading's number
        is_word = (
            before.isascii() and before[0].isalpha() and before.lower() not in (stop_list(language) or ())
        )
        return is_word and (before[start == 1 :] != before[start == 1 :].lower() or self.is_name(before))


@cache
def _cues(kind: str, language: str) -> frozenset[str]:
    """Technical text in any language has English cues."""
    folder = Path(__file__).with_name(kind)
    return frozenset().union(*(word_list(folder, each) or () for each in ("en", language)))


def number_values(text: str, tag: str) -> list[Decimal | str]:
    """The value of each number in a text, with its magnitude word. A version, a date or a list is its digits."""
    if not any(map(str.isdecimal, text)):
        return []
    tokenizer = Tokenizer(tag)
    tokens = tokenizer.tokenize(text)
    if tokenizer.language in MYRIAD_LANGUAGES and has_myriads(text):
        tokens = [token for token, _ in trace_myriads(tokens, tokenizer.language)]
        # Two spaces keep neighbouring numbers from being read as one.
        text, tag = "  ".join(tokens), "en"
    spans, notation = list(token_spans(tokens, text)), notation_of(tag) or notation_of("en")
    assert notation
    values: list[Decimal | str] = []
    done = 0
    for amount in AmountFinder(tag, notation).find(text, spans):
        values += map(latin_digits, _DIGIT_GROUPS.findall(text, done, spans[amount.tokens.start][0]))
        values += (number.value.scaleb(amount.power) for number in amount.numbers)
        done = spans[amount.tokens[-1]][1]
    return values + list(map(latin_digits, _DIGIT_GROUPS.findall(text, done)))
