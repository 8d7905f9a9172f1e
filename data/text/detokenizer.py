"""Tokens back into a line, spaced as the language writes it."""

import re
from operator import add

from topicbtg.data.text._tokens import member_positions, sign_positions
from topicbtg.data.text.characters import INNER_SPACE, has_unspaced, is_unspaced
from topicbtg.data.text.languages import ELIDING, WRITTEN_WITHOUT_SPACES, base_language

# The sides on which a token takes no space.
_LEFT, _RIGHT = 1, 2
_BOTH = _LEFT | _RIGHT

_CLITICS = [
    apostrophe + form
    for apostrophe in "'’"
    for clitic in ("s", "t", "d", "m", "re", "ve", "ll")
    for form in (clitic, clitic.upper())
]
_GLUE: dict[str, int] = {
    **dict.fromkeys([*".,;:!?%)]}”»›…°‰™®℃،؛؟।॥۔", "..", "...", "....", *_CLITICS], _LEFT),
    **dict.fromkeys("([{“‘„‚«‹¿¡$£€¥₹#", _RIGHT),
    **dict.fromkeys([*"/—，。、；：！？（）【】《》「」『』．", "——", "……"], _BOTH),
}
_SPACED_IN_FRENCH = [*";:!?%«»‹›$£€¥—°"]
_QUOTES = {'"': '"', "'": "'", "’": "'", "‘": "'", "*": "*", "**": "**"}
_INLINE_TAG = re.compile(r"</?(a|b|i|u|g|em|strong|code|span|sub|sup|kbd|tt)[ >]", re.IGNORECASE)
_WIDE = dict(zip(",.;:!?()", "，。；：！？（）", strict=True))
_WIDE_QUOTES = {"zh": {'"': "“”", "'": "‘’"}, "ja": {'"': "「」", "'": "『』"}}


class Detokenizer:
    """Joins surface, folded or recased tokens by the spacing rules of one language."""

    def __init__(self, language: str) -> None:
        self._language = base_language(language)
        self._glue = dict(_GLUE)
        if self._language == "fr":
            self._glue.update(dict.fromkeys(_SPACED_IN_FRENCH, 0))
        elif self._language != "en" and self._language not in WRITTEN_WITHOUT_SPACES:
            self._glue.update(dict.fromkeys("€—", 0))
        if self._language in ("de", "cs", "sk"):
            self._glue.update({"“": _LEFT, "»": _RIGHT, "«": _LEFT, "%": 0})
        self._wide = {**_WIDE, ",": "、"} if self._language == "ja" else _WIDE

    def detokenize(self, tokens: list[str]) -> str:
        return "".join(map(add, *self.spaced(tokens)))

    def spaced(self, tokens: list[str]) -> tuple[list[str], list[str]]:
        """The space before each token, or "" if it takes none, and each token as it is written."""
        tokens = list(filter(None, tokens))
        signs = sign_positions(tokens)
        if INNER_SPACE in (text := "".join(tokens)):
            tokens = list(map(_with_spaces, tokens))
        glue = {index: self._glue_at(tokens, index) for index in signs}
        if not _QUOTES.keys().isdisjoint(tokens):
            _pair_quotes(tokens, glue)
        if has_unspaced(text):
            self._join_unspaced(tokens, glue)
        gaps = ["", *[" "] * len(tokens)]
        for index, sides in glue.items():
            if sides & _LEFT:
                gaps[index] = ""
            if sides & _RIGHT:
                gaps[index + 1] = ""
        return gaps[:-1], tokens

    def _glue_at(self, tokens: list[str], index: int) -> int:
        token = tokens[index]
        if token in "–×:~^$£€¥#°":
            before = tokens[index - 1] if index else " "
            after = tokens[index + 1] if index + 1 < len(tokens) else " "
            if token in "–×^" and before[-1].isdigit() and after[0].isdigit():
                return _BOTH
            if token == "°" and after in ("C", "F", "c", "f"):
                return self._glue[token] | _RIGHT
            if token in "$£€¥#~":
                if not after[0].isdigit():
                    return 0
                return _BOTH if before in ("US", "HK", "NT") else self._glue.get(token, _RIGHT)
        if token in ("...", "…", ":") and index and tokens[index - 1] in (",", "."):
            return 0
        if token in self._glue:
            return self._glue[token]
        if token[-1] in "'’" and len(token) > 1 and self._language in ELIDING:
            return _RIGHT
        if token[0] == "<" and (tag := _INLINE_TAG.match(token)):
            if token[1] == "/":
                return _LEFT
            return _RIGHT if f"</{tag[1]}>" in tokens[index : index + 100] else 0
        return 0

    def _join_unspaced(self, tokens: list[str], glue: dict[int, int]) -> None:
        """Close up words of scripts without spaces, and widen the punctuation of Chinese and Japanese."""
        unspaced = [is_unspaced(token[0]) for token in tokens]
        if not any(unspaced):
            return
        wide_quotes = _WIDE_QUOTES.get(self._language)
        for index, token in enumerate(tokens):
            if unspaced[index]:
                if wide_quotes:
                    glue[index] = _BOTH
                elif index and unspaced[index - 1]:
                    glue[index] = _LEFT
            elif wide_quotes and token in wide_quotes:
                tokens[index], glue[index] = wide_quotes[token][glue[index] == _LEFT], _BOTH
            elif wide_quotes and token in self._wide and not _is_latin_point(tokens, index):
                tokens[index], glue[index] = self._wide[token], _BOTH


def _with_spaces(token: str) -> str:
    """Restores the inner spaces of a folded literal that was not copied from the source."""
    return token.replace(INNER_SPACE, " ") if len(token) > 1 else token


def _is_latin_point(tokens: list[str], index: int) -> bool:
    """Whether a point follows a list number or an initial, and so must not become a Chinese full stop."""
    if tokens[index] != "." or not 0 < index < len(tokens) - 1:
        return False
    before, after = tokens[index - 1], tokens[index + 1]
    return (index == 1 and before.isdigit()) or (len(before) == 1 and before.isascii() and after.isascii())


def _pair_quotes(tokens: list[str], glue: dict[int, int]) -> None:
    """Decide which straight quotes and emphasis stars open and which close."""
    places: dict[str, list[int]] = {}
    for index in member_positions(tokens, _QUOTES):
        places.setdefault(_QUOTES[tokens[index]], []).append(index)
    for mark, indices in places.items():
        if "*" in mark:
            stars = [index for index in indices if index == 0 or not tokens[index - 1][-1].isdigit()]
            if len(stars) % 2 == 0:
                for number, index in enumerate(stars):
                    glue[index] = _LEFT if number % 2 else _RIGHT
            continue
        is_open = False
        for number, index in enumerate(indices):
            unpaired = (len(indices) - number) % 2 == 1
            is_open = _opens(tokens, index, is_open, unpaired)
            glue[index] = _RIGHT if is_open else _LEFT


def _opens(tokens: list[str], index: int, is_open: bool, unpaired: bool) -> bool:
    """Whether a straight quote opens a quotation.

    `unpaired` means that an odd number of such marks is left, as when a quotation runs across lines.
    """
    token = tokens[index]
    if index == 0 or token == "‘":
        return True
    if index + 1 == len(tokens):
        return False
    before, after = tokens[index - 1], tokens[index + 1]
    if is_open:  # A pair may lie inside a quotation that goes on past the line.
        return not unpaired and before.islower() and after.istitle()
    if not unpaired:
        return True
    if token != '"' and before.endswith(("s", "in")):  # the users' files, nothin'
        return False
    return not (before in ".!?" or after in ".,;:!?)" or (before == "," and after.islower()))
