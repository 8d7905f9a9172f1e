"""Case: learning each word's usual form, and giving case back to a translation."""

import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise

from topicbtg.data.text._tokens import member_positions
from topicbtg.data.text.characters import is_unspaced, narrow_alphanumerics, usual_characters
from topicbtg.data.text.languages import DOTLESS_I, WRITTEN_WITHOUT_SPACES, base_language
from topicbtg.data.text.literals import is_literal
from topicbtg.data.text.signs import quote_pairs

_STOPS = frozenset(".!?")
# After these folded tokens a capital says nothing of the word itself.
BEFORE_CAPITALS = _STOPS | frozenset(":\"'([«¿¡•*-–—…") | {"..."}
# Short words are often spelt alike by chance: French "On" and English "on", "IT" and "it".
_SHORT_WORD = 3
_REMEMBERED_WORDS = 1 << 15
_COMMONEST_SIGNS = frozenset(",.")


@dataclass
class CaseCounts:
    """How often each (folded, surface) pair was seen in mid-sentence, and where a sentence may start."""

    inside: Counter[tuple[str, str]] = field(default_factory=Counter)
    initial: Counter[tuple[str, str]] = field(default_factory=Counter)

    def update(self, other: "CaseCounts") -> None:
        self.inside.update(other.inside)
        self.initial.update(other.initial)


def count_cases(sentences: Iterable[tuple[list[str], list[str]]], has_title_case: bool = True) -> CaseCounts:
    """Counts over (surface, folded) lines. Headings In Title Case count as sentence starts throughout.

    German has no title case, and a line of capitalised words there is a line of nouns.
    """
    counts = CaseCounts()
    for surface, folded in sentences:
        pairs = list(zip(folded, surface, strict=True))
        if _may_be_heading(surface) if has_title_case else not any(map(str.islower, "".join(surface))):
            counts.initial.update(pairs)
            continue
        starts = [0]
        if not BEFORE_CAPITALS.isdisjoint(folded[:-1]):
            starts += [index for index, word in enumerate(folded[:-1], 1) if word in BEFORE_CAPITALS]
        for start in reversed(starts):
            counts.initial[pairs.pop(start)] += 1
        counts.inside.update(pairs)
    return counts


def _may_be_heading(surface: list[str]) -> bool:
    for token in surface:
        if len(token) > _SHORT_WORD and token.islower():
            return False
    return not _holds_unspaced_script(surface)


def usual_forms(counts: CaseCounts) -> dict[str, str]:
    """The commonest mid-sentence form of each folded word, where it differs from the word."""
    forms = _commonest(counts.inside)
    for word, form in _commonest(counts.initial).items():
        # A word seen only at starts keeps what no sentence start explains: NASA and iPhone, but not However.
        if word not in forms and form[1:] != word[1:]:
            forms[word] = form
    return {word: form for word, form in sorted(forms.items()) if form != word}


def with_nouns(counts: CaseCounts, forms: Mapping[str, str]) -> dict[str, str]:
    """The usual forms for a language that capitalises its nouns.

    A word that was seen only at starts is a noun if it ends in one, as a compound does. A noun such as `Wort` is not
    written `WORT` just because usage texts often do so.
    """
    inside, changed = {word for word, _ in counts.inside}, dict(forms)
    for word, surface in sorted(counts.initial.keys() | counts.inside.keys()):
        if surface.istitle() and word.isalpha():
            endings = (word[cut:] for cut in range(_SHORT_WORD, len(word) - _SHORT_WORD))
            head = "" if word in inside else next((each for each in endings if each in inside), "")
            is_shouted = (
                forms.get(word, "").isupper()
                and 4 * counts.inside[word, surface] > counts.inside[word, forms[word]]
            )
            if is_shouted or forms.get(head, "").istitle():
                changed[word] = usual_characters(surface)
    return changed


def _commonest(counts: Counter[tuple[str, str]]) -> dict[str, str]:
    merged: Counter[tuple[str, str]] = Counter()
    for (word, surface), count in counts.items():
        merged[word, word if surface == word else usual_characters(surface)] += count
    best: dict[str, tuple[int, bool, str]] = {}
    for (word, form), count in merged.items():
        rank = (count, form == word, form)  # Ties must not depend on the order of the shards.
        if word not in best or rank > best[word]:
            best[word] = rank
    return {word: rank[-1] for word, rank in best.items()}


