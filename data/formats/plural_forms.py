"""gettext's Plural-Forms header for common languages, which a template leaves blank."""

from topicbtg.data.languages import base_language

_FEW = "n%10>=2 && n%10<=4 && (n%100<10 || n%100>=20)"
_LANGUAGES = {
    "nplurals=1; plural=0;": "zh ja ko th vi lo km my id ms",
    "nplurals=2; plural=(n != 1);": "en de nl sv da no nb fi et el he it es pt ca bg hu tr az eo",
    "nplurals=2; plural=(n > 1);": "fr",
    f"nplurals=3; plural=(n%10==1 && n%100!=11 ? 0 : {_FEW} ? 1 : 2);": "ru uk be sr hr",
    f"nplurals=3; plural=(n==1 ? 0 : {_FEW} ? 1 : 2);": "pl",
    "nplurals=3; plural=(n==1 ? 0 : n>=2 && n<=4 ? 1 : 2);": "cs sk",
}


def usual_plural_forms(language: str) -> str | None:
    return next(
        (forms for forms, codes in _LANGUAGES.items() if base_language(language) in codes.split()), None
    )
