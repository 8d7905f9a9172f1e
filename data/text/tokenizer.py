"""Lines into tokens, and tokens into the folded forms that the models see.

One pattern cuts a line into candidates. Most are plain words or single signs. The rest are compounds,
which stay whole if they are literals and are otherwise cut by Moses-style rules.
"""

import re
from functools import cache, lru_cache

from topicbtg.data.text import segmenter, sentences
from topicbtg.data.text.characters import (
    EN_DASH,
    FLAG_HALF,
    MARK,
    PICTURE,
    STRETCH,
    UNSPACED,
    WIDE_POINT,
    ZERO_WIDTH_JOINER,
    outline,
    usual_characters,
)
from topicbtg.data.text.languages import (
    DOTLESS_I,
    ELIDING,
    WRITTEN_WITHOUT_SPACES,
    abbreviations,
    base_language,
)
from topicbtg.data.text.literals import (
    AFTER_SPACE,
    BEFORE_SPACE,
    CLITIC,
    COMPOUND,
    DELIMITED,
    LETTERS,
    OPTIONAL_ENDING,
    PATH_WITH_UNSPACED_NAMES,
    WORD_CHARACTERS,
    is_compound,
    is_literal,
)

# Stored in each model. Raise it whenever any line's folded tokens change.
TOKENIZER_VERSION = 2

_PLAIN_WORD = rf"[{LETTERS}]++(?![^ ,])"
_ELISION = rf"[{LETTERS}]{{1,7}}'(?=[{LETTERS}0-9_`<%{{])"
_CLIPPED_WORD = rf"{AFTER_SPACE}'(?:[0-9][0-9]s?|em|til|cause)(?![{WORD_CHARACTERS}'])"
_EMOJI = rf"{FLAG_HALF}{{2}}|[#*]{MARK}+|{PICTURE}{MARK}*(?:{ZERO_WIDTH_JOINER}{PICTURE}{MARK}*)*"
_SIGNS = (
    rf"{AFTER_SPACE}(?:(?P<bracket>[()\[\]{{}}])(?P=bracket)+|[:;]-?[()]){BEFORE_SPACE}"
    rf"|\.{{2,}}|-+>|<-+|=>|[<>!+*/%&|^-]=+|{STRETCH}+|(?P<sign>[-=|*/+&<>#~`\\])(?P=sign)*"
)
_PLAIN_WORDS, _UNSPACED_RUN = 1, 2  # The first groups of the candidate pattern.

_INITIALS = re.compile(rf"(?:[{LETTERS}]\.){{2,}}")
_PROSE_PIECE = re.compile(
    rf"[0-9]++(?:[/:.,][0-9]+){{1,16}}(?![{WORD_CHARACTERS}.,-])"  # 1/2, 10:30, 10.0.0.0/8
    rf"|(?:[{WORD_CHARACTERS}'&+#{EN_DASH}-]|[.,:{WIDE_POINT}](?=[0-9])"
    rf"|(?<![{LETTERS}]{{3}})\.(?![{LETTERS}]{{2}})|{OPTIONAL_ENDING}$)+|[^ ]"
)
# Prose that lacks a space looks like code, and only its case tells. A match ends where the space belongs.
_SENTENCE_STARTERS = (
    "A After And As At But For He How However I If In It Now On One Our She So That The Then There These "
    "They This Those We What When Why You"
).replace(" ", "|")
_RUN_ON = re.compile(
    rf"[A-Za-z0-9-]{{2,}}\.(?=(?:{_SENTENCE_STARTERS})$)"  # the end.And
    r"|[0-9]{1,2}\.(?=[A-Z][A-Za-z]+$)"  # 1.Install
    r"|(?:Mrs?|Ms|Dr|St|[A-Z])\.(?=[A-Z][a-z]+$)|(?:[A-Z]\.){2,4}(?=[A-Za-z][a-z]+$)"  # Dr.Who, U.S.policy
    r"|[A-Z][A-Za-z]+:(?=[A-Za-z0-9-]+$)|[A-Za-z]+:(?=[A-Z][a-z]*$)"  # Note:see
    r"|[A-Za-z0-9,-]+\((?=[0-9]*[A-Z][A-Za-z0-9-]+\)$)"  # interface(API)
    r"|[A-Z][A-Za-z]+\((?=(?:[a-z]{3,}|[0-9-]{4,})\)$)"  # Smith(1990)
)


