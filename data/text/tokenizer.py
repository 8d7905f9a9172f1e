"""Lines into tokens, and tokens into the folded forms that the models see.

One pattern cuts a line into candidates. Most are plain words or single signs. The rest are compounds,
which stay whole if they are literals and are otherwise cut by Moses-style rules.

A model is read by the version of the rules that it was trained with, so an old version's tokens never change.
"""

import re
from collections.abc import Iterator
from functools import cache, lru_cache

from topicbtg.data.text import segmenter, sentences
from topicbtg.data.text.abbreviations import abbreviations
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
    base_language,
    language_tag,
)
from topicbtg.data.text.literals import (
    AFTER_SPACE,
    BEFORE_SPACE,
    CLITIC,
    COMPOUND,
    DELIMITED,
    DELIMITED_SINCE_3,
    LETTERS,
    OPTIONAL_ENDING,
    PATH_WITH_UNSPACED_NAMES,
    WORD_CHARACTERS,
    is_compound,
    is_literal,
)
from topicbtg.data.text.variants import as_seen, may_have_variants, plain_spelling

TOKENIZER_VERSION = 3
"""Stored in each model. A rule that changes any line's folded tokens needs a new version.

Version 3 folds spelling variants, knows more literals and abbreviations, and ends a literal where Hangul begins.
"""
OLDEST_TOKENIZER_VERSION = 2
"""The version of the first release."""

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

_HANGUL = "\uac00-\ud7a3"
_HAS_HANGUL = re.compile(f"[{_HANGUL}]")
# Korean joins a particle to a literal, and a bracket to a word. After "/" or "_", Hangul is part of a name.
_HANGUL_EDGE = rf"(?<=[A-Za-z0-9)\]}}>%@(])(?=[{_HANGUL}])|(?<=[{_HANGUL}])(?=[(\[%{{])"


@cache
def _candidate_pattern(eliding: bool, version: int) -> re.Pattern[str]:
    alternatives = [
        rf"({_PLAIN_WORD}(?: {_PLAIN_WORD}){{0,100}})",
        rf"({UNSPACED}[{UNSPACED}{MARK}]*)",
        ",",
        PATH_WITH_UNSPACED_NAMES,
        DELIMITED,
        *([DELIMITED_SINCE_3] if version >= 3 else []),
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
    """Tokenises, folds and splits the text of one language. Instances can be pickled, and shared between threads."""

    def __init__(self, language: str, pretokenized: bool = False, version: int = TOKENIZER_VERSION) -> None:
        self.language, self.tag = base_language(language), language_tag(language)
        self.pretokenized, self.version = pretokenized, version
        self._unspaced = self.language in WRITTEN_WITHOUT_SPACES
        self._eliding = self.language in ELIDING
        self._abbreviations = abbreviations(self.language, with_lists=version >= 3)
        self._segment = segmenter.chinese_words if self.language == "zh" else segmenter.clusters

    def tokenize(self, line: str) -> list[str]:
        """Surface tokens, case kept. Only a literal can hold a space, and no token holds a line feed."""
        if self.pretokenized:
            return line.split()
        if self.version < 3:
            return self._tokens(line)
        if not may_have_variants(line) or (seen := as_seen(line)) is None:
            return self._refined_tokens(line)
        text, offsets = seen
        spans = token_spans(self._refined_tokens(text), text)
        return [line[offsets[start] : offsets[end - 1] + 1] for start, end in spans]

    def _refined_tokens(self, line: str) -> list[str]:
        tokens = self._tokens(line)
        if not line.isascii() and _HAS_HANGUL.search(line):
            tokens = [part for token in tokens for part in self._apart_from_hangul(token)]
        if "." in tokens[:-1]:
            tokens = self._with_spaced_abbreviations(tokens, line)
        return tokens

    def _apart_from_hangul(self, token: str) -> list[str]:
        if token[-1] in "`>" or not _HAS_HANGUL.search(token) or not is_literal(token):
            return [token]
        return [part for piece in re.split(_HANGUL_EDGE, token) for part in self._tokens(piece)]

    def _with_spaced_abbreviations(self, tokens: list[str], line: str) -> list[str]:
        """Gives each part of an abbreviation such as `z. B.` its full stop back."""
        joined: set[int] = set()
        for stop in (at for at, token in enumerate(tokens) if token == "." and at > 1):
            first = stop - 2 - (stop > 2 and tokens[stop - 2] == ".")
            if self._abbreviations.are_one("".join(tokens[first : stop - 1]), tokens[stop - 1] + "."):
                joined.update((first + 1, stop) if first == stop - 3 else (stop,))
        if not joined:
            return tokens
        spans: list[tuple[int, int]] = []
        for at, (start, end) in enumerate(token_spans(tokens, line)):
            spans.append((spans.pop()[0] if at in joined and spans[-1][1] == start else start, end))
        return [line[start:end] for start, end in spans]

    def _tokens(self, line: str) -> list[str]:
        tokens: list[str] = []
        for match in _candidate_pattern(self._eliding, self.version).finditer(outline(line, self._unspaced)):
            start, end = match.span()
            candidate = line[start:end]
            if end - start == 1:
                tokens.append(candidate)
            elif match.lastindex == _PLAIN_WORDS:
                tokens += candidate.split()
            elif match.lastindex == _UNSPACED_RUN:
                tokens += self._segment(candidate)
            else:
                tokens += _cut(candidate, self._abbreviations.words)
        return tokens

    def fold(self, tokens: list[str]) -> list[str]:
        """One form for each token: lower case, usual characters, and no white space."""
        if self.pretokenized or not tokens:
            return list(tokens)
        text = "\n".join(tokens)
        if self.version >= 3 and may_have_variants(text) and (plain := plain_spelling(text)) != text:
            text = "\n".join(new or old for new, old in zip(plain.split("\n"), tokens, strict=True))
        text = usual_characters(text)
        if self.language in DOTLESS_I:
            return [_turkish_lower(token) for token in text.split("\n")]
        return text.lower().split("\n")

    def split_sentences(self, tokens: list[str]) -> list[tuple[int, int]]:
        """The (start, end) ranges of the sentences, which together cover the surface tokens."""
        if self.pretokenized:
            return [(0, len(tokens))] if tokens else []
        return sentences.split_sentences(tokens, self.language)


def token_spans(tokens: list[str], line: str) -> Iterator[tuple[int, int]]:
    """Where each of a line's tokens starts and ends."""
    end = 0
    for token in tokens:
        start = line.index(token, end)
        end = start + len(token)
        yield start, end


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
