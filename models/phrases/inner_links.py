"""Word links inside a phrase pair. The table stores none, so they are inferred from its one-word phrases."""

import math
from collections.abc import Container, Sequence
from functools import lru_cache

from topicbtg.data.text.vocabulary import UNKNOWN, Vocabulary
from topicbtg.models.phrases.table import COSTS_PER_NAT, PhraseTable

_WEAKEST_LINK = 0.01
_REMEMBERED_WORDS = 1 << 14


class PhraseLinker:
    def __init__(
        self, table: PhraseTable, source: Vocabulary, target: Vocabulary, function_words: Container[str]
    ) -> None:
        """`function_words` are the target words that may stay without a link."""
        self._table = table
        self._source, self._target = source, target
        self._function_words = function_words
        self._translations = lru_cache(_REMEMBERED_WORDS)(self._read_translations)

    def link(self, source: Sequence[str], target: Sequence[str]) -> list[list[int]]:
        """For each folded target word, its source words. At least one has some, unless a side is empty."""
        links: list[list[int]] = [[] for _ in target]
        if not source:
            return links
        if len(source) == len(target) == 1:
            return [[0]]
        known = [self._translations(word) for word in source]
        sources, targets = range(len(source)), range(len(target))

        def nearness(i: int, j: int) -> float:
            return 1 / (1 + abs((i + 0.5) / len(source) - (j + 0.5) / len(target)))

        # Competitive linking (Melamed 2000): the strongest links first, and one for each word.
        candidates = [
            (-strength * nearness(i, j), i, j)
            for i in sources
            for j in targets
            if (strength := 1.0 if source[i] == target[j] else known[i][0].get(target[j], 0)) >= _WEAKEST_LINK
        ]
        free = set(sources)
        for _, i, j in sorted(candidates):
            if i in free and not links[j]:
                links[j].append(i)
                free.remove(i)

        unlinked = [j for j in targets if not links[j]]
        needy = [j for j in unlinked if self._is_content(target[j])]
        for j in needy or (unlinked if len(unlinked) == len(target) else []):
            likeliest = max((known[i][1].get(target[j], 0), i in free, nearness(i, j), i) for i in sources)
            links[j].append(likeliest[-1])
        # No tag should part "don" from "'t".
        for j in targets[1:]:
            if target[j][0] == "'" and target[j][1:].isalpha() and not links[j - 1]:
                links[j - 1] = links[j][:]
        return links

    def _is_content(self, word: str) -> bool:
        return word not in self._function_words and any(map(str.isalnum, word))

    def _read_translations(self, word: str) -> tuple[dict[str, float], dict[str, float]]:
        """How strongly each target word translates it alone, and as part of any phrase."""
        alone: dict[str, float] = {}
        in_part: dict[str, float] = {}
        for words, option in self._table.translations(self._source.ids.get(word, UNKNOWN)):
            strength = math.exp(-sum(option["costs"][:2].tolist()) / (2 * COSTS_PER_NAT))
            for part in words:
                spelling = self._target.words[part]
                in_part[spelling] = in_part.get(spelling, 0) + strength / len(words)
                if len(words) == 1:
                    alone[spelling] = strength
        return alone, in_part
