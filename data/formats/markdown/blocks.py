"""Markdown: CommonMark with GitHub's tables and strikethrough. Only the text of each block is rewritten."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate

from markdown_it.token import Token

from topicbtg.data.formats.html import page as html
from topicbtg.data.formats.input_file import InputFile, line_ending, split_mark
from topicbtg.data.formats.markdown.inline import PARSER, inline_template
from topicbtg.data.markup.passages import Engine, Passage, Template, fill

_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_FRONT_MATTER = re.compile(
    r"(---|\+\+\+)[ \t]*\r?\n(?=[^\r\n]*[:=#])(?:.*\n)*?(?:\1|\.\.\.)[ \t]*(?:\r?\n|\Z)"
)
_DISPLAYED_FORMULA = re.compile(r"\$\$.*\$\$", re.DOTALL)


def translate(file: InputFile, engine: Engine) -> str:
    mark, text = split_mark(file.text())
    front_matter = _FRONT_MATTER.match(text)
    kept = front_matter[0] if front_matter else ""
    body = text[len(kept) :]
    parts: list[str | Passage] = [mark, kept]
    done = 0
    for start, end, block in _blocks(body):
        parts += body[done:start], *block
        done = end
    return fill([[*parts, body[done:]]], engine)[0]


def _blocks(text: str) -> Iterator[tuple[int, int, Template]]:
    """Where each run of text starts and ends. The parser gives only its lines, in which it is looked for."""
    lines = _LINE.findall(text)
    starts = [0, *accumulate(map(len, lines))]
    definitions: dict[str, object] = {}
    tokens = PARSER.parse(text, definitions)
    done = 0
    for previous, token in zip([Token("", "", 0), *tokens], tokens, strict=False):
        if token.map is None:
            continue
        first, last = token.map
        if token.type == "html_block" and token.level == 0:
            done = starts[last]
            yield starts[first], done, html.fragment(text[starts[first] : done])
        elif token.type == "inline" and token.content and not _DISPLAYED_FORMULA.fullmatch(token.content):
            in_cell = previous.type in ("th_open", "td_open")
            content = token.content.replace("|", "\\|") if in_cell else token.content
            places = _places(text, content.split("\n"), starts[first : last + 1], done)
            if places:
                # After a line break, the text goes on behind the marks of its quotes and lists.
                margin = text[starts[first + 1] : places[1][0]] if len(places) > 1 else ""
                done = places[-1][1]
                yield (
                    places[0][0],
                    done,
                    inline_template(token, line_ending(lines[first]) + margin, in_cell, definitions),
                )


def _places(text: str, lines: Sequence[str], starts: Sequence[int], done: int) -> list[tuple[int, int]]:
    places = []
    for number, line in enumerate(map(str.strip, lines)):
        start = text.find(line, max(starts[number], done), starts[number + 1])
        if start < 0:
            return []
        places.append((start, start + len(line)))
    return places
