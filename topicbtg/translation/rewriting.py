"""Rewrites source words that the phrase table cannot translate as they stand."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from topicbtg.data.markup.words import Word
from topicbtg.data.text.myriads import has_myriads, trace_myriads
from topicbtg.data.text.unknown_words import split_unknown
from topicbtg.translation.lexicon import Lexicon
from topicbtg.translation.line import Line, folded_words


class Rewriter:
    """Each new word keeps the place in the text of the words that it replaces. Terms are left alone."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        languages = lexicon.source_tokenizer.language, lexicon.target_tokenizer.language
        self._converts_myriads = languages == ("zh", "en")

    def rewrite(self, line: Line) -> Line:
        if self._converts_myriads and has_myriads(line.segment.text):
            line = self._with_words(line, list(_with_english_amounts(line.words)))
        if not all(map(self._lexicon.rank, line.folded)):
            words = list(self._with_known_parts(line))
            if len(words) > len(line.words):
                line = self._with_words(line, words)
        return line

    def _with_known_parts(self, line: Line) -> Iterator[Word]:
        rank = self._lexicon.rank
        for word, folded in zip(line.words, line.folded, strict=True):
            if word.output is None and not rank(folded) and len(parts := split_unknown(folded, rank)) > 1:
                yield from (Word(part, word.start, word.end) for part in parts)
            else:
                yield word

    def _with_words(self, line: Line, words: list[Word]) -> Line:
        return replace(line, words=words, folded=folded_words(words, self._lexicon.source_tokenizer))


def _with_english_amounts(words: list[Word]) -> Iterator[Word]:
    for is_free, group in groupby(words, lambda word: word.output is None):
        run = list(group)
        if not is_free:
            yield from run
            continue
        for token, origin in trace_myriads([word.text for word in run]):
            yield Word(token, run[origin[0]].start, run[origin[-1]].end)
