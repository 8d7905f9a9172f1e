"""Terms whose translation the user has decided, and where they occur in a line."""

from collections.abc import Iterator, Sequence

from topicbtg.data.markup.words import Word, located, located_tokens
from topicbtg.data.text.characters import is_unspaced, usual_characters
from topicbtg.data.text.segmenter import clusters
from topicbtg.data.text.tokenizer import Tokenizer

_Key = tuple[str, ...]


class Glossary:
    """Terms and their required translations.

    A term matches whole words. In a script without spaces it matches any run of letters, wherever the segmenter
    has cut them. White space and full-width forms make no difference. Nor does case, except that a term in
    capitals, such as IT, matches only capitals, and that of two entries the one written as in the text wins.
    """

    def __init__(self, tokenizer: Tokenizer) -> None:
        self._tokenizer = tokenizer
        self._as_written: dict[_Key, str] = {}
        self._in_any_case: dict[_Key, str] = {}
        self._lengths: dict[str, set[int]] = {}

    def __len__(self) -> int:
        return len(self._as_written)

    def add(self, term: str, translation: str) -> str | None:
        """Adds a term, and returns the translation that it had before, if any."""
        written, folded = self._keys(
            [unit for word in located_tokens(term, self._tokenizer) for unit in _units(word)]
        )
        if not written:
            return None
        replaced = self._as_written.get(written)
        self._as_written[written] = translation
        is_acronym = all(unit.isupper() or unit == unit.lower() == unit.upper() for unit in written)
        if not is_acronym:
            self._in_any_case[folded] = translation
        self._lengths.setdefault(folded[0], set()).add(len(folded))
        return replaced

    def impose(self, words: list[Word], text: str) -> list[Word]:
        """Replaces the words of each term by one word whose output is the term's translation.

        Of two terms that overlap, the longer wins, and then the earlier.
        """
        cut = [(unit, number) for number, word in enumerate(words) for unit in _units(word)]
        units = [unit for unit, _ in cut]
        is_free = [unit.output is None for unit in units]
        terms: dict[int, tuple[int, str]] = {}
        for _, first, last, translation in sorted(self._matches(units)):
            if all(is_free[first:last]):
                is_free[first:last] = [False] * (last - first)
                terms[first] = last, translation
        if not terms:
            return words

        imposed, first = [], 0
        while first < len(units):
            if first in terms:
                last, output = terms[first]
                start, end = units[first].start, units[last - 1].end
                imposed.append(Word(text[start:end], start, end, output))
            else:
                last, word = first + 1, words[cut[first][1]]
                while last < len(units) and is_free[last] and cut[last][1] == cut[first][1]:
                    last += 1
                start, end = units[first].start, units[last - 1].end
                is_whole = (start, end) == (word.start, word.end)
                imposed += [word] if is_whole else located_tokens(text[start:end], self._tokenizer, start)
            first = last
        return imposed

    def _matches(self, units: Sequence[Word]) -> Iterator[tuple[int, int, int, str]]:
        """Yields each match as its negated length in characters (for sorting), start, end and translation."""
        written, folded = self._keys(units)
        for first, unit in enumerate(folded):
            for last in (first + length for length in self._lengths.get(unit, ())):
                translation = self._as_written.get(written[first:last]) or self._in_any_case.get(
                    folded[first:last]
                )
                if translation and last <= len(units):
                    yield -sum(map(len, written[first:last])), first, last, translation

    def _keys(self, units: Sequence[Word]) -> tuple[_Key, _Key]:
        # Folding parts the tokens by line feeds, which only protected text can hold.
        written = [usual_characters(unit.text) if unit.output is None else "" for unit in units]
        return tuple(written), tuple(self._tokenizer.fold(written))


def _units(word: Word) -> Iterator[Word]:
    """Yields what terms are matched by: the word itself or, in a script without spaces, each of its letters."""
    if word.output is None and len(word.text) > 1 and all(map(is_unspaced, word.text)):
        yield from located(clusters(word.text), word.text, word.start)
    else:
        yield word
