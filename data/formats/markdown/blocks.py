"""Markdown and MDX files: finds the text of each block, and leaves every other character as it is."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import Any

from markdown_it.token import Token as Parsed

from topicbtg.data.formats.front_matter import hold_front_matter
from topicbtg.data.formats.html.content import Content, Spelling
from topicbtg.data.formats.html.elements import BLOCKS, PHRASES, VOID
from topicbtg.data.formats.html.events import events_of, tag_name
from topicbtg.data.formats.input_file import InputFile, line_ending, split_mark
from topicbtg.data.formats.markdown import hiding, jsx
from topicbtg.data.formats.markdown.inline import JSX_TAG, InlineReader
from topicbtg.data.formats.markdown.parser import DEEPEST_BLOCK, parser_for
from topicbtg.data.formats.markdown.writing import Writer
from topicbtg.data.markup.draft import KEY
from topicbtg.data.markup.passages import Engine

_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_VALUE = re.compile(r"\{\{(?![<%])(?!-?\s*(?:[#/]|(?:if|else|end|range|with)\b))|\$(?!\$)|\\\(")
"""A hidden tag or formula that is a word of its sentence, even where it fills a line."""
_HOLDING_TEXT = ("p", "li", "dt", "dd", "td", "th", "figcaption", "summary")
_CLOSING_TAG = re.compile(r"</|\{\{[<%]\s*/")

_Held = tuple[int, int, str]
"""Where a block's text starts and ends, and what replaces it."""


def translate(file: InputFile, engine: Engine) -> str:
    mark, text = split_mark(file.text())
    has_only_returns = "\n" not in text and "\r" in text
    text = text.replace("\r", "\n") if has_only_returns else text
    content = Content(file, is_xml=True)
    front_matter, body = hold_front_matter(text, file, content.draft)
    first_line = 1 + text.count("\n", 0, len(text) - len(body))
    document = _Document(content, *_hidden(body, content, first_line), first_line)
    translated = content.draft.finish(front_matter + document.held(), engine)
    return mark + (translated.replace("\n", "\r") if has_only_returns else translated)


def _hidden(text: str, content: Content, first_line: int) -> tuple[str, bool]:
    """Return the text as the parser is to see it, and whether it is MDX."""
    is_named_mdx = content.file.format == "mdx"
    if is_named_mdx or hiding.looks_like_mdx(text):
        try:
            return hiding.hidden(text, content.template_tags, True), True
        except jsx.UnclosedError as error:
            start = error.args[0]
            if is_named_mdx:
                raise content.file.error(
                    first_line + text.count("\n", 0, start),
                    f"{text[start : start + 30].splitlines()[0]!r} is never closed. "
                    "Close it or, if it is text, put a backslash before it.",
                ) from None
    return hiding.hidden(text, content.template_tags, False), False


