"""A translation's punctuation: it closes as its source does, and is written and spaced as the training text is."""

from collections.abc import Container, Sequence
from itertools import pairwise

from topicbtg.data.text.characters import is_unspaced
from topicbtg.data.text.detokenizer import Detokenizer
from topicbtg.data.text.habits import WIDENED, Habits, apostrophe_of, ellipsis_of, register_of
from topicbtg.data.text.signs import ELLIPSES, ELLIPSIS, QUOTES, closing_of, gap_shapes, quote_pairs
from topicbtg.translation.draft import Draft
from topicbtg.translation.line import Line

_LONGEST_FRAGMENT = 8
"""In words. A line this short is a label, a title or a message, whatever the training text is."""
_WORD_SHAPES = frozenset(["a", "0", "%s"])
_OPERATORS = frozenset([*"[]{}<>=+*/\\|@^~#-_&", "**", "--", ".."])
"""No language has rules for spacing these, so the source's spacing is kept."""
_GUILLEMETS = {"«": "«»", "»": "»«"}
_JOINERS = frozenset(",:;(")


class Punctuator:
    def __init__(self, habits: Habits, detokenizer: Detokenizer) -> None:
        self._habits, self._detokenizer = habits, detokenizer

    def close(self, line: Line, draft: Draft) -> None:
        """Adds, removes or changes the draft's last sign, so that it ends as the source does."""
        source, words = closing_of(line.folded), draft.words
        target = closing_of(words)
        if source.kind is None or source.kind == target.kind or len(words) < 1 + bool(target.kind):
            return
        if target.position in draft.imposed or (
            source.kind and line.words[source.position].output is not None
        ):
            return
        learnt = self._habits.answer(f"closing {source.kind}")
        is_fragment = line.segment.is_message or len(line.words) <= _LONGEST_FRAGMENT
        if learnt not in (None, "varies", source.kind) and (source.kind or not is_fragment):
            return  # Thai has no full stop, and the Greek question mark is ";".
        if not is_fragment and learnt != source.kind:
            return
        # An abbreviation's point will do for a full stop, and so will one that ends a term.
        last = draft.imposed.get(len(words) - 1, words[-1])
        if source.kind == "." and last.endswith(".") and not target.kind:
            return
        is_quoted = bool(target.kind) and target.position < len(words) - 1
        if target.kind and not (is_quoted and target.kind != "." and target.kind != ","):
            draft.remove(target.position)
        if source.kind:
            stop = self._habits.answer(f"stop {source.kind}")
            draft.append(
                stop or (line.folded[source.position] if source.kind == ELLIPSIS else source.kind),
                source.position,
            )

    def written(self, line: Line, cased: list[str], imposed: Container[int]) -> list[tuple[str, str]]:
        """For each word, the white space before it and its text."""
        source = [word.text for word in line.words]
        register, pairs = register_of(source), quote_pairs(cased)
        quotes = self._quotes(source, cased, pairs, register, imposed) if pairs else {}
        tokens = cased[:]
        for at in quotes:
            tokens[at] = '"' if tokens[at] not in "'`‹›" else "'"  # which the detokeniser spaces as a pair
        pieces = self._detokenizer.spaced(tokens)
        gaps = [" " if piece[0] == " " else "" for piece in pieces]
        texts = [piece.removeprefix(" ") for piece in pieces]
        for at, token in enumerate(cased):
            if not token.isalnum() and at not in imposed:
                texts[at] = quotes.get(at) or self._form(
                    line, source, register, token, texts[at], at == len(cased) - 1
                )
        if self._habits.answers:
            shapes = gap_shapes(texts, pairs)
            for at, (left, right) in enumerate(pairwise(shapes), 1):
                if left != "a" or right != "a":
                    gap = self._habits.answer(f"gap {left} {right}", register)
                    if gap or (gap is not None and not (left in _WORD_SHAPES and right in _WORD_SHAPES)):
                        gaps[at] = gap
        _keep_spacing_of_code(line, cased, gaps, texts)
        return list(zip(gaps, texts, strict=True))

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
            quotes = self._habits.answer(f"quotes {opener}", register) or self._habits.answer(
                "quotes", register
            )
            if not quotes and (cased[opening] == '"') != (cased[closing] == '"'):
                quotes = _GUILLEMETS.get(cased[opening]) or _GUILLEMETS.get(cased[closing], '""')[::-1]
            if quotes and (opening > outer_end or quotes != outer):
                forms[opening], forms[closing] = quotes
            if opening > outer_end:
                outer, outer_end = quotes or "", closing
        return forms

    def _form(
        self, line: Line, source: list[str], register: str, token: str, default: str, is_last: bool
    ) -> str:
        """How a sign, or a word with an apostrophe, is written."""
        habits = self._habits
        if token in WIDENED:
            return default if default == token else habits.answer(f"width {token}", register) or default
        if token in ELLIPSES:
            own = ellipsis_of(source)
            if own and "]" in source:
                return own  # [FILE]... is syntax.
            form = (
                habits.answer(f"ellipsis {own}", register)
                or habits.answer("ellipsis", register)
                or own
                or token
            )
            # Chinese prose doubles an ellipsis, but a label such as "Loading…" does not.
            is_label = is_last and (line.segment.is_message or len(source) <= _LONGEST_FRAGMENT)
            is_doubled = len(form) == 2 and len(own) != 2
            is_foreign = len(form) == 2 and form != token and not habits.answers
            return token if is_foreign else own if own and is_label and is_doubled else form
        if "'" in token and len(token) > 1 and token.replace("'", "").replace("-", "").isalpha():
            form = habits.answer(f"apostrophe {apostrophe_of(source)}", register) or habits.answer(
                "apostrophe", register
            )
            return default.replace("'", form or "'")
        return default


def _keep_spacing_of_code(line: Line, cased: Sequence[str], gaps: list[str], texts: list[str]) -> None:
    """Keeps `x=1`, `[options]`, `a / b`, `one;two` and `%s(%d)` spaced as the source has them."""
    spacings = _source_spacings(line)
    for at, sign in enumerate(cased) if spacings else ():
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
    for at, word in enumerate(words):
        sign = word.text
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
    """False where the neighbour has spacing rules of its own: punctuation, and scripts without spaces."""
    first = neighbour[0]
    return (
        not is_unspaced(first)
        and neighbour not in WIDENED
        and neighbour not in QUOTES
        and neighbour not in ELLIPSES
        and neighbour[-1] != "'"
    )
