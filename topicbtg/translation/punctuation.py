"""A translation's punctuation: it closes as its source does, and is written and spaced as the training text is."""

import re
from collections.abc import Container, Sequence
from functools import cache
from itertools import pairwise

from topicbtg.data.text._tokens import member_positions, sign_positions
from topicbtg.data.text.characters import is_unspaced
from topicbtg.data.text.detokenizer import Detokenizer
from topicbtg.data.text.habits import (
    VARIES,
    WIDENED,
    Habits,
    apostrophe_of,
    ellipsis_of,
    register_of,
)
from topicbtg.data.text.signs import ELLIPSES, QUOTES, closing_of, gap_shapes, quote_pairs
from topicbtg.translation.draft import Draft
from topicbtg.translation.line import Line

_LONGEST_FRAGMENT = 8
"""In words. A line this short is a label, a title or a message, whatever the training text is."""
_WORD_SHAPES = frozenset(["a", "0", "%s"])
_OPERATORS = frozenset([*"[]{}<>=+*/\\|@^~#-_&", "**", "--", ".."])
"""No language has rules for spacing these, so the source's spacing is kept."""
_MAY_HAVE_CODE = re.compile(r"[][{}<>=+*/\\|@^~#_&]|;\S|-(?<!\w-)|-(?!\w)|\.\.").search
_DOUBLED = ("……", "⋯⋯")
_GUILLEMETS = {"«": "«»", "»": "»«"}
_JOINERS = frozenset(",:;(")


class Punctuator:
    def __init__(self, habits: Habits, detokenizer: Detokenizer) -> None:
        self._habits, self._detokenizer = habits, detokenizer
        self._gaps = cache(self._usual_gaps)

    def close(self, line: Line, draft: Draft) -> None:
        """Adds, removes or changes the draft's last sign, so that it ends as the source does."""
        words = draft.words
        source, target = closing_of(line.folded), closing_of(words)
        if source.kind is None or source.kind == target.kind or len(words) < 1 + bool(target.kind):
            return
        is_imposed = source.kind and line.words[source.position].output is not None
        if is_imposed or target.position in draft.imposed or not self._follows(line, source.kind):
            return
        if (
            source.kind == "."
            and not target.kind
            and draft.imposed.get(len(words) - 1, words[-1]).endswith(".")
        ):
            return  # The point of an abbreviation will do.
        # A question mark inside closing quotes is the quotation's own.
        if target.kind and (target.position == len(words) - 1 or target.kind in ".,"):
            draft.remove(target.position)
        if source.kind:
            draft.append(self._habits.answer(f"stop {source.kind}") or source.kind, source.position)

    def _follows(self, line: Line, kind: str) -> bool:
        """Whether the translation must close with this kind of sign, or with none if it is ""."""
        learnt = self._habits.answer(f"closing {kind}")
        # Thai has no full stop, and the Greek question mark is ";". But a fragment never gains a sign.
        return learnt == kind or (_is_fragment(line) and (not kind or learnt in (None, VARIES)))

    def written(self, line: Line, cased: list[str], imposed: Container[int]) -> tuple[list[str], list[str]]:
        """The white space before each word, and each word's text."""
        source = line.texts
        register, pairs = register_of(source, line.usual_quote), quote_pairs(cased)
        quotes = self._quotes(source, cased, pairs, register, imposed) if pairs else {}
        tokens = cased[:]
        for at in quotes:
            tokens[at] = '"' if tokens[at] not in "'`‹›" else "'"  # which the detokeniser spaces as a pair
        gaps, texts = self._detokenizer.spaced(tokens)
        apostrophe = ""
        for at in sign_positions(cased):
            if at in imposed:
                continue
            token = cased[at]
            if at in quotes:
                texts[at] = quotes[at]
            elif token in ELLIPSES:
                is_label = at == len(cased) - 1 and _is_fragment(line)
                texts[at] = self._ellipsis(source, register, token, is_label)
            elif token in WIDENED and texts[at] != token:
                texts[at] = self._habits.answer(f"width {token}", register) or texts[at]
            elif "'" in token and token.replace("'", "").replace("-", "").isalpha():
                apostrophe = apostrophe or self._form("apostrophe", apostrophe_of(source), register) or "'"
                texts[at] = token.replace("'", apostrophe)
        if usual_gaps := self._gaps(register):
            gaps[1:] = map(usual_gaps.get, pairwise(gap_shapes(texts, pairs)), gaps[1:])
        if line.segment.marks or _MAY_HAVE_CODE(line.segment.text):
            _keep_spacing_of_code(line, cased, gaps, texts)
        return gaps, texts

    def _usual_gaps(self, register: str) -> dict[tuple[str, str], str]:
        """The white space between two shapes. No habit may run two words together."""
        gaps = self._habits.gaps(register)
        return {shapes: gap for shapes, gap in gaps.items() if gap or not _WORD_SHAPES.issuperset(shapes)}

    def _form(self, sign: str, in_source: str, register: str) -> str | None:
        """The form that the training text gives a sign when its source has `in_source`, or else its usual form."""
        return self._habits.answer(f"{sign} {in_source}", register) or self._habits.answer(sign, register)

    def _quotes(
        self,
        source: list[str],
        cased: list[str],
        pairs: list[tuple[int, int]],
        register: str,
        imposed: Container[int],
    ) -> dict[int, str]:
        """By position, how each paired quote is written."""
        openers = [source[opening] for opening, _ in quote_pairs(source)]
        forms: dict[int, str] = {}
        outer, outer_end = "", -1
        for number, (opening, closing) in enumerate(pairs):
            opener = openers[min(number, len(openers) - 1)] if openers else ""
            if opening in imposed or closing in imposed or (cased[opening] in "'`" and not opener):
                continue  # Two apostrophes are no pair.
            quotes = self._form("quotes", opener, register)
            if not quotes and (cased[opening] == '"') != (cased[closing] == '"'):
                quotes = _GUILLEMETS.get(cased[opening]) or _GUILLEMETS.get(cased[closing], '""')[::-1]
            if quotes and (opening > outer_end or quotes != outer):
                forms[opening], forms[closing] = quotes[0], quotes[-1]
            if opening > outer_end:
                outer, outer_end = quotes or "", closing
        return forms

    def _ellipsis(self, source: list[str], register: str, token: str, is_label: bool) -> str:
        own = ellipsis_of(source)
        if own and "]" in source:
            return own  # [FILE]... is syntax.
        form = self._form("ellipsis", own, register) or (own if own not in _DOUBLED else "") or token
        # Chinese prose doubles an ellipsis, but a label such as "Loading…" does not.
        return own if is_label and form in _DOUBLED and own and own not in _DOUBLED else form


