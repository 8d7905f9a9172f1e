"""A language's plural categories, as Unicode's CLDR gives them through Babel, and a number to stand for each."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache

from babel import Locale, UnknownLocaleError

from topicbtg.data.markup.placeholders import Syntax
from topicbtg.data.records import record
from topicbtg.data.text.languages import base_language

CATEGORIES = ("zero", "one", "two", "few", "many", "other")
TRIED_NUMBERS = (*range(1, 201), 0, 1_000_000)
"""Every rule for whole numbers has a member here. The first member of a category stands for it."""

_LOOKS_LIKE_A_COUNT = re.compile(r"%.*[diu]|%<PRI.*|%L?n|\W+(?i:n|num|number|\w*count)\b.*|\{.*:\w*d\}")


@record
class Count:
    """The placeholder of a message that holds its number, and the number that the translator sees there."""

    index: int
    """Among the message's placeholders."""
    sample: str


def locale_of(language: str) -> Locale | None:
    """Babel's locale for a code, with the region if CLDR knows it, as pt_PT and pt_BR count differently."""
    for code in (re.split("[.@]", language)[0].replace("-", "_"), base_language(language)):
        with suppress(ValueError, UnknownLocaleError):
            return Locale.parse(code)
    return None


@cache
def categories_of(language: str, ordinal: bool = False) -> Mapping[str, Sequence[float]]:
    """Each category, in CLDR's order, with some of its numbers. Empty for an unknown language."""
    if (locale := locale_of(language)) is None:
        return {}
    rule = locale.ordinal_form if ordinal else locale.plural_form
    found = {name: [number for number in TRIED_NUMBERS if rule(number) == name] for name in CATEGORIES}
    # Some categories, such as Russian's `other`, are only for fractions.
    return {name: found[name] or [1.5] for name in CATEGORIES if name in rule.tags or name == "other"}


def source_category(category: str, numbers: Sequence[float], has_count: Mapping[str, bool]) -> str:
    """Which of the source's forms to translate for a category of the target that covers these `numbers`.

    `has_count` says for each source form whether it shows the number. "One file" cannot serve for Russian's
    `one`, which covers 21 too.
    """
    if category not in has_count:
        return "other"
    return category if has_count[category] or not has_count["other"] or len(numbers) == 1 else "other"


def count_index(singular: str, plural: str, syntax: Syntax) -> int | None:
    """Which placeholder of `plural` is its number: in "%d of %d files", the one before the word that varies."""
    found = list(re.finditer(syntax.placeholder, plural))
    differences = (at for at, pair in enumerate(zip(singular, plural, strict=False)) if pair[0] != pair[1])
    varies = next(differences, len(singular))
    before = [index for index, each in enumerate(found) if each.start() <= varies]
    numeric = [index for index, each in enumerate(found) if _LOOKS_LIKE_A_COUNT.fullmatch(each[0])]
    if numeric:
        return max(set(numeric) & set(before), default=numeric[0])
    # A number that the program has formatted itself: "%s files".
    is_beside = before and re.fullmatch(r" ?(?:\w+ )?\w*", plural[found[before[-1]].end() : varies])
    return before[-1] if is_beside else None
