"""Joins neighbouring nouns into compounds, for a language such as German: `Text Dateien` is `Textdateien`."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Container, Sequence
from functools import cached_property, lru_cache

from topicbtg.data.text.literals import is_literal
from topicbtg.data.text.vocabulary import Vocabulary
from topicbtg.translation.line import Line

_SHORTEST_NOUN = 3
_LONGEST_LINK = 2
_MOST_EXAMPLES = 200
_REMEMBERED_NOUNS = 1 << 12


class CompoundJoiner:
    """The target vocabulary's own compounds show which nouns start one, and with which linking letters."""

    def __init__(self, vocabulary: Vocabulary, usual_form: Callable[[str], str | None]) -> None:
        self._vocabulary, self._usual_form = vocabulary, usual_form
        self._is_noun = lru_cache(_REMEMBERED_NOUNS)(self._is_written_as_noun)
        self._usual_link = lru_cache(_REMEMBERED_NOUNS)(self._commonest_link)

    def may_have_compounds(self, words: Sequence[str], line: Line) -> bool:
        """A quick test, which spares most lines the search for their word links."""
        nouns = list(map(self._is_noun, words))
        names = {text.lower() for text in line.texts if text.isupper() or "_" in text}
        return any(nouns[at] and (nouns[at - 1] or words[at - 1] in names) for at in range(1, len(words)))

    def join(
        self,
        gaps: list[str],
        texts: list[str],
        words: Sequence[str],
        may_join: Callable[[int], bool],
        fixed: Container[int],
    ) -> None:
        """Changes `gaps` and `texts`. `may_join` is asked about the position of each second noun."""
        for at in range(1, len(words)):
            gap, head = gaps[at], texts[at]
            if gap != " " or at in fixed or not self._is_noun(words[at]) or not head.istitle():
                continue
            link = self._link(texts[at - 1], words[at - 1], words[at], at - 1 in fixed)
            if link is not None and may_join(at):
                gaps[at], texts[at] = "", link + (head if link.endswith("-") else head.lower())

    def _link(self, written: str, modifier: str, head: str, is_fixed: bool) -> str | None:
        """What stands between the two, or None if the first starts no compound."""
        is_acronym = len(written) > 1 and written.isupper() and written.isalnum() and written[0].isalpha()
        if is_acronym or ("_" in written and is_literal(written) and written.isidentifier()):
            return "-"
        if is_fixed or not self._is_noun(modifier):
            return None
        usual = self._usual_link(modifier)
        seen = (link for link in (usual or "", "", "-") if modifier + link + head in self._vocabulary.ids)
        return next(seen, usual)

    def _is_written_as_noun(self, word: str) -> bool:
        return len(word) >= _SHORTEST_NOUN and word.isalpha() and (self._usual_form(word) or "").istitle()

    def _commonest_link(self, modifier: str) -> str | None:
        start = bisect_left(self._sorted_words, modifier)
        links: Counter[str] = Counter()
        for word in self._sorted_words[start : start + _MOST_EXAMPLES]:
            if not word.startswith(modifier):
                break
            rest = word[len(modifier) :]
            cuts = (
                cut
                for cut in range(_LONGEST_LINK + 1)
                if len(rest) - cut > _SHORTEST_NOUN and self._is_noun(rest[cut:])
            )
            if (cut := next(cuts, None)) is not None:
                links[rest[:cut]] += 1
        return links.most_common(1)[0][0] if links else None

    @cached_property
    def _sorted_words(self) -> list[str]:
        return sorted(self._vocabulary.words)