def _is_fragment(line: Line) -> bool:
    return line.segment.is_message or len(line.words) <= _LONGEST_FRAGMENT


def _keep_spacing_of_code(line: Line, cased: Sequence[str], gaps: list[str], texts: list[str]) -> None:
    """Keeps `x=1`, `[options]`, `a / b`, `one;two` and `%s(%d)` spaced as the source has them."""
    spacings = _source_spacings(line)
    for at in member_positions(cased, {sign for sign, _ in spacings}):
        sign = cased[at]
        for side, other in enumerate((at - 1, at + 1)):
            spaced = spacings.get((sign, side), ())
            if (
                len(spaced) == 1
                and 0 <= other < len(cased)
                and (_tells_spacing(cased[other]) or sign[-1] == "=")
            ):
                gaps[at + side], texts[at] = " " * all(spaced), sign


def _source_spacings(line: Line) -> dict[tuple[str, int], set[bool]]:
    """For each sign of code and each side of it, 0 or 1, whether the source has a space there."""
    words = line.words
    spacings: dict[tuple[str, int], set[bool]] = {}
    prose: set[str] = set()
    for at in sign_positions(line.texts):
        word, sign = words[at], words[at].text
        if sign in _JOINERS and at + 1 < len(words):
            is_joined = at > 0 and words[at - 1].end == word.start and word.end == words[at + 1].start
            is_code = is_joined and (sign == ";" or words[at - 1].protected or words[at + 1].protected)
            if not is_code:
                prose.add(sign)
                continue
        elif sign not in _OPERATORS and sign[-1] != "=":
            continue
        for side, other in enumerate((at - 1, at + 1)):
            if 0 <= other < len(words) and (_tells_spacing(line.folded[other]) or sign[-1] == "="):
                spacings.setdefault((sign, side), set()).add(
                    words[at + side - 1].end < words[at + side].start
                )
    return {key: spaced for key, spaced in spacings.items() if key[0] not in prose}


def _tells_spacing(neighbour: str) -> bool:
    """Whether a space beside this word was the writer's choice. Punctuation and unspaced scripts have rules."""
    first = neighbour[0]
    return (
        not is_unspaced(first)
        and neighbour not in WIDENED
        and neighbour not in QUOTES
        and neighbour not in ELLIPSES
        and neighbour[-1] != "'"
    )
