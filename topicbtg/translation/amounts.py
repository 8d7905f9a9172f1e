"""Rewrites a line's numbers in the target language's notation, so that they keep their values."""

import re
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from functools import cached_property
from itertools import groupby
from typing import TYPE_CHECKING

from topicbtg.data.markup.words import Word
from topicbtg.data.text.myriads import MYRIAD_LANGUAGES, has_myriads, in_english, trace_myriads
from topicbtg.data.text.numbers import Notation, Number, latin_digits, notation_of
from topicbtg.translation.lexicon import Lexicon

if TYPE_CHECKING:
    from topicbtg.data.text.amounts import Amount, AmountFinder

_SEPARATED_DIGITS = r"\d[^\w:/-]\d"
_FOREIGN_DIGIT = re.compile(r"[^\D0-9０-９]")
_BEFORE_A_WORD = r"\d\s?[^\W\d_]"
_LONGEST_PARTITIVE = 3
_OFTEN = 0.15


class AmountRewriter:
    """Makes each amount whose notation changes one word with a fixed `output`, which no phrase pair can alter."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._source, self._target = lexicon.source_tokenizer, lexicon.target_tokenizer
        self._counts_in_myriads = self._source.language in MYRIAD_LANGUAGES
        # Training stores the magnitude words, so that "3 files" need not load the notations.
        magnitudes = lexicon.habits.answer("magnitudes")
        self._magnitudes = frozenset(() if self._counts_in_myriads else (magnitudes or "").split())
        patterns = [_SEPARATED_DIGITS, _FOREIGN_DIGIT.pattern]
        if magnitudes is None and not self._counts_in_myriads:
            patterns.append(_BEFORE_A_WORD)
        elif self._magnitudes:
            patterns.append(rf"\d\s?(?:\w+ )?(?i:{'|'.join(map(re.escape, sorted(self._magnitudes)))})")
        self._may_have_amounts = re.compile("|".join(patterns)).search

    def rewrite(self, text: str, words: list[Word], folded: list[str]) -> list[Word]:
        """The words with their amounts rewritten, or the same list if nothing changes."""
        rewritten = words
        if self._may_have_amounts(text) and self._notations:
            rewritten = list(self._with_amounts(text, words, *self._notations))
            if _FOREIGN_DIGIT.search(text):
                rewritten = [_with_latin_digits(word) for word in rewritten]
        if not self._magnitudes.isdisjoint(folded) and self._notations:
            rewritten = [self._as_magnitude(word, *self._notations) for word in rewritten]
        if self._counts_in_myriads and self._target.language not in MYRIAD_LANGUAGES and has_myriads(text):
            rewritten = list(self._without_myriads(rewritten))
        return words if rewritten is words or rewritten == words else rewritten

    @cached_property
    def _notations(self) -> "tuple[AmountFinder, Notation] | None":
        from topicbtg.data.text.amounts import AmountFinder

        source, target = self._notation(self._source.tag), self._notation(self._target.tag)
        return (
            (AmountFinder(self._source.tag, source, self._lexicon.is_copied), target)
            if source and target
            else None
        )

    def _notation(self, tag: str) -> Notation | None:
        """A model of release 0.1.0 has stored none."""
        stored = self._lexicon.habits.answer(f"notation {tag}")
        return Notation.from_json(stored) if stored else notation_of(tag)

    def _with_amounts(
        self, text: str, words: list[Word], finder: "AmountFinder", target: Notation
    ) -> Iterator[Word]:
        amounts, done = list(finder.find(text, [(word.start, word.end) for word in words])), 0
        for amount, following in zip(amounts, [*amounts[1:], None], strict=False):
            covered = words[amount.tokens.start : amount.tokens.stop]
            if any(word.output is not None for word in covered) or self._is_in_myriads(amount, words):
                continue
            if following and following.power not in (0, *target.names) and _starts_range(amount, following):
                amount = replace(amount, power=following.power)
            stop = amount.tokens.stop
            if amount.power and stop < len(words) and self._is_partitive(words[stop], finder, target):
                covered.append(words[stop])
            start, end, output = covered[0].start, covered[-1].end, amount.written(target)
            if output != latin_digits(text[start:end]) or len(covered) > 1:
                yield from words[done : amount.tokens.start]
                yield Word(text[start:end], start, end, output, by_rule=True)
                done = amount.tokens.start + len(covered)
        yield from words[done:]

    def _is_partitive(self, word: Word, finder: "AmountFinder", target: Notation) -> bool:
        """Whether a word after a magnitude is often left untranslated, as `de` is in `3 millions de gens`."""
        (folded,) = self._source.fold([word.text])
        if word.output is not None or not folded[0].isalpha() or len(folded) > _LONGEST_PARTITIVE:
            return False
        translations = (self._lexicon.translations(f"{name} {folded}") for name in finder.notation.powers)
        return any(
            text in target.powers and share >= _OFTEN for each in translations for text, share in each.items()
        )

    def _is_in_myriads(self, amount: "Amount", words: list[Word]) -> bool:
        following = words[amount.tokens.stop : amount.tokens.stop + 3]
        return self._counts_in_myriads and bool(
            amount.power or any(has_myriads(word.text) for word in following)
        )

    def _as_magnitude(self, word: Word, finder: "AmountFinder", target: Notation) -> Word:
        """Imposes the translation of a magnitude word without digits, as in `trois milliards`.

        The table knows the grammar best, so this is done only if its own translation has the wrong power of ten.
        """
        power = finder.notation.powers.get(word.text.lower(), 0)
        if word.output is not None or power not in target.names:
            return word
        stems = tuple(name.strip().lower() for name in target.names[power].values())
        if self._lexicon.likeliest_translation(word.text.lower()).startswith(stems):
            return word
        # Where one form serves for any count, as "million" does, the plural is likelier.
        is_singular = (
            word.text.lower() != finder.notation.names.get(power, {}).get("other", "").strip().lower()
        )
        return replace(
            word, output=target.name(power, Decimal(1 if is_singular else 2)).strip(), by_rule=True
        )

    def _without_myriads(self, words: list[Word]) -> Iterator[Word]:
        for is_free, group in groupby(words, lambda word: word.output is None):
            run = list(group)
            if not is_free:
                yield from run
                continue
            tokens = [word.text for word in run]
            for token, origin in trace_myriads(tokens, self._source.language, self._write_myriads):
                start, end = run[origin[0]].start, run[origin[-1]].end
                is_amount = len(origin) > 1 and token.lstrip("-+")[:1].isdigit()
                # A model into English has seen such words as "1.2" and "billion" in its source text.
                is_fixed = is_amount and self._target.language != "en"
                yield Word(token, start, end, token, by_rule=True) if is_fixed else Word(token, start, end)

    def _write_myriads(self, amount: Decimal) -> list[str]:
        if self._target.language == "en" or not self._notations:
            return in_english(amount)
        return [self._notations[1].write_amount(Number(amount), 0)]


def _with_latin_digits(word: Word) -> Word:
    return (
        replace(word, text=latin_digits(word.text))
        if word.output is None and word.text[0].isdigit()
        else word
    )


def _starts_range(amount: "Amount", following: "Amount") -> bool:
    """Whether the amount opens a range that shares one magnitude word, as `2` does in `2 to 3 billion`."""
    is_near = following.tokens.start == amount.tokens.stop + 1
    return is_near and not amount.power and amount.numbers[-1].value < following.numbers[0].value
