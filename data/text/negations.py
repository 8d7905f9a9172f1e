"""Which words negate a clause. `negations.txt` lists them for each language, and explains its notation."""

from collections.abc import Container, Iterator, Sequence
from functools import cache, cached_property
from pathlib import Path

from topicbtg.data.records import record
from topicbtg.data.text._tokens import member_positions
from topicbtg.data.text.characters import is_unspaced
from topicbtg.data.text.languages import base_language

CLAUSE_MARKS = frozenset(",.;:?!。，；：？！")
_SHORTEST_STEM = 4
_DOUBLING_REACH = 3
"""A negation this near the one before it may only repeat that one, as in "pas du tout rien"."""


@record
class Negations:
    usual: tuple[str, ...] = ()
    """The tokens of the language's commonest negation."""
    words: frozenset[str] = frozenset()
    pairs: frozenset[tuple[str, str]] = frozenset()
    frames: frozenset[tuple[str, str]] = frozenset()
    companions: frozenset[str] = frozenset()
    negative_words: frozenset[str] = frozenset()
    prefixes: tuple[str, ...] = ()
    suffixes: tuple[str, ...] = ()

    @cached_property
    def first_tokens(self) -> frozenset[str]:
        """A line without any of these has no negation."""
        starts = {first for first, _ in self.pairs | self.frames}
        return self.words | self.companions | self.negative_words | starts

    @cached_property
    def _telling_tokens(self) -> frozenset[str]:
        return self.first_tokens | CLAUSE_MARKS

    def find(self, tokens: Sequence[str]) -> Iterator[tuple[int, bool]]:
        """The position of each negation among folded tokens, and whether its translation must be negated too."""
        last = -_DOUBLING_REACH - 1
        for at in member_positions(tokens, self._telling_tokens):
            if (token := tokens[at]) in CLAUSE_MARKS:
                last = -_DOUBLING_REACH - 1
            elif self._negates(tokens, at):
                yield at, at - last > _DOUBLING_REACH
                last = at
            elif token in self.companions:
                yield at, False

    def stem_of(self, word: str, known_words: Container[str]) -> str | None:
        """The known word that this one is with a negative prefix or suffix, if there is one."""
        if not (word.startswith(self.prefixes) or word.endswith(self.suffixes)):
            return None
        stems = [word.removeprefix(prefix) for prefix in self.prefixes]
        stems += [word.removesuffix(suffix) for suffix in self.suffixes]
        shortest = 1 if is_unspaced(word[0]) else _SHORTEST_STEM
        return next(
            (stem for stem in stems if shortest <= len(stem) < len(word) and stem in known_words), None
        )

    def may_be_inside(self, word: str) -> bool:
        """Without spaces, a segmenter can take a negation into the middle of a word, as in 看不到, "cannot see"."""
        return len(word) > 1 and is_unspaced(word[0]) and any(prefix in word for prefix in self.prefixes)

    def _negates(self, tokens: Sequence[str], at: int) -> bool:
        token = tokens[at]
        if token in self.words or token in self.negative_words or tuple(tokens[at : at + 2]) in self.pairs:
            return True
        if token not in self.companions:
            return False
        is_framed = False
        for later in tokens[at + 1 : at + 8]:
            if later in CLAUSE_MARKS:
                break
            if later in self.words:
                return False
            is_framed |= (token, later) in self.frames
        return is_framed


@cache
def negations_of(language: str) -> Negations:
    """A language that has no list gets an empty one."""
    listed = Path(__file__).with_suffix(".txt").read_text(encoding="utf-8")
    _, _, rest = listed.partition(f"\n{base_language(language)}: ")
    entries = rest.partition("\n")[0].split()

    def marked(sign: str) -> frozenset[str]:
        return frozenset(entry[1:] for entry in entries if entry[0] == sign)

    def joined(sign: str) -> frozenset[tuple[str, str]]:
        return frozenset(entry.partition(sign)[::2] for entry in entries if sign in entry)

    return Negations(
        tuple(entries[0].split("+")) if entries else (),
        frozenset(entry for entry in entries if set(entry).isdisjoint("?>+.*")),
        joined("+"),
        joined("..."),
        marked("?"),
        marked(">"),
        tuple(entry[:-1] for entry in entries if entry[-1] == "*"),
        tuple(sorted(marked("*"))),
    )
