"""Lines into tokens, and tokens into the folded forms that the models see.

One pattern cuts a line into candidates. Most are plain words or single signs. The rest are compounds,
which stay whole if they are literals and are otherwise cut by Moses-style rules.
"""

import re
from functools import cache, lru_cache

from topicbtg.data import segmenter, sentences
from topicbtg.data.characters import (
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
from topicbtg.data.languages import DOTLESS_I, ELIDING, WRITTEN_WITHOUT_SPACES, abbreviations, base_language
from topicbtg.data.literals import CLITIC, COMPOUND, DELIMITED, LETTERS, WORD_CHARACTERS, is_literal

# Stored in each model. Raise it whenever any line's folded tokens change.
TOKENIZER_VERSION = 1

_ELISION = rf"[{LETTERS}]{{1,7}}'(?=[{LETTERS}0-9_`<%{{])"
_EMOJI = rf"{FLAG_HALF}{{2}}|[#*]{MARK}+|{PICTURE}{MARK}*(?:{ZERO_WIDTH_JOINER}{PICTURE}{MARK}*)*"
_SIGNS = (
    rf"(?<![^ ])(?:[(\[{{]{{2,}}+|[)\]}}]{{2,}}+|[:;]-?[()])(?![^ ])|\.{{2,}}|-+>|<-+|=>|[<>!+-]=+"
    rf"|-+|=+|\|+|\*+|/+|\++|&+|<+|>+|#+|~+|`+|\\+|{STRETCH}+"
)
_INITIALS = re.compile(rf"(?:[{LETTERS}]\.){{2,}}")
_PROSE_PIECE = re.compile(
    rf"[0-9]+(?:[/:][0-9]+)+(?![{WORD_CHARACTERS}])|(?:[{WORD_CHARACTERS}'&+#-]|[.,:{WIDE_POINT}](?=[0-9])"
    rf"|(?<![{LETTERS}]{{3}})\.(?![{LETTERS}]{{2}})|\((?:s|es|e|x|n)\)$)+|[^ ]"
)
# Prose that lacks a space looks like code, and only its case tells: "the end.And", "1.Install", "Note:see".
_RUN_ON = re.compile(
    r"[A-Za-z]+\.(?=(?:And|But|So|The|It|I|We|You|They|He|She|This|That|There|Now|What|When|If|In)$)"
    r"|[0-9]{1,2}\.(?=[A-Z][A-Za-z]+$)|(?:Mrs?|Ms|Dr|St|[A-Z](?:\.[A-Z])*)\.(?=[A-Z][a-z]+$)"
    r"|[A-Z][A-Za-z]+:(?=[A-Za-z0-9-]+$)|[A-Za-z]+:(?=[A-Z][a-z]*$)"
    r"|[A-Za-z0-9-]+\((?=[A-Z][A-Za-z0-9-]+\)$)|[A-Z][A-Za-z]+\((?=(?:[a-z]{3,}|[0-9-]{4,})\)$)"
)


@cache
def _candidate_pattern(eliding: bool) -> re.Pattern[str]:
    alternatives = [
        rf"[{LETTERS}]++(?![^ ,])",
        rf"{UNSPACED}[{UNSPACED}{MARK}]*",
        ",",
        DELIMITED,
        *([_ELISION] if eliding else []),
        rf"(?<=[{WORD_CHARACTERS}_)`}}>.+]){CLITIC}|(?<![^ ])'(?:[0-9]0s|em|til|cause)(?![{WORD_CHARACTERS}'])",
        rf"{COMPOUND}(?:\.(?!\.))?",
        _EMOJI,
        _SIGNS,
        rf"[^\x00- \x7f]{MARK}*",
    ]
    return re.compile("|".join(alternatives), re.ASCII)


class Tokenizer:
    """The text rules of one language. It can be pickled, and shared between threads."""

    def __init__(self, language: str, pretokenized: bool = False) -> None:
        self.language = base_language(language)
        self.pretokenized = pretokenized
        self._unspaced = self.language in WRITTEN_WITHOUT_SPACES
        self._eliding = self.language in ELIDING
        self._abbreviations = abbreviations(self.language)
        self._segment = segmenter.chinese_words if self.language == "zh" else segmenter.clusters

    def prepare(self) -> None:
        """Load now what the first line would otherwise wait for."""
        if not self.pretokenized:
            _candidate_pattern(self._eliding)
            if self.language == "zh":
                segmenter.load_chinese_dictionary()

    def tokenize(self, line: str) -> list[str]:
        """Surface tokens, case kept. Only a literal can hold a space, and no token holds a line feed."""
        if self.pretokenized:
            return line.split()
        pattern = _candidate_pattern(self._eliding)
        tokens: list[str] = []
        if line.isascii():
            for candidate in pattern.findall(line):
                if candidate.isalnum() or len(candidate) == 1:
                    tokens.append(candidate)
                else:
                    tokens += _cut(candidate, self._abbreviations)
            return tokens
        shape = outline(line, self._unspaced)
        for match in pattern.finditer(shape):
            start, end = match.span()
            candidate = line[start:end]
            if end - start == 1:
                tokens.append(candidate)
            elif shape[start] == UNSPACED:
                tokens += self._segment(candidate)
            elif candidate.isalnum():
                tokens.append(candidate)
            else:
                tokens += _cut(candidate, self._abbreviations)
        return tokens

    def fold(self, tokens: list[str]) -> list[str]:
        """One form for each token: lower case, usual characters, and no white space."""
        if self.pretokenized or not tokens:
            return list(tokens)
        text = usual_characters("\n".join(tokens))
        if self.language in DOTLESS_I:
            text = text.replace("I", "ı").replace("İ", "i")
        return text.lower().split("\n")

    def split_sentences(self, tokens: list[str]) -> list[tuple[int, int]]:
        """The (start, end) ranges of the sentences, which together cover the surface tokens."""
        if self.pretokenized:
            return [(0, len(tokens))] if tokens else []
        return sentences.split_sentences(tokens, self.language)


_COMPOUND = re.compile(COMPOUND, re.ASCII)


@lru_cache(maxsize=1 << 14)
def _cut(candidate: str, known_abbreviations: frozenset[str]) -> tuple[str, ...]:
    """The tokens of a candidate that is more than letters and digits."""
    shape = outline(candidate)
    if candidate in known_abbreviations or _INITIALS.fullmatch(shape):
        return (candidate,)
    if shape.endswith(".") and not shape.endswith(".."):
        return (*_cut(candidate[:-1], known_abbreviations), ".") if len(shape) > 1 else (candidate,)
    if run_on := _RUN_ON.match(shape):
        head, rest = candidate[: run_on.end()], candidate[run_on.end() :]
        if head.endswith("."):
            return (*_cut(head, known_abbreviations), rest)
        return (head[:-1], head[-1], rest[:-1], ")") if head.endswith("(") else (head[:-1], head[-1], rest)
    if is_literal(candidate) or not _COMPOUND.fullmatch(shape) or not shape.strip("_"):
        return (candidate,)
    return tuple(candidate[piece.start() : piece.end()] for piece in _PROSE_PIECE.finditer(shape))
