"""The layout of a message: which line breaks only wrap a sentence, and which gaps are the columns of a table.

`cells` cuts a message into the texts to translate and what stays between them. In

      -a, --all      list every entry, even
                     hidden ones

the one cell is "list every entry, even hidden ones", and `Cell.laid_out` wraps its translation the same way.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from unicodedata import combining, east_asian_width

Width = Callable[[str], int]

_TERMINAL_WIDTH = 79
_FULL_LINE = 50
"""A line as wide as this was probably ended by the margin."""
_FULL_INDENTED_LINE = 40

_SPACE = re.compile(r"( \| |[\x00- ]+)")
_OPTION = r"--?[^\W_][^\s,]{0,80}+|-[?#@]"
_OPTIONS = re.compile(
    rf"(?:{_OPTION})(?:,? {{1,2}}(?:{_OPTION})| [A-Z_.=]{{2,40}}+(?!\w)| [<\[]\S{{1,80}}+){{0,12}}+"
)
_TO_TYPE = re.compile(
    r"[a-z][\w=-]{0,40}(?:, [a-z][\w=-]{0,40}){0,4}(?=  |\t)|\$ .*|[a-z][^#]{0,80}?(?= {1,80}+# )"
)
"""In an indented line: keywords before their description, and commands."""
_BULLET = re.compile(r"(?:[-*•]|\(?\d{1,2}[.)]|[^\sA-Z]{1,2} -|[A-Z] -)(?= )")
_LABEL = re.compile(r"[^\s:]{1,30}(?: [^\s:]{1,30}){0,2} ?[:：](?:\s|$)")
_SYNOPSIS = re.compile(r"\[(?:-|<|[A-Z]{2})|^(?i:usage|or):")
_SENTENCE_END = re.compile(r"[.!?:…。！？：][\"')\]»”’\U000f0000-\U0010ffff]{0,4}$")
_FINAL_VALUE = re.compile(r": (?:%\w|[\U000f0000-\U0010ffff])$")
_NEVER_STARTS_A_LINE = "、。，．：；！？）」』】ー…:;!?»"
_NEVER_ENDS_A_LINE = "（「『【«"


def display_width(text: str) -> int:
    """In a terminal's columns, where a Chinese character takes two."""
    if text.isascii():
        return len(text)
    return sum(0 if combining(each) else 1 + is_wide(each) for each in text)


def is_wide(character: str) -> bool:
    return east_asian_width(character) in "WF"


@dataclass
class Cell:
    lines: list[str]
    column: int = 0
    is_in_table: bool = False
    breaks: list[str] = field(default_factory=list)
    """What stands between the lines: each line break, with the spaces round it."""
    padding: int = 0
    """The spaces that follow, up to the next column."""

    @property
    def text(self) -> str:
        if len(self.lines) == 1:
            return self.lines[0]
        joints = ("" if is_wide(a[-1]) and is_wide(b[0]) else " " for a, b in pairwise(self.lines))
        return "".join(joint + line for joint, line in zip(["", *joints], self.lines, strict=True))

    def laid_out(self, translation: str, width: Width = display_width) -> str:
        """The translation on the cell's lines, padded so that the next column stays where it was."""
        if self.padding:
            return translation + " " * max(2, self.padding + width(self.text) - width(translation))
        if "\n" in translation:  # A stored translation has its translator's line breaks.
            return translation
        lines = self.lines if translation == self.text else self._wrapped(translation, width)
        breaks = ["", *self.breaks, *self.breaks[-1:] * len(lines)]
        return "".join(before + line for before, line in zip(breaks, lines, strict=False))

    def _wrapped(self, translation: str, width: Width) -> list[str]:
        """As many lines as the source has, in the same proportions. Only prose that would overflow gets more."""
        if not self.breaks:
            return [translation]
        words, widths = _unbreakable(translation), [width(line) for line in self.lines]
        room = max(*widths, _TERMINAL_WIDTH - self.column)
        if max(widths) < _FULL_LINE and len(words) == len(self.text.split()):
            return _in_proportion(words, [len(line.split()) for line in self.lines], lambda _: 1)
        lines = _in_proportion(words, widths, width)
        if not self.is_in_table and max(widths) >= _FULL_LINE and max(map(width, lines)) > room:
            filled = _filled(words, room, width)
            return filled if len(filled) >= len(lines) else lines
        return lines


def cells(text: str, width: Width = display_width) -> list[str | Cell]:
    """The message in order: cells to translate, and strings to keep."""
    parts: list[str | Cell] = []
    rows = re.split(r"(\r?\n)", text)
    previous: Cell | None = None
    between = ""
    for line, ending in zip(rows[::2], [*rows[1::2], ""], strict=True):
        body = line.strip(" \t")
        indent = line[: line.index(body)] if body else line
        row = list(_row(body, len(indent.expandtabs()), len(rows) > 1, width))
        first = row[0] if len(row) == 1 else None
        if previous and isinstance(first, Cell) and _continues(previous, first, width):
            previous.breaks.append(between + indent)
            previous.lines += first.lines
        else:
            # A description may start on the line below its option.
            if isinstance(first, Cell) and first.column > 8:
                first.is_in_table = True
            parts += between + indent, *row
            previous = row[-1] if row and isinstance(row[-1], Cell) else None
        between = line[len(indent) + len(body) :] + ending
    return [*parts, between]