class Recaser:
    """Gives case to folded target words, from the source sentence first and from `usual_forms` second."""

    def __init__(
        self, language: str, form_of: Callable[[str], str | None], pairs: Sequence[str] = ()
    ) -> None:
        """`pairs` are two words, such as `New York`, whose case together overrules their usual forms."""
        self._language = base_language(language)
        self._usual = lru_cache(_REMEMBERED_WORDS)(lambda word: form_of(word) or word)
        self._pairs = dict(zip(map(str.lower, pairs), pairs, strict=True))

    def restore(self, words: list[str], source_surface: list[str], source_folded: list[str]) -> list[str]:
        """One cased token for each word of one sentence's translation."""
        cased = self.restore_inside(words, source_surface, source_folded, {})
        self.capitalise_starts(cased)
        return cased

    def restore_inside(
        self, words: list[str], source_surface: list[str], source_folded: list[str], forms: Mapping[str, str]
    ) -> list[str]:
        """The same, with no capital for a sentence's start. `forms` overrule the usual ones."""
        cased, neighbours = list(map(self._usual, words)), list(map(" ".join, pairwise(words)))
        for index in member_positions(neighbours, self._pairs):
            for at, form in enumerate(self._pairs[neighbours[index]].split(" "), index):
                # A form that is only the usual one must not undo what the pair before has decided.
                if form != self._usual(words[at]):
                    cased[at] = form
        if forms:
            cased = list(map(forms.get, words, cased))
        if not (shared := set(words).intersection(source_folded) - _COMMONEST_SIGNS):
            return cased
        source_places, target_places = _places(source_folded, shared), _places(words, shared)
        for word, sources in source_places.items():
            targets = target_places[word]
            if is_literal(word):
                copies = [narrow_alphanumerics(source_surface[source]) for source in sources]
            else:
                if len(word) <= _SHORT_WORD:
                    if sources[0] == 0 and _capital_by_position(source_surface):
                        sources = sources[1:]
                    if len(targets) > len(sources):
                        targets = _with_source_neighbours(words, targets, source_folded, sources)
                copies = [usual_characters(source_surface[source]) for source in sources]
            for number, target in enumerate(targets):
                cased[target] = copies[min(number, len(copies) - 1)]
        return cased

    def capitalise_starts(self, cased: list[str], first: bool = True, later: bool = True) -> None:
        """Capitalises the `first` word, and each `later` word after a stop, as one sentence may become two."""
        if self._language in WRITTEN_WITHOUT_SPACES:
            return
        stops = member_positions(cased, _STOPS) if later else []
        if stops and stops[0] + 2 < len(
            cased
        ):  # A sign that stands alone in quotes is named, and ends nothing.
            pairs = set(quote_pairs(cased))
            stops = [stop for stop in stops if (stop - 1, stop + 1) not in pairs]
        for start in [0] * first + [stop + 1 for stop in stops]:
            for index in range(start, len(cased)):
                token = cased[index]
                if token in _STOPS:
                    if later:
                        break  # That stop has its own turn.
                elif is_literal(token):
                    break
                elif token[:1].isalnum():
                    cased[index] = self.capitalised(token)
                    break
                elif index and (token == "," or (token in "\"')»" and cased[index - 1] in "!?")):
                    break  # "Why?" she asked.

    def upper(self, word: str) -> str:
        if self._language == "el":  # Greek capitals take no accent.
            word = unicodedata.normalize("NFC", unicodedata.normalize("NFD", word).replace("\u0301", ""))
        return (word.replace("i", "İ") if self._language in DOTLESS_I else word).upper()

    def capitalised(self, word: str) -> str:
        if not word.islower():  # iPhone and macOS keep their form.
            return word
        if self._language in DOTLESS_I and word[0] == "i":
            return "İ" + word[1:]
        if self._language == "nl" and word.startswith("ij"):
            return "IJ" + word[2:]
        return word[0].title() + word[1:]


def _places(tokens: list[str], wanted: set[str]) -> dict[str, list[int]]:
    places: dict[str, list[int]] = {}
    for index in member_positions(tokens, wanted):
        places.setdefault(tokens[index], []).append(index)
    return places


def _capital_by_position(source: list[str]) -> bool:
    return source[0].istitle() and not _holds_unspaced_script(source)


def _holds_unspaced_script(tokens: list[str]) -> bool:
    return any(is_unspaced(token[0]) for token in tokens)


def _with_source_neighbours(
    words: list[str], targets: list[int], source: list[str], sources: list[int]
) -> list[int]:
    """Of several occurrences of a word, those that stand beside the same word as in the source."""
    before = {source[index - 1] for index in sources if index > 0}
    after = {source[index + 1] for index in sources if index + 1 < len(source)}
    return [
        index
        for index in targets
        if (index > 0 and words[index - 1] in before)
        or (index + 1 < len(words) and words[index + 1] in after)
    ]
