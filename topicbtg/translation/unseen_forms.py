"""Translates words that the phrase table lacks through words that it has: other forms, cognates and parts."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from heapq import nlargest

from topicbtg.data.text.characters import is_unspaced
from topicbtg.data.text.languages import CAPITALISING_NOUNS, COMPOUNDING
from topicbtg.data.text.negations import negations_of
from topicbtg.data.text.signs import QUOTES
from topicbtg.data.text.stop_words import stop_list
from topicbtg.data.text.word_forms import FormRules, without_accents
from topicbtg.translation.capitals import runs_of
from topicbtg.translation.lexicon import Lexicon
from topicbtg.translation.line import Line
from topicbtg.translation.span_options import SpanOption

_SHORTEST_WORD = 4
_LONGEST_WORD = 40
_SHORTEST_PART = 4
_LINKING_LETTERS = 2
"""Up to this many may stand between the parts of a compound, as the s does in `Arbeitsverzeichnis`."""
_LONGEST_NAME = 6
_MOST_GUESSES = 5
_LEAST_WEIGHT = 0.1
_REMEMBERED_WORDS = 1 << 14
_ACCENTED_WORDS = 100_000


class UnseenForms:
    """An option source for guessed translations. They compete with a plain copy, and the language model chooses."""

    features: Sequence[str] = ()

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._capitalises_nouns = lexicon.source_tokenizer.language in CAPITALISING_NOUNS
        self._linking_letters = _LINKING_LETTERS * (lexicon.source_tokenizer.language in COMPOUNDING)
        self._guesses = lru_cache(_REMEMBERED_WORDS)(self._best_guesses)
        self.parts = lru_cache(_REMEMBERED_WORDS)(self._known_parts)

    def options(self, line: Line) -> Iterator[SpanOption]:
        for at in self.positions(line):
            for words, weight in self._guesses(line.folded[at]):
                # The costs alternate between the two directions, and only the direct one is known.
                yield SpanOption(at, at + 1, words, costs=[-math.log(weight), 0] * 3)
        for run in self._names(line):
            yield SpanOption(run.start, run.stop, line.folded[run.start : run.stop])

    def _names(self, line: Line) -> Iterator[range]:
        """Runs of capitalised words that are all copied. The language model knows nothing of their order."""
        lexicon, words = self._lexicon, line.words
        if all(map(lexicon.rank, line.folded)):
            return
        capitalised = (at for at, word in enumerate(words) if word.text[0].isupper() and word.output is None)
        for run in runs_of([at for at in capitalised if lexicon.is_copied(line.folded[at])]):
            if 1 < len(run) <= _LONGEST_NAME and not all(lexicon.rank(line.folded[at]) for at in run):
                yield range(run[0], run[-1] + 1)

    def positions(self, line: Line) -> list[int]:
        """Where the line has ordinary words that the table cannot translate. Names and quoted terms are copied."""
        rank, found = self._lexicon.rank, []
        for at, folded in enumerate(line.folded):
            if rank(folded) or not _SHORTEST_WORD <= len(folded) <= _LONGEST_WORD or is_unspaced(folded[0]):
                continue
            word, before = line.words[at], line.folded[at - 1] if at else ""
            if word.output is not None or not folded[0].isalpha() or not folded.replace("-", "").isalpha():
                continue
            is_quoted = before in QUOTES and not QUOTES.isdisjoint(line.folded[at + 1 : at + 2])
            # A capital may be a name's even at the start of a sentence, but not in a label or a German noun.
            is_styled = word.text.istitle() and (line.segment.is_message or self._capitalises_nouns)
            if (
                word.text == word.text.lower() or is_styled or word.start in line.in_capitals
            ) and not is_quoted:
                found.append(at)
        return found

    def _best_guesses(self, word: str) -> list[tuple[list[str], float]]:
        lexicon, known = self._lexicon, self._lexicon.source_vocabulary.ids
        weights = self._rules.guesses(word, lexicon.translations, known, lexicon.target_vocabulary.ids)
        # The same word with its accents, or without them.
        if (spelling := self._spellings.get(without_accents(word), word)) != word:
            weights |= {
                text: share for text, share in lexicon.translations(spelling).items() if text.isalpha()
            }
        negations = negations_of(lexicon.target_tokenizer.language).first_tokens
        best = nlargest(_MOST_GUESSES, weights.items(), key=lambda each: each[1])
        return [
            (text.split(" "), weight)
            for text, weight in best
            if weight >= _LEAST_WEIGHT and negations.isdisjoint(text.split(" "))
        ]

    def _known_parts(self, word: str) -> tuple[str, ...]:
        """The parts of a compound that can be translated part by part, or else nothing."""
        lexicon = self._lexicon
        if word in lexicon.target_vocabulary.ids or self._guesses(word):
            return ()
        if "-" in word:
            parts = tuple(filter(None, word.split("-")))
            # A part that is copied suggests the name of a program or an option, such as apt-mark.
            is_known = (not lexicon.is_copied(part) or self._guesses(part) for part in parts)
            return parts if len(parts) > 1 and all(is_known) else ()
        splits = (
            (word[:end], word[start:])
            for start in range(_SHORTEST_PART, len(word) - _SHORTEST_PART + 1)
            if lexicon.rank(word[start:])
            for end in range(max(start - self._linking_letters, _SHORTEST_PART), start + 1)
        )
        # An ending may be spelt like a function word, as in dirige-aient.
        function_words = stop_list(lexicon.source_tokenizer.language) or frozenset()
        translatable = [
            parts
            for parts in splits
            if function_words.isdisjoint(parts) and not any(map(lexicon.is_copied, parts))
        ]
        return min(translatable, key=lambda parts: math.prod(map(lexicon.rank, parts)), default=())

    @cached_property
    def _rules(self) -> FormRules:
        return FormRules.read(self._lexicon.form_rules)

    @cached_property
    def _spellings(self) -> dict[str, str]:
        """For letters without accents, the commonest source word that has them."""
        words = self._lexicon.source_vocabulary.words[_ACCENTED_WORDS:0:-1]
        return dict(zip(without_accents("\n".join(words)).split("\n"), words, strict=False))
