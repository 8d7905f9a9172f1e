"""Finds what a reviewer should be warned of in a translation."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from topicbtg.data.markup.review import TranslationWarning, WarningKind
from topicbtg.data.markup.words import Word
from topicbtg.data.text.negations import Negations
from topicbtg.translation.line import Line
from topicbtg.translation.spelling import is_ordinary_word
from topicbtg.translation.trace import Trace

# These mirror NegationChange in csrc/decoder/feature.hh.
_DROPPED, _ADDED, _IMPLIED = 1, 2, 3
_NUMBER = re.compile(r"\d+(?:[.,'’٫٬\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}]\d+)*")
_ATTESTED = 3
"""A phrase pair that training saw this often may spell a number out, as "May" does "5 月"."""

Verdicts = Sequence[Sequence[int]]
"""The rows of `Candidates.verdicts_of`."""


def warning(kind: WarningKind, words: Iterable[str]) -> list[TranslationWarning]:
    """One warning that names each of the words once, or none if there are no words."""
    distinct = tuple(dict.fromkeys(words))
    return [TranslationWarning(kind, distinct)] if distinct else []


def written(line: Line, positions: Iterable[int]) -> list[str]:
    """The words at these positions as the source writes them. The parts of a split word give the whole word."""
    return [line.segment.text[line.words[at].start : line.words[at].end] for at in sorted(positions)]


def unknown_words(line: Line, verdicts: Verdicts) -> list[int]:
    """The positions of the words that the table has no translation for."""
    return [
        at
        for begin, end, count, *_ in verdicts
        if not count
        for at in range(max(begin, line.already_translated), end)
        if line.words[at].output is None and is_ordinary_word(line.folded[at])
    ]


def dropped_words(verdicts: Verdicts) -> list[int]:
    return [
        at
        for begin, end, _, dropped, _ in verdicts
        if dropped
        for at in range(begin, end)
        if dropped >> at - begin & 1
    ]


def changed_negations(
    line: Line, verdicts: Verdicts, source: Negations, target: Negations, target_words: list[str]
) -> list[str]:
    """The source's negations that were lost or, if the translation has one too many, its own."""
    changes = Counter(negation for *_, negation in verdicts)
    owed = changes[_DROPPED] - changes[_ADDED]
    if owed < 0:
        return [target_words[at] for at, _ in target.find(target_words)]
    if owed <= changes[_IMPLIED]:
        return []
    lost = [at for begin, end, _, _, negation in verdicts if negation == _DROPPED for at in range(begin, end)]
    listed = [at for at, _ in source.find(line.folded) if at in lost]
    return written(line, listed or lost)


def changed_numbers(line: Line, trace: Trace, verdicts: Verdicts) -> list[str]:
    """The source's numbers whose digits the translation lacks, or else the translation's that come from nowhere."""
    sources = [(at, digits) for at, word in enumerate(line.words) for digits in _numbers(word)]
    found = Counter(digits for word in trace.words for digits in _numbers(word))
    lost = Counter(digits for _, digits in sources) - found
    added = found - Counter(digits for _, digits in sources)
    attested = {at for begin, end, count, *_ in verdicts if count >= _ATTESTED for at in range(begin, end)}
    missing = [at for at, digits in sources if digits in lost and (added or at not in attested)]
    if missing or len(attested) == len(line.words):
        return written(line, missing)
    return [word.text for word in trace.words if not added.keys().isdisjoint(_numbers(word))]


def _numbers(word: Word) -> Iterator[str]:
    """The digits of each number in a word, in any script and without separators. "x86" is a name, and has none."""
    text = word.output or word.text
    if not text[0].isalpha() or not text.isascii():
        for number in _NUMBER.findall(text):
            yield "".join(str(unicodedata.digit(each)) for each in number if each.isdigit())


def missed_terms(text: str, terms: Iterable[tuple[str, str]]) -> list[str]:
    """The glossary's terms whose translation is not in the text. An inflected translation counts."""
    folded = text.casefold()
    return [
        term
        for term, translation in terms
        if not all(part[: max(len(part) - 2, 3)] in folded for part in translation.casefold().split())
    ]
