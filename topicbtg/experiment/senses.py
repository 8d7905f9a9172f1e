"""How often an ambiguous word gets its reference's sense, which BLEU blurs with everything else.

A source word is ambiguous if the phrase table gives it two or more likely translations with different stems.
Each stem stands for a sense. No alignment is needed: a line has a sense if it has that stem anywhere.
"""

import math
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from topicbtg.data.files.lines import read_lines
from topicbtg.experiment.texts import NamedText
from topicbtg.model_folder import ModelFolder
from topicbtg.models.phrases.table import COSTS_PER_NAT, PhraseTable

STEM_LETTERS = 4
LEAST_PROBABILITY = 0.1
"""Of a sense, given the source word. A rarer one is more often a fault of the alignment."""
_DIRECT = 0
"""The place of p(target | source) among an option's costs."""

_Case = tuple[frozenset[str], frozenset[str]]
"""An ambiguous word in a line: all of its senses, and those that the references have."""


def share_right(sums: NDArray[np.float64]) -> float:
    """The percentage of right senses, for one row of summed `SenseCounter.statistics`."""
    return float(100 * sums[0] / max(sums[1], 1))


class SenseCounter:
    def __init__(self, folder: ModelFolder) -> None:
        self._folder, self._tokenizers = folder, folder.tokenizers()
        self._cases: dict[str, list[list[_Case]]] = {}

    def cases(self, text: NamedText) -> int:
        return sum(map(len, self._cases_of(text)))

    def statistics(self, text: NamedText, output: Path) -> NDArray[np.float64]:
        """[lines, 2]: the ambiguous words that the output gets right, and all that can be judged."""
        counts = []
        for cases, line in zip(self._cases_of(text), read_lines(output), strict=True):
            stems = self._stems([line]) if cases else set()
            right = sum(bool(senses & stems) and senses & stems <= wanted for senses, wanted in cases)
            counts.append((right, len(cases)))
        return np.array(counts, np.float64)

    def _cases_of(self, text: NamedText) -> list[list[_Case]]:
        """A word can be judged if the references have some of its senses, but not all."""
        if text.key not in self._cases:
            lines = [self._words(0, line) for line in text.text.source]
            senses = {word: self._senses(word) for word in set().union(*lines)}
            references = map(self._stems, zip(*text.text.references, strict=True))
            self._cases[text.key] = [
                [
                    (each, each & stems)
                    for each in map(senses.__getitem__, words)
                    if each & stems and each - stems
                ]
                for words, stems in zip(lines, references, strict=True)
            ]
        return self._cases[text.key]

    def _senses(self, word: str) -> frozenset[str]:
        sources, targets = self._content_words
        chances: dict[str, float] = {}
        for ids, option in self._table.translations(sources[word]) if word in sources else ():
            # An article or a preposition beside the word does not change its sense.
            if len(content := [targets[each] for each in ids if each in targets]) == 1:
                chance = math.exp(-int(option["costs"][_DIRECT]) / COSTS_PER_NAT)
                stem = content[0][:STEM_LETTERS]
                chances[stem] = chances.get(stem, 0.0) + chance
        return frozenset(stem for stem, chance in chances.items() if chance >= LEAST_PROBABILITY)

    def _stems(self, lines: Iterable[str]) -> set[str]:
        return {word[:STEM_LETTERS] for line in lines for word in self._words(1, line) & self._target_words}

    def _words(self, side: int, line: str) -> set[str]:
        return set(self._tokenizers[side].fold(self._tokenizers[side].tokenize(line)))

    @cached_property
    def _table(self) -> PhraseTable:
        return self._folder.phrase_table()

    @cached_property
    def _target_words(self) -> set[str]:
        return set(self._content_words[1].values())

    @cached_property
    def _content_words(self) -> tuple[dict[str, int], dict[int, str]]:
        """The words that carry topics: the source's ids by word, and the target's words by id."""

        def of(side: str) -> Sequence[tuple[int, str]]:
            part, words = self._folder.parts.get(f"{side}-topics"), self._folder.words(f"{side}_vocabulary")
            return [(each, words[each]) for each in part.array("content_words").tolist()] if part else []

        return {word: each for each, word in of("source")}, dict(of("target"))
