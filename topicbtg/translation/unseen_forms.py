"""Translates words that the phrase table lacks through words that it has: other forms, cognates and parts."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from heapq import nlargest

import numpy as np

from topicbtg.data.text.characters import is_unspaced
from topicbtg.data.text.languages import CAPITALISING_NOUNS, COMPOUNDING
from topicbtg.data.text.negations import negations_of
from topicbtg.data.text.signs import QUOTES
from topicbtg.data.text.stop_words import stop_list
from topicbtg.data.text.word_forms import FormRules, without_accents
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
        names_end = 0
        for at in self._lexicon.untranslatable(line.folded):
            if self.is_ordinary(line, at):
                for words, weight in self._guesses(line.folded[at]):
                    # The costs alternate between the two directions, and only the direct one is known.
                    yield SpanOption(at, at + 1, words, costs=[-math.log(weight), 0] * 3)
            if at >= names_end and self._is_name(line, at):
                # The language model knows nothing of their order, and would scatter the words of "Newt Gingrich".
                start, names_end = at, at + 1
                while start and self._is_name(line, start - 1):
                    start -= 1
                while names_end < len(line.words) and self._is_name(line, names_end):
                    names_end += 1
                if 1 < names_end - start <= _LONGEST_NAME:
                    yield SpanOption(start, names_end, line.folded[start:names_end])

    def is_ordinary(self, line: Line, at: int) -> bool:
        """Whether a word that the table lacks may be guessed. Names, code and quoted terms are copied instead."""
        word, folded = line.words[at], line.folded[at]
        if not _SHORTEST_WORD <= len(folded) <= _LONGEST_WORD or word.output is not None:
            return False
        if not folded[0].isalpha() or not folded.replace("-", "").isalpha() or is_unspaced(folded[0]):
            return False
        if at and line.folded[at - 1] in QUOTES and not QUOTES.isdisjoint(line.folded[at + 1 : at + 2]):
            return False
        # A capital may be a name's even at the start of a sentence. In a label, or in German, any word has one.
        is_styled = word.text.istitle() and (line.segment.is_message or self._capitalises_nouns)
        return word.text == word.text.lower() or is_styled or word.start in line.in_capitals

    def _is_name(self, line: Line, at: int) -> bool:
        word = line.words[at]
        return word.text[0].isupper() and word.output is None and self._lexicon.is_copied(line.folded[at])

    def _best_guesses(self, word: str) -> list[tuple[list[str], float]]:
        if word.endswith(self._negative_suffixes):
            return []  # "Stateless" is no form of "state".
        lexicon, known = self._lexicon, self._lexicon.source_vocabulary.ids
        weights = self._rules.guesses(word, lexicon.translations, known, lexicon.target_vocabulary.ids)
        plain = without_accents(word)
        for spelling in sorted({plain, self._accented.get(plain, plain)} - {word}):
            translations = lexicon.translations(spelling)
            weights |= {
                text: share for text, share in translations.items() if text.isalpha() and text != spelling
            }
        best = nlargest(_MOST_GUESSES, weights.items(), key=lambda each: each[::-1])
        return [
            (text.split(" "), weight)
            for text, weight in best
            if weight >= _LEAST_WEIGHT and self._negations.isdisjoint(text.split(" "))
        ]

    def _known_parts(self, word: str) -> tuple[str, ...]:
        """The parts of a compound that can be translated part by part, or else nothing."""
        lexicon = self._lexicon
        if (
            word in lexicon.target_vocabulary.ids
            or self._guesses(word)
            or word.endswith(self._negative_suffixes)
        ):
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
    def _accented(self) -> dict[str, str]:
        """For letters without accents, the commonest source word that has them with accents."""
        listed = self._lexicon.source_list
        # In UTF-8 these bytes begin the characters beyond ASCII, apart from the commonest Han.
        is_lead = (listed.stored >= 0xC0) & ((listed.stored < 0xE4) | (listed.stored > 0xE9))
        numbers = listed.ends.searchsorted(np.flatnonzero(is_lead))
        words = listed.take(numbers[numbers <= min(_ACCENTED_WORDS, len(listed) - 1)][::-1].tolist())
        return dict(zip(without_accents("\n".join(words)).split("\n"), words, strict=False))

    @cached_property
    def _negations(self) -> frozenset[str]:
        """A guess is not checked by the search, so it must hold none of these target words."""
        return negations_of(self._lexicon.target_tokenizer.language).first_tokens

    @cached_property
    def _negative_suffixes(self) -> tuple[str, ...]:
        return negations_of(self._lexicon.source_tokenizer.language).suffixes
