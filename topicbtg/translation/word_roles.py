"""Marks the source words that a translation must answer for: negations, paired marks, names and protected text."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import chain, compress, count
from operator import ne

import numpy as np

from topicbtg.data.text._tokens import member_positions
from topicbtg.data.text.languages import CAPITALISING_NOUNS
from topicbtg.data.text.negations import negations_of
from topicbtg.data.text.paired_marks import PAIRED_MARKS, pair_sides
from topicbtg.data.text.unknown_words import is_written_in_latin
from topicbtg.decoder.document import Role
from topicbtg.models.lm.language_model import LanguageModelWords
from topicbtg.translation.lexicon import SCRIPT_SAMPLE, Lexicon
from topicbtg.translation.line import Line
from topicbtg.translation.source_document import SourceDocument, TargetIds

_STEM, _USUAL, _OFTEN = 5, 0.1, 0.25
_MAGNITUDES = frozenset(("million", "billion", "trillion"))
_FEW_OPTIONS = 4
_REMEMBERED_WORDS = 1 << 15
_BEFORE_CAPITALS = frozenset(".!?:\"'([«„“")


class RoleFinder:
    def __init__(self, lexicon: Lexicon, lm_words: LanguageModelWords) -> None:
        language = lexicon.source_tokenizer.language
        self._lexicon, self._lm_ids = lexicon, lm_words.ids
        self._negations = negations_of(language)
        self._negation_starts = self._negations.first_tokens
        self._capitals_mark_names = language not in CAPITALISING_NOUNS
        self._is_latin = is_written_in_latin(lexicon.source_vocabulary.words[:SCRIPT_SAMPLE])
        self._usual_role = lru_cache(_REMEMBERED_WORDS)(self._role_by_spelling)

    def with_roles(self, document: SourceDocument) -> SourceDocument:
        """The document with each token's role, and a copy of each word that the judge may leave no option for."""
        folded = list(chain.from_iterable(line.folded for line in document.lines))
        roles, first = bytearray(map(self._usual_role, folded)), 0
        for line in document.lines:
            for at, role in self._roles_in_context(line):
                roles[first + at] = role
            first += len(line.words)
        tokens = document.encoded.tokens.copy()
        tokens["role"] = np.frombuffer(roles, np.uint8)
        is_rare = self._lexicon.table.nodes["option_count"][tokens["word"]] <= _FEW_OPTIONS
        wanted = np.flatnonzero((is_rare | (tokens["role"] != Role.PLAIN)) & (tokens["copy"] == 0))
        target_ids = TargetIds(self._lexicon.target_vocabulary, document.new_words)
        tokens["copy"][wanted] = [target_ids(folded[at]) for at in wanted.tolist()]
        known = wanted[tokens["copy"][wanted] < len(self._lm_ids)]
        tokens["copy_in_lm"][known] = self._lm_ids[tokens["copy"][known]]
        encoded = replace(document.encoded, tokens=tokens)
        return replace(document, encoded=encoded, new_words=target_ids.new_words)

    def _role_by_spelling(self, word: str) -> Role:
        if not word.isalpha() and any(map(str.isdigit, word)):
            return Role.NAME if word[0].isalpha() else Role.NUMBER
        if not self._is_latin and word.isascii() and word[0].isalpha():
            return Role.NAME
        if self._negations.may_be_inside(word) and sum(self._negated_translations(word).values()) >= _OFTEN:
            return Role.NEGATION
        if (stem := self._negations.stem_of(word, self._lexicon.source_vocabulary.ids)) is None:
            return Role.PLAIN
        return Role.NEGATION if self._negates(word, stem) else Role.NEGATIVE_WORD

    def _negates(self, word: str, stem: str) -> bool:
        """Whether training translated the word as its stem with a negation, as it does "unsaved" but not "unlock"."""
        if not (negated := self._negated_translations(word)):
            return False
        usual = {
            text[:_STEM]
            for text, share in self._lexicon.translations(stem).items()
            if share >= _USUAL and len(text) >= _STEM
        }
        of_stem = (text for text in negated if any(part[:_STEM] in usual for part in text.split()))
        return sum(map(negated.__getitem__, of_stem)) >= _USUAL

    def _negated_translations(self, word: str) -> dict[str, float]:
        """The probabilities of those that have a negation."""
        negations = negations_of(self._lexicon.target_tokenizer.language).words
        translations = self._lexicon.translations(word).items()
        return {text: share for text, share in translations if not negations.isdisjoint(text.split())}

    def _roles_in_context(self, line: Line) -> Iterator[tuple[int, Role]]:
        """Where a word gets two roles, the later one counts."""
        folded = line.folded
        for at in self._names(line):
            yield at, Role.NAME
        if not self._negation_starts.isdisjoint(folded):
            for at, is_required in self._negations.find(folded):
                yield at, Role.NEGATION if is_required else Role.OPTIONAL_NEGATION
        if not PAIRED_MARKS.isdisjoint(folded):
            yield from ((at, Role.OPENING if opens else Role.CLOSING) for at, opens in pair_sides(folded))
        words = line.words
        for at in line.fixed:
            yield at, Role.PROTECTED if words[at].output == words[at].text else Role.PLAIN
        for at in member_positions(folded, _MAGNITUDES):
            if at and words[at].output is None and words[at - 1].start == words[at].start:
                # The rewriter made "26.3" and "billion" of one amount. As a pair, they let nothing come between.
                yield from ((at - 1, Role.OPENING), (at, Role.CLOSING))

    def _names(self, line: Line) -> list[int]:
        """The words whose capitals nothing else explains."""
        texts, folded = line.texts, line.folded
        cased = [at for at in compress(count(), map(ne, texts, folded)) if texts[at][0].isalpha()]
        if not cased:
            return []
        if max(map(len, filter(str.islower, texts)), default=0) <= 3:
            # A heading, in which every word has a capital. Only an acronym stands out there.
            is_shouted = len(cased) > 1 and all(texts[at].isupper() for at in cased)
            return [at for at in cased if texts[at].isupper() and not is_shouted]
        return [
            at
            for at in cased
            if not (texts[at].istitle() or texts[at].islower())
            or (
                self._capitals_mark_names
                and at
                and folded[at - 1] not in _BEFORE_CAPITALS
                and texts[at].istitle()
            )
        ]
