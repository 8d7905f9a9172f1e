"""Translates an unseen form of a word by analogy, with rules for endings that are learnt from a dictionary.

If `retourne` is "returns" and `retournera` is "will return", then `comportera` follows from `comporte`: that is an
*alternation* of source endings (-ra, -) with a *change* to the translation (put "will" before it, and drop -s).
A *cognate* rule needs no known form: -ique becomes -ic, provided that the result is a word of the target language.
"""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from dataclasses import field
from itertools import permutations
from os.path import commonprefix
from typing import NamedTuple, Self

from topicbtg.data.records import record

SHORTEST_STEM = 3
_SHORTEST_COGNATE_STEM = 4
_SURE_STEM = 6
_SHORTEST_COINAGE = 7
_LONGEST_ENDING = 7
_MOST_FORMS = 3
_LARGEST_FAMILY = 30
_FEWEST_EXAMPLES = 3
_FEWEST_COINAGES = 8
_LEAST_RELIABLE = 0.2
_LEAST_RELIABLE_COINAGE = 0.35
_MOST_RULES = 24
"""For one ending."""
_MOST_CHANGES = 5
_UNCHANGED = 0.1
"""The least weight of a known form's translation as it stands, for the ending that it needs may be unknown."""
_ACCENTS = re.compile("[\u0300-\u036f]")


class Change(NamedTuple):
    """What turns the translation of a known form into that of the unseen one."""

    before: str
    """A word to put before it, with its space."""
    old: str
    new: str
    share: float


class Rule(NamedTuple):
    ending: str
    """Takes the place of the unseen word's ending."""
    reliability: float
    """How often two words that differ so had related translations, or were translations of each other."""
    changes: tuple[Change, ...] = ()


@record
class FormRules:
    """Each kind of rule is listed by the unseen word's ending."""

    alternations: dict[str, list[Rule]] = field(default_factory=dict)
    cognates: dict[str, list[Rule]] = field(default_factory=dict)
    coinages: dict[str, list[Rule]] = field(default_factory=dict)
    """Cognate rules so regular that they hold for a result which the target vocabulary lacks: -isme, -ism."""

    @classmethod
    def read(cls, lines: Iterable[str]) -> Self:
        rules = cls()
        for line in lines:
            kind, old, new, reliability, *changes = line.split("\t")
            parts = (change.split("/") for change in changes)
            rule = Rule(
                new, float(reliability), tuple(Change(a, b, c, float(share)) for a, b, c, share in parts)
            )
            vars(rules)[kind].setdefault(old, []).append(rule)
        return rules

    def lines(self) -> list[str]:
        return [
            "\t".join([kind, old, new, str(reliability), *("/".join(map(str, each)) for each in changes)])
            for kind, table in vars(self).items()
            for old, rules in table.items()
            for new, reliability, changes in rules
        ]

    def guesses(
        self,
        word: str,
        translations: Callable[[str], Mapping[str, float]],
        known: Container[str],
        targets: Container[str],
    ) -> dict[str, float]:
        """Translations of an unseen word, each weighted from 0 to 1. `known` and `targets` are the vocabularies."""
        doubts: defaultdict[str, float] = defaultdict(lambda: 1.0)
        forms = [
            (rule.reliability * _trust(stem), form, rule.changes)
            for stem, rule in _matches(word, self.alternations, SHORTEST_STEM)
            if (form := stem + rule.ending) in known
        ]
        for weight, form, changes in sorted(forms, reverse=True)[:_MOST_FORMS]:
            for text, probability in translations(form).items():
                if text == form or len(text) < 2 or not text.replace(" ", "").isalpha():
                    continue
                doubts[text] *= 1 - _UNCHANGED * weight * probability
                for before, old, new, share in changes:
                    changed = text.removesuffix(old) + new
                    # A translation of several words can only be taken as it stands.
                    if (text.endswith(old) and changed in targets) or not (before or old or new):
                        doubts[before + changed] *= 1 - share * weight * probability
        for stem, rule in _matches(without_accents(word), self.cognates, _SHORTEST_COGNATE_STEM):
            if stem + rule.ending in targets:
                doubts[stem + rule.ending] *= 1 - rule.reliability * _trust(stem)
        if len(word) >= _SHORTEST_COINAGE:
            coinages = _matches(word, self.coinages, SHORTEST_STEM)
            if best := max(coinages, key=lambda each: each[1].reliability, default=None):
                doubts[without_accents(best[0]) + best[1].ending] *= 1 - best[1].reliability
        return {text: 1 - doubt for text, doubt in doubts.items()}


def _trust(stem: str) -> float:
    """Two words share a short stem by chance: `maisons` is no form of `mais`."""
    return min(1.0, 0.5 ** (_SURE_STEM - len(stem)))


def without_accents(text: str) -> str:
    if text.isascii():
        return text
    return _ACCENTS.sub("", unicodedata.normalize("NFD", text)).replace("œ", "oe").replace("æ", "ae")


