"""Gives the noun after a plural's count the form that its number needs: `2 файла`, but `5 файлов`.

The search often takes one form for both. The phrase table shows how the nouns that the training text has counted
change their endings between two numbers, and the same change is made to the noun that the search has chosen.
"""

from collections import Counter
from collections.abc import Container, Mapping
from functools import cache
from os.path import commonprefix

from topicbtg.data.markup.plurals import categories_of
from topicbtg.translation.draft import Draft
from topicbtg.translation.lexicon import Lexicon
from topicbtg.translation.line import Line

Forms = tuple[str, str]
"""A word, or its ending, after a number that means few and after one that means many."""

_REACH = 3
"""The noun is among this many words after its number. Those before it are adjectives."""
_LONGEST_ENDING = 3
_LEAST_SHARE = 0.15
"""Of the translations with a noun's stem. A rarer one has the ending for many only by chance."""


class Declension:
    """How counted words change between two numbers, learnt from examples."""

    def __init__(self, examples: list[Forms]) -> None:
        self._nouns = {many: few for few, many in examples if few != many and _share_a_stem(few, many)}
        changes = Counter(_endings(few, many) for many, few in self._nouns.items())
        self._changes = [change for change, _ in changes.most_common()]
        unchanged = Counter(many[-2:] for few, many in examples if few == many)
        changed = Counter(many[-2:] for many in self._nouns)
        self._adjective_endings = tuple(
            each for each, count in unchanged.items() if count > 2 + 4 * changed[each]
        )

    def forms(self, word: str, translations: Mapping[str, float], known: Container[str]) -> Forms | None:
        """A noun's forms, or None for another word. The one for many is among its source word's `translations`."""
        related = {each: share for each, share in translations.items() if _share_a_stem(word, each)}
        likeliest = sorted(related, key=related.__getitem__, reverse=True)
        usual = [each for each in likeliest if related[each] >= _LEAST_SHARE * sum(related.values())]
        if any(each.endswith(self._adjective_endings) for each in (word, *usual)):
            return None
        for many in filter(self._nouns.__contains__, likeliest):
            return self._nouns[many], many
        for many in usual:
            for few_ending, many_ending in self._changes:
                if (
                    many.endswith(many_ending)
                    and (few := many.removesuffix(many_ending) + few_ending) in known
                ):
                    return few, many
        return None


class CountedNouns:
    """Threads may share one. It does nothing in a language with only one plural."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._declension = cache(self._read_declension)

    def inflect(self, line: Line, draft: Draft) -> None:
        """Changes the `draft` of a program's message in place. Its words must have their links."""
        for at, text in draft.imposed.items():
            is_count = text.isdigit() and draft.links[at] and line.words[draft.links[at][0]].protected
            if is_count and text in (numbers := _plural_numbers(self._lexicon.target_tokenizer.language)):
                is_many = text == numbers[-1]
                declension = self._declension(numbers[0] if is_many else text, numbers[-1])
                self._inflect_after(at, is_many, declension, line, draft)

    def _inflect_after(
        self, count: int, is_many: bool, declension: Declension, line: Line, draft: Draft
    ) -> None:
        lexicon = self._lexicon
        for at in range(count + 1, min(count + 1 + _REACH, len(draft.words))):
            word = draft.words[at]
            if at in draft.imposed or not word.isalpha() or len(word) < _LONGEST_ENDING:
                return
            for origin in draft.links[at]:
                translations = lexicon.translations(line.folded[origin])
                if forms := declension.forms(word, translations, lexicon.target_vocabulary.ids):
                    draft.words[at] = forms[is_many]
                    return

    def _read_declension(self, few: str, many: str) -> Declension:
        after_few, after_many = self._counted(few), self._counted(many)
        return Declension(
            [(word, after_many[each]) for each, word in after_few.items() if each in after_many]
        )

    def _counted(self, number: str) -> dict[str, str]:
        """For each source word that follows the number in a phrase, its likeliest translation there."""
        lexicon, found = self._lexicon, {}
        vocabulary = lexicon.source_vocabulary
        for node in lexicon.table.children(vocabulary.ids[number]) if number in vocabulary.ids else ():
            source = vocabulary.words[int(lexicon.table.nodes["word"][node])]
            first, _, word = lexicon.likeliest_translation(f"{number} {source}").partition(" ")
            if first == number and word.isalpha():
                found[source] = word
        return found


@cache
def _plural_numbers(language: str) -> list[str]:
    """The whole number that stands for each of a language's plurals, if it has several."""
    samples = sorted(numbers[0] for numbers in categories_of(language).values())
    plurals = [str(each) for each in samples if isinstance(each, int) and 1 < each < 100]
    return plurals if len(plurals) > 1 else []


def _endings(few: str, many: str) -> Forms:
    stem = len(commonprefix([few, many]))  # noqa: RUF071 (these are words, not paths)
    return few[stem:], many[stem:]


def _share_a_stem(word: str, other: str) -> bool:
    endings = _endings(word, other)
    return other.isalpha() and len(word) - len(endings[0]) >= 2 and max(map(len, endings)) <= _LONGEST_ENDING
