"""Where the sentences of a tokenised line end."""

from topicbtg.data.text.literals import is_literal

_CERTAIN_STOPS = frozenset("。｡！？।॥؟۔።։။។")
_STOPS = _CERTAIN_STOPS | frozenset(".!?")
_CLOSERS = frozenset(")]）】》」』”’»›")
_OPENERS = frozenset("([（【《「『“‘„«‹¿¡\"'")
_BEFORE_NUMBER = frozenset({"no", "nos", "art", "fig", "vol", "p", "ch", "sec", "eq", "mar", "apr", "sep"})
# German and its neighbours write ordinals with a full stop: "am 3. Oktober".
_DOTTED_ORDINALS = frozenset({"de", "cs", "sk", "da", "no", "nb", "fi", "et", "hu", "sl", "hr", "tr"})


def split_sentences(tokens: list[str], language: str) -> list[tuple[int, int]]:
    """The ranges of the sentences among surface tokens. A doubtful stop ends none, as that does less harm."""
    if _STOPS.isdisjoint(tokens[:-1]):
        return [(0, len(tokens))] if tokens else []
    closing = _closing_marks(tokens)
    ranges = []
    start = index = 0
    while index < len(tokens):
        end = index + 1
        if tokens[index] in _STOPS:
            while end < len(tokens) and (tokens[end] in _STOPS or closing[end]):
                end += 1
            if end < len(tokens) and index > start and _ends_sentence(tokens, start, index, end, language):
                ranges.append((start, end))
                start = end
        index = end
    return [*ranges, (start, len(tokens))]


def _closing_marks(tokens: list[str]) -> list[bool]:
    closing = []
    is_open = {'"': False, "'": False, "„": False}
    for token in tokens:
        if token == "“" and is_open["„"]:
            closing.append(True)
            is_open["„"] = False
        elif token in is_open:
            closing.append(is_open[token] and token != "„")
            is_open[token] = not closing[-1]
        else:
            closing.append(token in _CLOSERS)
    return closing


def _ends_sentence(tokens: list[str], start: int, stop: int, end: int, language: str) -> bool:
    """Whether the marks in tokens[stop:end] end the sentence that began at `start`."""
    mark, before = tokens[stop], tokens[stop - 1]
    following = next((token for token in tokens[end : end + 4] if token not in _OPENERS), "")
    if not following[:1].isalnum() and not is_literal(following):
        return False
    if mark in "!?！？" and tokens[end - 1] not in _STOPS and not following[0].isupper():
        return False  # The quotation is over but its sentence goes on: “好！”他说。
    if mark in _CERTAIN_STOPS:
        return True
    if following[0].islower() and not is_literal(following):
        return False
    if mark != "." or end > stop + 1:
        return True
    if before.isdigit():
        is_list_number = stop == start + 1
        return not is_list_number and not (language in _DOTTED_ORDINALS and len(before) <= 2)
    is_initial = len(before) == 1 and before.isupper()
    return not is_initial and not (following[0].isdigit() and before.lower() in _BEFORE_NUMBER)