@cache
def _candidate_pattern(eliding: bool) -> re.Pattern[str]:
    alternatives = [
        rf"({_PLAIN_WORD}(?: {_PLAIN_WORD}){{0,100}})",
        rf"({UNSPACED}[{UNSPACED}{MARK}]*)",
        ",",
        PATH_WITH_UNSPACED_NAMES,
        DELIMITED,
        *([_ELISION] if eliding else []),
        rf"(?<=[{WORD_CHARACTERS}_)`}}>.+]){CLITIC}",
        _CLIPPED_WORD,
        rf"{COMPOUND}(?:\.(?!\.))?",
        _EMOJI,
        _SIGNS,
        rf".{MARK}*",
    ]
    return re.compile(rf"(?=[^\x00- \x7f])(?:{'|'.join(alternatives)})", re.ASCII)


class Tokenizer:
    """The text rules of one language. It can be pickled, and shared between threads."""

    def __init__(self, language: str, pretokenized: bool = False) -> None:
        self.language = base_language(language)
        self.pretokenized = pretokenized
        self._unspaced = self.language in WRITTEN_WITHOUT_SPACES
        self._eliding = self.language in ELIDING
        self._abbreviations = abbreviations(self.language)
        self._segment = segmenter.chinese_words if self.language == "zh" else segmenter.clusters

    def tokenize(self, line: str) -> list[str]:
        """Surface tokens, case kept. Only a literal can hold a space, and no token holds a line feed."""
        if self.pretokenized:
            return line.split()
        tokens: list[str] = []
        for match in _candidate_pattern(self._eliding).finditer(outline(line, self._unspaced)):
            start, end = match.span()
            candidate = line[start:end]
            if end - start == 1:
                tokens.append(candidate)
            elif match.lastindex == _PLAIN_WORDS:
                tokens += candidate.split()
            elif match.lastindex == _UNSPACED_RUN:
                tokens += self._segment(candidate)
            else:
                tokens += _cut(candidate, self._abbreviations)
        return tokens

    def fold(self, tokens: list[str]) -> list[str]:
        """One form for each token: lower case, usual characters, and no white space."""
        if self.pretokenized or not tokens:
            return list(tokens)
        text = usual_characters("\n".join(tokens))
        if self.language in DOTLESS_I:
            return [_turkish_lower(token) for token in text.split("\n")]
        return text.lower().split("\n")

    def split_sentences(self, tokens: list[str]) -> list[tuple[int, int]]:
        """The (start, end) ranges of the sentences, which together cover the surface tokens."""
        if self.pretokenized:
            return [(0, len(tokens))] if tokens else []
        return sentences.split_sentences(tokens, self.language)


def _turkish_lower(token: str) -> str:
    return (token if is_literal(token) else token.replace("I", "ı").replace("İ", "i")).lower()


@lru_cache(maxsize=1 << 14)
def _cut(candidate: str, known_abbreviations: frozenset[str]) -> tuple[str, ...]:
    """The tokens of a candidate, which may have brought a full stop with it."""
    shape = outline(candidate)
    if candidate.isalnum() or candidate in known_abbreviations or _INITIALS.fullmatch(shape):
        return (candidate,)
    if shape.endswith(".") and not shape.endswith(".."):
        return (*_cut(candidate[:-1], known_abbreviations), ".") if len(shape) > 1 else (candidate,)
    if run_on := _RUN_ON.match(shape):
        head, rest = candidate[: run_on.end()], candidate[run_on.end() :]
        if head.endswith("."):
            return (*_cut(head, known_abbreviations), rest)
        return (head[:-1], head[-1], rest[:-1], ")") if head.endswith("(") else (head[:-1], head[-1], rest)
    if is_literal(candidate) or not is_compound(shape) or not shape.strip("_"):
        return (candidate,)
    return tuple(candidate[piece.start() : piece.end()] for piece in _PROSE_PIECE.finditer(shape))
