"""Brackets and quotation marks: which tokens they are, and which of them open and close a pair."""

from collections.abc import Iterator, Sequence

from topicbtg.data.text._tokens import member_positions

BRACKETS = ("(", ")", "[【〔", "]】〕", "{", "}")
"""Each string holds the folded forms that stand for one another. An opening shape comes before its closing one."""
QUOTES = frozenset('"“”„«»‹›「」『』《》〈〉')
APOSTROPHES = frozenset("'‘’‚")
"""These are quotation marks only where they come in pairs."""
PAIRED_MARKS = QUOTES | APOSTROPHES | frozenset("".join(BRACKETS))

_OPENING_BRACKETS = frozenset("".join(BRACKETS[::2]))
_CLOSERS = {
    "«": "»",
    "»": "«",
    "‹": "›",
    "›": "‹",
    "「": "」",
    "『": "』",
    "《": "》",
    "〈": "〉",
    "„": '"“”',
    "“": '"”',
}


def pair_sides(tokens: Sequence[str]) -> Iterator[tuple[int, bool]]:
    """The position of each bracket and quote among folded tokens, and whether it opens rather than closes."""
    apostrophes = member_positions(tokens, APOSTROPHES)
    # Of an odd number, one marks a plural's possessive or an elision.
    spare = next((at for at in apostrophes if at and tokens[at - 1].endswith("s")), None)
    if len(apostrophes) % 2 == 0:
        spare = None
    elif spare is None or len(apostrophes) == 1:
        spare = apostrophes[-1]
    awaited: list[str] = []
    for at in member_positions(tokens, PAIRED_MARKS):
        if at == spare:
            continue
        token = tokens[at]
        if token not in QUOTES and token not in APOSTROPHES:
            yield at, token in _OPENING_BRACKETS
        elif awaited and token in awaited[-1]:
            awaited.pop()
            yield at, False
        else:
            awaited.append("".join(APOSTROPHES) if token in APOSTROPHES else _CLOSERS.get(token, token))
            yield at, True
