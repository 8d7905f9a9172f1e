"""gettext's Plural-Forms header: what one says, and the usual one where a template leaves it blank."""

import gettext
import re
from collections.abc import Sequence
from functools import lru_cache

from babel.messages.plurals import PLURALS, get_plural

from topicbtg.data.markup.plurals import TRIED_NUMBERS, locale_of

Forms = Sequence[Sequence[int]]
"""For each msgstr of a plural message, some of the numbers that take it."""

TWO_FORMS = "nplurals=2; plural=(n != 1);"
_ZERO_IS_SINGULAR = "nplurals=2; plural=(n > 1);"
_PLURAL_FORMS = re.compile(r"nplurals\s*=\s*([1-9])\s*;\s*plural\s*=([^;]+)")


@lru_cache
def forms_of(plural_forms: str) -> Forms:
    """The numbers that take each form under this header. Empty if the header is a template's, or is broken."""
    if not (found := _PLURAL_FORMS.search(plural_forms)):
        return ()
    try:
        taken = list(map(gettext.c2py(found[2].strip()), TRIED_NUMBERS))
    except (ValueError, ArithmeticError, SyntaxError):
        return ()
    pairs = list(zip(TRIED_NUMBERS, taken, strict=True))
    return [[number for number, its_form in pairs if its_form == form] for form in range(int(found[1]))]


def singular_of(forms: Forms) -> int:
    """The form that 1 takes."""
    return next((form for form, numbers in enumerate(forms) if 1 in numbers), 0)


def usual_plural_forms(language: str) -> str | None:
    locale = locale_of(language)
    if locale is None or not {str(locale), locale.language} & PLURALS.keys():
        return None
    usual = get_plural(locale).plural_forms
    # CLDR gives the Romance languages a third form, for whole millions. Their catalogues and msginit have two.
    below_a_million = [[number for number in numbers if number < 1000] for numbers in forms_of(usual)]
    if [] in below_a_million and len(below_a_million) == 3:
        return _ZERO_IS_SINGULAR if 0 in below_a_million[0] else TWO_FORMS
    return usual
