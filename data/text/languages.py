"""Language codes, and the little that the text layer knows of each language."""

_ALIASES = {
    alias: code
    for code, aliases in {
        "zh": "zho chi cmn yue wuu lzh cn chs cht chinese",
        "ja": "jpn jp japanese",
        "th": "tha thai",
        "lo": "lao",
        "km": "khm khmer",
        "my": "mya bur burmese",
        "en": "eng english",
        "fr": "fra fre french",
        "de": "deu ger german",
        "es": "spa spanish",
        "it": "ita italian",
        "pt": "por portuguese",
        "ca": "cat catalan",
        "nl": "nld dut dutch",
        "tr": "tur turkish",
        "az": "aze azerbaijani",
    }.items()
    for alias in aliases.split()
}

WRITTEN_WITHOUT_SPACES = frozenset({"zh", "ja", "th", "lo", "km", "my"})
# An apostrophe belongs to the word before it: l'eau, dell'arte.
ELIDING = frozenset({"fr", "it", "ca"})
# I is the capital of ı, and İ of i.
DOTLESS_I = frozenset({"tr", "az"})
CAPITALISING_NOUNS = frozenset({"de", "lb"})
# These write a compound as one word, often with a linking letter between its parts.
COMPOUNDING = frozenset({"de", "lb", "nl", "af", "sv", "da", "no", "nb", "nn", "is", "fi", "et", "hu"})
# POSIX locales name a script after "@".
_SCRIPT_MODIFIERS = {"latin": "Latn", "cyrillic": "Cyrl"}


def base_language(code: str) -> str:
    """The language of a code as users type it: zh-CN, ZH and zho all give zh."""
    language = code.strip().lower().replace("_", "-").replace(".", "-").replace("@", "-").partition("-")[0]
    return _ALIASES.get(language, language)


def language_tag(code: str) -> str:
    """The BCP 47 form of a code, with its script and region: pt_br.UTF-8 gives pt-BR, and zho gives zh."""
    locale, _, modifier = code.strip().lower().partition("@")
    subtags = [
        _SCRIPT_MODIFIERS.get(modifier, ""),
        *locale.partition(".")[0].replace("_", "-").split("-")[1:],
    ]
    cased = (
        tag.upper() if len(tag) == 2 else tag.title() if len(tag) == 4 else tag for tag in subtags if tag
    )
    return "-".join([base_language(code), *cased])