def separate_lines(text: str) -> list[str | Cell]:
    """As `cells`, for prose whose every line break is meant."""
    return [Cell([part]) if part.strip() else part for part in re.split(r"([\r\n]+)", text)]


def _row(line: str, column: int, has_other_lines: bool, width: Width) -> Iterator[str | Cell]:
    """The cells of a line without its indentation. A leading option, keyword or bullet is kept."""
    is_in_table = False
    options, bullet = _OPTIONS.match(line) or (_TO_TYPE.match(line) if column else None), _BULLET.match(line)
    is_listed = options and (column or line.startswith(("  ", "\t"), options.end()))
    head = options if is_listed else bullet if column or has_other_lines else None
    if head and line[head.end() : head.end() + 1] in ("", " ", "\t"):
        rest = line[head.end() :].lstrip(" \t")
        kept, line, is_in_table = line[: len(line) - len(rest)], rest, head is options
        column += width(kept.expandtabs())
        yield kept
    words: list[str] = []
    pieces = _SPACE.split(line)
    for word, space in zip(pieces[::2], [*pieces[1::2], ""], strict=True):
        ends_sentence = word.endswith((".", "?", "!", ".)")) and not word.endswith("..")
        if space == " " or (space == "  " and ends_sentence):
            words += word, space
            continue
        text, words, is_padded = "".join([*words, word]), [], bool(space) and not space.strip(" ")
        if text:
            yield Cell([text], column, is_in_table, padding=len(space) * is_padded)
        if space and not (text and is_padded):
            yield space
        column += width(text + space.expandtabs())
        is_in_table = True


def _continues(cell: Cell, below: Cell, width: Width) -> bool:
    """Whether the line break between these two only wraps a sentence."""
    last, following = cell.lines[-1], below.lines[0]
    if _SENTENCE_END.search(last[-8:]) or _FINAL_VALUE.search(last[-8:]):
        return False
    is_list = last.split()[:1] == following.split()[:1] or (_LABEL.match(last) and _LABEL.match(following))
    if is_list or _SYNOPSIS.search(last) or _SYNOPSIS.search(following):
        return False
    reach = cell.column + width(last)
    if cell.is_in_table:
        return below.column >= min(cell.column, 16) and below.column > 2
    if below.column != cell.column:
        # A hanging indent, as opposed to a command that the line above introduces.
        label = _LABEL.match(cell.lines[0])
        hangs = label and below.column == cell.column + width(label[0])
        if not hangs and not (below.column < cell.column and reach >= _FULL_LINE):
            return False
    if cell.column and reach < _FULL_INDENTED_LINE:
        return False
    if is_wide(last[-1]) and is_wide(following[0]):
        return reach >= _FULL_INDENTED_LINE or last[-1] in "，、" or following.endswith("。")
    *earlier, word = last.split(" ")
    if following[0].islower() or last.endswith((",", ";")):
        return bool(earlier) or following.endswith((".", "?", "!"))
    # Before a name or a placeholder: a full line, or a short word such as "the", which ends no sentence.
    return word.isalpha() and bool(earlier) and (reach >= _FULL_LINE or (word.islower() and len(word) <= 3))


def _unbreakable(text: str) -> list[str]:
    """The text cut wherever a line may end, with each space at the end of the piece before it."""
    cuts, last = [0], ""
    for at, (before, character) in enumerate(pairwise(text), start=1):
        last = last if before == " " else before
        may_break = before == " " or (is_wide(before) and is_wide(character))
        if may_break and character not in f" {_NEVER_STARTS_A_LINE}" and last not in _NEVER_ENDS_A_LINE:
            cuts.append(at)
    return [text[start:end] for start, end in pairwise([*cuts, len(text)])]


def _in_proportion(words: list[str], widths: list[int], width: Width) -> list[str]:
    ends = list(accumulate(map(width, words)))
    scale, cuts = ends[-1] / max(sum(widths), 1), [0]
    for remaining, goal in zip(range(len(widths) - 1, 0, -1), accumulate(widths), strict=False):
        cut = cuts[-1] + 1
        while cut < len(words) - remaining and (ends[cut - 1] + ends[cut]) / 2 < goal * scale:
            cut += 1
        if cut < len(words):
            cuts.append(cut)
    return ["".join(words[start:end]).rstrip(" ") for start, end in pairwise([*cuts, len(words)])]


def _filled(words: list[str], room: int, width: Width) -> list[str]:
    lines = [""]
    for word in words:
        if lines[-1] and width(lines[-1] + word.rstrip(" ")) > room:
            lines.append("")
        lines[-1] += word
    return [line.rstrip(" ") for line in lines]