def learn_form_rules(dictionary: Mapping[str, str], targets: Container[str]) -> FormRules:
    """`dictionary` gives each source word its likeliest translation: a word, perhaps with one more before it."""
    translated = {word: text for word, text in dictionary.items() if word != text}
    return FormRules(_alternations(translated), _cognates(translated, targets), _coinages(translated))


def _alternations(dictionary: Mapping[str, str]) -> dict[str, list[Rule]]:
    families: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
    for word, text in dictionary.items():
        families[word[:SHORTEST_STEM], text.rpartition(" ")[2][:SHORTEST_STEM]].append(word)
    related: Counter[tuple[str, str]] = Counter()
    changes: defaultdict[tuple[str, str], Counter[tuple[str, str, str]]] = defaultdict(Counter)
    for family in families.values():
        for word, form in permutations(family[:_LARGEST_FAMILY], 2):
            endings = _endings(word, form)
            if max(map(len, endings)) <= _LONGEST_ENDING and " " not in dictionary[form]:
                related[endings] += 1
                before, space, last = dictionary[word].rpartition(" ")
                changes[endings][before + space, *_endings(dictionary[form], last)] += 1

    def changes_of(endings: tuple[str, str]) -> tuple[Change, ...]:
        common = changes[endings].most_common(_MOST_CHANGES)
        # A change that was seen once is noise, unless it is all that there is.
        kept = [each for each in common if each[1] > 1] or common[:1]
        return tuple(Change(*change, round(count / related[endings], 3)) for change, count in kept)

    single = {word for word, text in dictionary.items() if " " not in text}
    reliable = _reliable(related, dictionary, single, SHORTEST_STEM)
    return {
        old: [rule._replace(changes=changes_of((old, rule.ending))) for rule in rules]
        for old, rules in reliable.items()
    }


def _cognates(dictionary: Mapping[str, str], targets: Container[str]) -> dict[str, list[Rule]]:
    related: Counter[tuple[str, str]] = Counter()
    words = {without_accents(word): text for word, text in dictionary.items()}
    for word, text in words.items():
        endings = _endings(word, text)
        if (
            len(word) - len(endings[0]) >= _SHORTEST_COGNATE_STEM
            and max(map(len, endings)) <= _LONGEST_ENDING
        ):
            related[endings] += " " not in text
    return _reliable(related, words, targets, _SHORTEST_COGNATE_STEM)


def _coinages(dictionary: Mapping[str, str]) -> dict[str, list[Rule]]:
    """For each ending, what it most often becomes after an unchanged stem, if that is often enough."""
    related: Counter[tuple[str, str]] = Counter()
    endings: Counter[str] = Counter()
    for word, text in dictionary.items():
        for cut in _cuts(word, SHORTEST_STEM)[:-1]:
            endings[word[cut:]] += 1
            if text.isalpha() and text.startswith(stem := without_accents(word[:cut])):
                related[word[cut:], text[len(stem) :]] += 1
    rules: dict[str, list[Rule]] = {}
    for (old, new), count in related.most_common():
        if (
            count >= _FEWEST_COINAGES
            and (reliability := count / (endings[old] + 2)) >= _LEAST_RELIABLE_COINAGE
        ):
            rules.setdefault(old, [Rule(new, round(reliability, 3))])
    return rules


def _reliable(
    related: Counter[tuple[str, str]], words: Iterable[str], results: Container[str], shortest_stem: int
) -> dict[str, list[Rule]]:
    """Sets how often each swap of endings was right against how often it turns one of `words` into a result."""
    candidates: dict[str, list[Rule]] = {}
    for (old, new), count in related.most_common():
        if count >= _FEWEST_EXAMPLES and len(candidates.setdefault(old, [])) < _MOST_RULES:
            candidates[old].append(Rule(new, count))
    applied: Counter[tuple[str, str]] = Counter()
    for word in words:
        for cut in _cuts(word, shortest_stem):
            stem, old = word[:cut], word[cut:]
            applied.update(
                (old, rule.ending) for rule in candidates.get(old, ()) if stem + rule.ending in results
            )
    rules = {
        old: [Rule(new, round(count / (max(applied[old, new], count) + 2), 3)) for new, count, _ in each]
        for old, each in candidates.items()
    }
    return {
        old: [rule for rule in each if rule.reliability >= _LEAST_RELIABLE] for old, each in rules.items()
    }


def _matches(word: str, rules: Mapping[str, list[Rule]], shortest_stem: int) -> Iterator[tuple[str, Rule]]:
    """Each rule for an ending of the word, with the stem before that ending."""
    for cut in _cuts(word, shortest_stem):
        for rule in rules.get(word[cut:], ()):
            yield word[:cut], rule


def _cuts(word: str, shortest_stem: int) -> range:
    return range(max(shortest_stem, len(word) - _LONGEST_ENDING), len(word) + 1)


def _endings(first: str, second: str) -> tuple[str, str]:
    """What is left of each word after the letters that both start with."""
    stem = len(commonprefix([first, second]))  # noqa: RUF071 (these are words, not paths)
    return first[stem:], second[stem:]
