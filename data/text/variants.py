"""Spelling variants: other ways to write the same word, which tokeniser 3 reads as the plain spelling."""

import re
import unicodedata

_HAN = "\u3400-\u9fff"
# Hints for a typesetter, which a reader does not see: where a word may or may not break, and which glyph to use.
_UNSEEN = (
    r"[\xad\u200b\u2060\ufeff]|<(?<=[\w/.-]<)(?i:wbr) ?/?>(?=\w)"
    rf"|[\ufe00-\ufe0f\U000e0100-\U000e01ef](?<=[{_HAN}].)"
)
# Text copied from a PDF often has these in place of the Han characters that look the same.
_RADICALS = "\u2f00-\u2fd5"
_BEFORE_CUTTING = rf"{_UNSEEN}|(?P<radical>[{_RADICALS}])"
_OPTIONAL_MARKS = (
    r"[\u0640\u064b-\u0652\u0670]"  # Arabic tatweel and vowel marks
    r"|[\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7]"  # Hebrew points
    r"|\u0301(?<=[аеиоуыэюяіїєАЕИОУЫЭЮЯІЇЄ].)"  # the stress mark on a Cyrillic vowel
)
_OMITTED = f"{_UNSEEN}|{_OPTIONAL_MARKS}"
# Ligatures, the long s, Hebrew and Arabic presentation forms, and half-width katakana and Hangul.
_COMPATIBILITY_FORMS = f"[ĲĳſǄ-ǌ{_RADICALS}\ufb00-\ufdef\ufe70-\ufefc\uff61-\uffdc]+"
# Every match of the patterns above holds one of these. Most texts hold none, and never need those compiled.
_SUSPECT = re.compile(
    f"[\xadĲĳſǄ-ǌ\u0301\u0591-\u0670\u200b\u2060{_RADICALS}\ufb00-\ufeff\uff61-\uffdc\U000e0100-\U000e01ef]"
)


def may_have_variants(text: str) -> bool:
    return ("<" in text and "<wbr" in text.lower()) or (not text.isascii() and bool(_SUSPECT.search(text)))


def as_seen(line: str) -> tuple[str, list[int]] | None:
    """The line as a reader sees it, and each character's offset in the line. None if that is the line itself."""
    if not re.search(_BEFORE_CUTTING, line):
        return None
    characters = dict(enumerate(line))
    for found in re.finditer(_BEFORE_CUTTING, line):
        if found["radical"]:
            characters[found.start()] = unicodedata.normalize("NFKC", found[0])
        else:
            for offset in range(*found.span()):
                del characters[offset]
    return "".join(characters.values()), list(characters)


def plain_spelling(text: str) -> str:
    """Opens ligatures and the like, and leaves out the marks that writers may omit. The result can be empty."""
    # The isolated form of an Arabic vowel mark opens into a space and the mark.
    opened = re.sub(
        _COMPATIBILITY_FORMS, lambda run: unicodedata.normalize("NFKC", run[0]).replace(" ", ""), text
    )
    return re.sub(_OMITTED, "", opened)
