"""The punctuation of a tokenised line: which quotes pair, how the line closes, and what stands beside each gap."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from topicbtg.data.text._tokens import member_positions, unusual_positions
from topicbtg.data.text.characters import is_hangul, is_unspaced
from topicbtg.data.text.literals import is_literal

ELLIPSIS = "…"
ELLIPSES = frozenset(["...", "…", "……", "⋯", "⋯⋯"])
_QUOTE_FAMILIES = {
    **dict.fromkeys('"“”„‟「」＂', "double"),
    **dict.fromkeys("«»", "guillemets"),
    **dict.fromkeys("'‘’‚‛`『』‹›", "single"),
}
QUOTES = frozenset(_QUOTE_FAMILIES)
_CLOSERS = QUOTES | frozenset(")]）】》")
_CLOSINGS = {
    **dict.fromkeys(".。｡．।۔።։។", "."),
    **dict.fromkeys("?？؟\u037e", "?"),
    **dict.fromkeys("!！", "!"),
    **dict.fromkeys(":：", ":"),
    **dict.fromkeys(";；؛", ";"),
    **dict.fromkeys(",，、،", ","),
    **dict.fromkeys(ELLIPSES, ELLIPSIS),
}


def quote_pairs(tokens: Sequence[str]) -> list[tuple[int, int]]:
    """The positions of each opening quote and its partner, in order. A kind with an odd number of marks has none."""
    if QUOTES.isdisjoint(tokens):
        return []
    families: dict[str, list[int]] = {}
    for position in member_positions(tokens, QUOTES):
        families.setdefault(_QUOTE_FAMILIES[tokens[position]], []).append(position)
    # Two phrase pairs may each bring their own kind of quote, as in "x«.
    if len(families.get("double", ())) % 2 and len(families.get("guillemets", ())) % 2:
        families["double"] = sorted(families["double"] + families.pop("guillemets"))
    even = (places for places in families.values() if len(places) % 2 == 0)
    return sorted(pair for places in even for pair in zip(places[::2], places[1::2], strict=True))


class Closing(NamedTuple):
    """The punctuation that ends a line, inside any closing quotes and brackets."""

    kind: str | None
    """One of `.?!:;,…`, or "" for none. None if the last word is an abbreviation, whose point may be both."""
    position: int
    """Of the sign among the tokens. Without a sign, the number of tokens."""


def closing_of(tokens: Sequence[str]) -> Closing:
    position = len(tokens) - 1
    while position > 0 and tokens[position] in _CLOSERS:
        position -= 1
    if position >= 0 and tokens[position] in _CLOSINGS:
        return Closing(_CLOSINGS[tokens[position]], position)
    return Closing(None if tokens and tokens[position].endswith(".") else "", len(tokens))


def gap_shapes(tokens: Sequence[str], pairs: Sequence[tuple[int, int]]) -> list[str]:
    """For each token, its class for the purpose of spacing, or "" if only the detokeniser's rules apply.

    A sign is its own class, with `<` or `>` after a quote that opens or closes. Words go by their script.
    """
    shapes = ["a"] * len(tokens)
    for at in unusual_positions(tokens):
        shapes[at] = _shape(tokens[at])
    for opening, closing in pairs:
        shapes[opening], shapes[closing] = tokens[opening] + "<", tokens[closing] + ">"
    return shapes


@lru_cache(1 << 14)
def _shape(token: str) -> str:
    first = token[0]
    if first.isalpha() and not first.isascii():
        if is_unspaced(first):
            return "字"
        if is_hangul(first):
            return token[:2]  # Only the word itself tells a particle, which is joined, from a noun.
    if is_literal(token):
        return "%s"
    if first.isalnum():
        return "" if token[-1] in "'’" else "0" if first.isdigit() else "a"
    return "" if token in QUOTES or len(token) > 3 or token[-1].isalnum() or token.isspace() else token
