"""gettext's Plural-Forms header: what one says, and the usual one where a template leaves it blank."""

import gettext
import re

from topicbtg.data.text.languages import base_language

_PLURAL_FORMS = re.compile(r"nplurals\s*=\s*([1-9])\s*;\s*plural\s*=([^;]+)")
_FEW = "n%10>=2 && n%10<=4 && (n%100<10 || n%100>=20)"
_LANGUAGES = {
    "nplurals=1; plural=0;": "zh ja ko th vi lo km my id ms",
    "nplurals=2; plural=(n != 1);": "en de nl sv da no nb fi et el he it es pt ca bg hu tr az eo",
    "nplurals=2; plural=(n > 1);": "fr",
    f"nplurals=3; plural=(n%10==1 && n%100!=11 ? 0 : {_FEW} ? 1 : 2);": "ru uk be sr hr",
    f"nplurals=3; plural=(n==1 ? 0 : {_FEW} ? 1 : 2);": "pl",
    "nplurals=3; plural=(n==1 ? 0 : n>=2 && n<=4 ? 1 : 2);": "cs sk",
}


def count_and_singular(plural_forms: str) -> tuple[int, int] | None:
    """How many forms there are, and which of them 1 takes."""
    found = _PLURAL_FORMS.search(plural_forms)
    try:
        return (int(found[1]), gettext.c2py(found[2].strip())(1)) if found else None
    except (ValueError, ArithmeticError, SyntaxError):
        return None


def usual_plural_forms(language: str) -> str | None:
    return next(
        (forms for forms, codes in _LANGUAGES.items() if base_language(language) in codes.split()), None
    )
