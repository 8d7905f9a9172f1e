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

# Matched with their case, so that "Ms." is a title and "5 ms." ends a sentence.
_COMMON_ABBREVIATIONS = "Mr Mrs Ms Dr Prof St Jr Sr Inc Ltd Co Corp Ph.D B.Sc M.Sc vs cf etc"
_ABBREVIATIONS = {
    "en": "Adm Capt Col Gen Gov Hon Lt Maj Messrs Mt Rep Rev Sen Sgt Bros Ave Dept approx pp viz "
    "Jan Feb Aug Sept Oct Nov Dec",
    "fr": "MM Mme Mlle Ste av apr env chap éd p pp c.-à-d J.-C janv févr juil oct nov déc",
    "de": "Hr Fr Nr Abs Abb Bd Str Mio Mrd bzw ca evtl ggf inkl sog usw vgl",
    "es": "Sra Srta Dra Ud Uds Vd Avda pág núm aprox ej",
    "it": "Sig Dott Avv Ing pag ecc",
    "pt": "Sra Dra Av pág",
    "nl": "dhr mevr drs ir bijv blz enz nr",
}


def base_language(code: str) -> str:
    """The language of a code as users type it: zh-CN, ZH and zho all give zh."""
    language = code.strip().lower().replace("_", "-").replace(".", "-").partition("-")[0]
    return _ALIASES.get(language, language)


def abbreviations(language: str) -> frozenset[str]:
    """The words that keep a following full stop. Latin text inside Chinese is read as English."""
    own = _ABBREVIATIONS.get("en" if language in WRITTEN_WITHOUT_SPACES else language, "")
    return frozenset(f"{word}." for word in f"{_COMMON_ABBREVIATIONS} {own}".split())