class _Document:
    def __init__(self, content: Content, text: str, is_mdx: bool, first_line: int) -> None:
        self._content, self._text, self._is_mdx, self._first_line = content, text, is_mdx, first_line
        self._lines: list[str] = _LINE.findall(text)
        self._starts = [0, *accumulate(map(len, self._lines))]
        self._parser = parser_for(is_mdx)
        self._environment: dict[str, Any] = {
            "stands_alone": self._stands_alone,
            "is_attribute_list": lambda key: hiding.ATTRIBUTE_LIST.fullmatch(
                content.template_tags.written(key)
            ),
        }
        self._done = 0
        self._open_elements: list[str] = []
        """Those that the blocks of HTML just before have left open."""

    def held(self) -> str:
        """Return the text with a key of the draft in place of each block's content."""
        for line in self._lines:
            self._content.file.require_length(line)
        tokens = self._parser.parse(self._text, self._environment)
        parts: list[str] = []
        for previous, token in zip([Parsed("", "", 0), *tokens], tokens, strict=False):
            for start, end, held in self._blocks(token, previous):
                parts += (
                    self._text[self._done : start],
                    self._content.draft.hold([held], self._text[start:end]),
                )
                self._done = end
        return "".join([*parts, self._text[self._done :]])

    def _stands_alone(self, line: str) -> bool:
        """Whether a line of hidden tags is a block: nothing but tags, or a pair of them round some text."""
        keys = KEY.findall(line)
        if not keys or not (line.startswith(keys[0]) and line.endswith(keys[-1])):
            return False
        tags = [self._content.template_tags.written(key) for key in keys]
        if KEY.sub("", line).strip():
            return not (_is_word(tags[0]) or _is_word(tags[-1])) and bool(_CLOSING_TAG.match(tags[-1]))
        return not all(map(_is_word, tags))

    def _blocks(self, token: Parsed, previous: Parsed) -> Iterator[_Held]:
        if token.map is None:
            return
        first, last = token.map
        if token.level > DEEPEST_BLOCK:
            raise self._content.file.error(
                self._first_line + first,
                f"its lists and quotes are nested over {DEEPEST_BLOCK} levels deep. Flatten them.",
            )
        if token.type not in ("html_block", "code_block"):
            self._open_elements.clear()
        # Python-Markdown and kramdown go on reading HTML after a blank line, however far it is indented.
        innermost = self._open_elements[-1] if self._open_elements else None
        if token.type == "html_block" or (innermost and _starts_with_a_tag(token.content)):
            yield from self._html(token, first)
        elif innermost in _HOLDING_TEXT:
            yield from self._inline(token, "", first)
        elif token.type == "directive":
            yield from self._directive(token, first)
        elif token.type in ("inline", "line_of_tags") and token.content:
            yield from self._inline(token, previous.type if token.type == "inline" else "", first)
        elif token.type == "definition" and token.meta["title"] and token.meta["url"] not in ("", "#"):
            start, end = self._starts[first], self._starts[last]  # `[//]: # (...)` is a comment.
            yield start, end, InlineReader(self._content, Spelling()).with_title(self._text[start:end])

    def _html(self, token: Parsed, first: int) -> Iterator[_Held]:
        lines = token.content.rstrip().split("\n")
        if places := self._places(lines, first):
            # The content has lost the margin of its list or quote, but not its own indentation.
            second = next((number for number, line in enumerate(lines) if number and line.strip()), 0)
            indentation = len(lines[second]) - len(lines[second].lstrip())
            margin = self._text[self._starts[first + second] : places[second][0]]
            new_line = line_ending(self._lines[first]) + margin[: len(margin) - indentation]
            events = events_of(token.content.strip())
            self._content.tree.place(events, self._first_line + first, leaves_open=True)
            for event in (each for each in events if each.name in BLOCKS and each.name not in VOID):
                if event.kind == "start":
                    self._open_elements.append(event.name)
                elif self._open_elements:
                    self._open_elements.pop()
            held = self._content.hold(events, Spelling(in_place=lambda text: text.replace("\n", new_line)))
            yield places[0][0], places[-1][1], held

    def _directive(self, token: Parsed, first: int) -> Iterator[_Held]:
        for start, end in self._places([token.content], first):
            title_start, title_end = token.meta.get("title", (0, 0))
            before, title, after = (
                token.content[a:b] for a, b in pairwise((0, title_start, title_end, None))
            )
            reader = InlineReader(self._content, Spelling(self._writer(False)))
            held = reader.hold(self._parse_inline(title), self._first_line + first)
            with_text = self._content.template_tags.translated
            yield start, end, with_text(before) + held + with_text(after)

    def _inline(self, token: Parsed, parent: str, first: int) -> Iterator[_Held]:
        in_cell, is_heading = parent in ("th_open", "td_open"), parent == "heading_open"
        lines = (token.content.replace("|", "\\|") if in_cell else token.content).rstrip().split("\n")
        if places := self._places(lines, first, in_cell):
            # After a line break, the text goes on behind the marks of its quotes and lists.
            margin = self._text[self._starts[first + 1] : places[1][0]] if len(places) > 1 else ""
            old, new = ("|", "\\|") if in_cell else ("\n", line_ending(self._lines[first]) + margin)
            spelling = Spelling(
                self._writer(not in_cell and not is_heading), lambda text: text.replace(old, new)
            )
            children = token.children or self._parse_inline(token.content.strip())
            reader = InlineReader(self._content, spelling, is_heading)
            yield places[0][0], places[-1][1], reader.hold(children, self._first_line + first, not parent)

    def _writer(self, may_start_a_block: bool) -> Writer:
        return Writer(self._content.file, self._parse_inline, self._is_mdx, may_start_a_block)

    def _parse_inline(self, text: str) -> Sequence[Parsed]:
        return self._parser.parseInline(text, self._environment)[0].children or []

    def _places(self, lines: Sequence[str], first: int, in_cell: bool = False) -> list[tuple[int, int]]:
        """Find each line of a block in the file, for the parser gives only line numbers."""
        # A cell follows the one before it. Other text ends its line, and its start may repeat a marker.
        find = self._text.find if in_cell else self._text.rfind
        places = []
        for number, line in enumerate(map(str.strip, lines), first):
            start = find(line, max(self._starts[number], self._done), self._starts[number + 1])
            if start < 0:
                self._content.file.skipped["that could not be found again in the Markdown source"] += 1
                return []
            places.append((start, start + len(line)))
        return places


def _starts_with_a_tag(text: str) -> bool:
    return text.lstrip().startswith("<") and tag_name(text.lstrip()) in BLOCKS | PHRASES | VOID


def _is_word(tag: str) -> bool:
    return bool(_VALUE.match(tag) or (JSX_TAG.match(tag) and tag_name(tag) in PHRASES | {"code", "kbd"}))
