"""What to translate for each form of a plural message, and what to learn from forms that people have written."""

import re
from collections.abc import Iterator, Mapping, Sequence

from topicbtg.data.formats.po.plural_forms import Forms
from topicbtg.data.markup.message_parts import with_sample
from topicbtg.data.markup.placeholders import Syntax
from topicbtg.data.markup.plurals import Count, count_index


def form_sources(singular: str, plural: str, forms: Forms, syntax: Syntax) -> list[tuple[str, Count | None]]:
    """The text for each form. Unless singular and plural say it all, each shows the translator a number."""
    texts = [
        singular if len(forms) > 1 and _serves(singular, plural, each, syntax) else plural for each in forms
    ]
    index = count_index(singular, plural, syntax)
    sources: list[tuple[str, Count | None]] = []
    for text, numbers in zip(texts, forms, strict=True):
        is_alike = re.findall(syntax.placeholder, text) == re.findall(syntax.placeholder, plural)
        needs_number = is_alike and numbers and (len(forms) > 2 or texts.count(text) > 1)
        sources.append((text, Count(index, str(numbers[0])) if needs_number and index is not None else None))
    return sources


def form_numbers(sources: Sequence[tuple[str, Count | None]], forms: Forms) -> list[int | None]:
    """The number that names each form in a memory. None for a form whose source is enough to find it by."""
    texts = [text for text, _ in sources]
    return [
        numbers[0] if numbers and (count or texts.count(text) > 1) else None
        for (text, count), numbers in zip(sources, forms, strict=True)
    ]


def stored_forms(
    singular: str, plural: str, translations: Mapping[int, str], forms: Forms, syntax: Syntax
) -> Iterator[tuple[str, str, int]]:
    """The source, translation and number of each form that has a number."""
    sources = form_sources(singular, plural, forms, syntax)
    for form, number in enumerate(form_numbers(sources, forms)):
        if number is not None and translations.get(form, "").strip():
            yield sources[form][0], translations[form], number


def numbered_pairs(
    singular: str, plural: str, translations: Mapping[int, str], forms: Forms, syntax: Syntax
) -> Iterator[tuple[str, str]]:
    """Pairs such as "5 files" and "5 файлов", which teach the model what `form_sources` will ask of it."""
    for form, (text, count) in enumerate(form_sources(singular, plural, forms, syntax)):
        if count and (pair := with_sample(text, translations.get(form, ""), count, syntax)):
            yield pair


def _serves(singular: str, plural: str, numbers: Sequence[int], syntax: Syntax) -> bool:
    """Whether the singular can be the source of the form for these numbers.

    "One file" cannot be if the form is for 0 or 21 too, nor if leaving the number out shifts another argument.
    """
    own, needed = (re.findall(syntax.placeholder, text) for text in (singular, plural))
    if 1 not in numbers or own == needed:
        return 1 in numbers
    positional, all_positional = ([*filter(syntax.is_positional, each)] for each in (own, needed))
    keeps_places = positional == all_positional[: len(positional)]
    return keeps_places and (set(own) == set(needed) or (len(numbers) == 1 and set(own) <= set(needed)))
