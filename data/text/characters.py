"""Character classes and usual forms.

Patterns run on a text's *outline*: a string of the same length in which ASCII stands for itself and any
other character is replaced by one stand-in for its class. So they cover all of Unicode, combining marks
included, and still compile in a few milliseconds.
"""

import unicodedata
from functools import partial

from topicbtg.data.text._tokens import CharacterMap

LETTER = "é"
MARK = "¨"  # belongs to the character before it: accents, vowel signs, variation selectors, skin tones
UNSPACED = "§"  # a letter of a script that has no spaces between words
PICTURE = "©"
ZERO_WIDTH_JOINER = "¬"
FLAG_HALF = "®"
WIDE_POINT = "·"
STRETCH = "¯"  # dashes and ellipses, which Chinese doubles
EN_DASH = "±"
SYMBOL = "¤"
_INVISIBLE = "\t"  # separates tokens, though `str.split` would not split on it

# Stands for white space inside a folded token, so that model files and n-best lists can split on spaces.
INNER_SPACE = "␣"

HAN_RANGES = ((0x3007, 0x3007), (0x3400, 0x4DBF), (0x4E00, 0x9FFF), (0xF900, 0xFAFF), (0x20000, 0x323AF))
_OTHER_UNSPACED_RANGES = (
    (0x0E00, 0x0EFF),  # Thai, Lao
    (0x1000, 0x109F),  # Myanmar
    (0x1780, 0x17FF),  # Khmer
    (0x3005, 0x3006),  # ideographic iteration and closing marks
    (0x3040, 0x312F),  # kana, Bopomofo
    (0xFF66, 0xFF9F),  # half-width katakana
)
_NARROW = {code: chr(code - 0xFEE0) for code in range(0xFF01, 0xFF5F)}
_NARROW_ALPHANUMERIC = {code: narrow for code, narrow in _NARROW.items() if narrow.isalnum()}
_STAND_INS = {
    **_NARROW_ALPHANUMERIC,
    **dict.fromkeys(map(ord, "\x85\u2028\u2029"), "\n"),
    **dict.fromkeys(map(ord, "\u200b\u200e\u200f\ufeff"), _INVISIBLE),
    **dict.fromkeys(map(ord, "\xad\u200c\u2060"), MARK),
    **dict.fromkeys(map(ord, "‐‑"), "-"),
    **dict.fromkeys(map(ord, "—―─…⋯"), STRETCH),
    **dict.fromkeys(map(ord, "‼⁉↔〰〽"), PICTURE),
    **dict.fromkeys(range(0x1F1E6, 0x1F200), FLAG_HALF),
    **dict.fromkeys(range(0x1F3FB, 0x1F400), MARK),
    **dict.fromkeys(range(0xE0020, 0xE0080), MARK),  # the tags that spell regional flags
    0x200D: ZERO_WIDTH_JOINER,
    ord("’"): "'",
    ord("–"): EN_DASH,
    ord("．"): WIDE_POINT,
}
_USUAL_FORMS = {
    **_NARROW,
    **dict.fromkeys(map(ord, "“”„‟「」〝〞"), '"'),
    **dict.fromkeys(map(ord, "‘’‚‛『』"), "'"),
    **dict.fromkeys(map(ord, "‐‑"), "-"),
    **dict.fromkeys(map(ord, "。｡"), "."),
    **dict.fromkeys(map(ord, " \t\xa0\u1680\u202f\u205f\u3000"), INNER_SPACE),
    **dict.fromkeys(range(0x2000, 0x200B), INNER_SPACE),
}


def is_han(character: str) -> bool:
    code = ord(character)
    return 0x4E00 <= code <= 0x9FFF or any(first <= code <= last for first, last in HAN_RANGES)


def is_hangul(character: str) -> bool:
    return "\uac00" <= character <= "\ud7a3"


def _stand_in(unspaced: str, character: str) -> str:
    code = ord(character)
    if code < 128 or code in _STAND_INS:
        return _STAND_INS.get(code, character)
    category = unicodedata.category(character)
    if category[0] in "LM" or category == "Nl":
        if is_han(character) or any(first <= code <= last for first, last in _OTHER_UNSPACED_RANGES):
            return unspaced
        return MARK if category[0] == "M" else LETTER
    if category == "Nd":
        return "0"
    if category == "Zs":
        return " "
    if category in ("Cc", "Cs"):
        return _INVISIBLE
    if category == "So" or 0x1F000 <= code <= 0x1FAFF:  # The range holds emoji newer than Python.
        return PICTURE
    return MARK if character in "¹²³" else SYMBOL


_spaced_outline = CharacterMap(partial(_stand_in, LETTER)).apply
_unspaced_outline = CharacterMap(partial(_stand_in, UNSPACED)).apply
_usual_forms = CharacterMap(lambda character: _USUAL_FORMS.get(ord(character), character)).apply


def outline(text: str, mark_unspaced: bool = False) -> str:
    """Replace each character beyond ASCII by its stand-in. Han or Thai is LETTER unless asked otherwise."""
    if text.isascii():
        return text
    return _unspaced_outline(text) if mark_unspaced else _spaced_outline(text)


def is_unspaced(character: str) -> bool:
    return _unspaced_outline(character) == UNSPACED


def has_unspaced(text: str) -> bool:
    return not text.isascii() and UNSPACED in _unspaced_outline(text)


def usual_characters(text: str) -> str:
    """Narrow full-width forms, straighten quotes, compose accents and show inner spaces. Case is kept."""
    if text.isascii():
        return text.replace(" ", INNER_SPACE).replace("\t", INNER_SPACE)
    return unicodedata.normalize("NFC", _usual_forms(text))


def narrow_alphanumerics(text: str) -> str:
    return text.translate(_NARROW_ALPHANUMERIC)
