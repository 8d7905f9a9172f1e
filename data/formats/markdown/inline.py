"""The text of one Markdown block as a passage, and its translation as Markdown that has the same markup."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from markdown_it import MarkdownIt, rules_inline
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token as Parsed

from topicbtg.data.formats.html.events import CODE
from topicbtg.data.markup.entities import entity_pieces
from topicbtg.data.markup.passages import Passage, Template, written
from topicbtg.data.markup.segment import CLOSE, OPEN, STANDALONE, Mark, Segment
from topicbtg.data.markup.tags import Tag, Token, Wall, protected, template

Rule = Callable[[StateInline, bool], bool]

_HTML_TAG = re.compile(r"<(/?)([A-Za-z][\w-]*)")
_LABEL = re.compile(r"\[[ xX]\] |\[![A-Z]+\]\s*|\[\^[^\]\s]+\]:\s*|(?:!!!|:::+) ?\w*\s*")
"""What starts a task, an alert, a footnote or an admonition."""
_EXTENSION = re.compile(
    r"(\[\^[^\]\s]{1,64}\]|\[\[[^\[\]]{1,200}\]\]|\{[{%][^{}]{1,200}[%}]\}|\{:? ?[#.][^{}]{1,200}\}"
    r"|(?<![\w$]):[a-z][a-z0-9_+-]{1,32}:(?!\w)|\$\$?(?![\s\d])[^$]{1,200}(?<!\s)\$\$?(?!\d)"
    r"|(?:https?://|www\.)[!#-'*-;=?-Z\\^-~]*[\w/])",
    re.ASCII,
)
"""Footnotes, wiki links, templates' fields, anchors, emoji, formulas and bare addresses."""
_SPECIAL = re.compile(r"[\\`*\[\]<&~]|(?<![^\W_])_|_(?![^\W_])")
_STARTS_A_BLOCK = re.compile(r"^(?:\d{1,9}(?=[.)](?:\s|$))|(?=[-+=>#]))")
_AS_HTML = {"*": "em", "_": "em", "**": "strong", "__": "strong", "~~": "s"}


def _remembering(rule: Rule) -> Rule:
    """The parser normalises what it reads. This keeps the spelling, with the last token that the rule makes."""

    def remembering(state: StateInline, silent: bool) -> bool:
        start, count = state.pos, len(state.tokens)
        # A footnote of one word looks like a link's definition.
        matched = not state.src.startswith("[^", start) and rule(state, silent)
        if matched and not silent and len(state.tokens) > count:
            token = state.tokens[-1]
            token.meta["written"] = state.src[start : state.pos]
            if rule in (rules_inline.link, rules_inline.image):
                opening = state.src.index("[", start)
                closing = state.md.helpers.parseLinkLabel(state, opening)
                tail = state.src[closing : state.pos]
                # [text] and [text][] find their address by the text, which is about to change.
                token.meta["tail"] = f"]{state.src[opening : closing + 1]}" if tail in ("]", "][]") else tail
        return matched

    return remembering


PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"]).disable("text_join")
for _name, _rule in {
    "backticks": rules_inline.backtick,
    "link": rules_inline.link,
    "image": rules_inline.image,
    "autolink": rules_inline.autolink,
}.items():
    PARSER.inline.ruler.at(_name, _remembering(_rule))


def inline_template(block: Parsed, new_line: str, in_cell: bool, definitions: dict[str, Any]) -> Template:
    def spelt(text: str) -> str:
        return text.replace("|", "\\|") if in_cell else text.replace("\n", new_line)

    def write(source: Segment, translation: Segment) -> str:
        """The plainest spelling that keeps the markup. If none does, the text stays untranslated."""
        original = written(source)
        expected = _markup(original, definitions)
        for text in (written(translation), _escaped(translation)):
            if _markup(text, definitions) == expected:
                return spelt(text)
        # A delimiter between punctuation and a letter is not emphasis, which is common in Chinese.
        text = _escaped(_with_html_emphasis(translation))
        expected = _markup(written(_with_html_emphasis(source)), definitions)
        return spelt(text if _markup(text, definitions) == expected else original)

    label = _LABEL.match(block.content)
    children = block.children
    if label:
        children = PARSER.parseInline(block.content[label.end() :], definitions)[0].children
    tokens = [Wall(label[0] if label else ""), *_with_code_protected(_tokens(children or []))]
    pieces = (piece for token in tokens for piece in (_text(token) if isinstance(token, str) else [token]))
    return [
        replace(part, write=partial(write, part.segment)) if isinstance(part, Passage) else spelt(part)
        for part in template(pieces)
    ]


def _tokens(children: Iterable[Parsed]) -> Iterator[Token]:
    in_autolink = False
    for child in children:
        if child.markup == "autolink":
            in_autolink = child.nesting > 0
            yield from [] if in_autolink else [protected(child.meta["written"])]
        elif not in_autolink:
            yield from _tokens_of(child)


def _tokens_of(child: Parsed) -> Iterable[Token]:
    match child.type:
        case "text":
            return [child.content]
        case "text_special" if child.info == "entity":
            return entity_pieces(child.markup)
        case "text_special":
            return [protected(child.markup, child.content)]
        case "softbreak":
            return [" "]
        case "hardbreak":
            return [Wall("  \n")]
        case "code_inline":
            return [protected(child.meta["written"])]
        case "link_open":
            return [Tag("[", "link", True)]
        case "link_close":
            return [Tag(child.meta["tail"], "link", False)]
        case "image":
            description = _tokens(child.children or [])
            return [Tag("![", "image", True), *description, Tag(child.meta["tail"], "image", False)]
        case "html_inline":
            tag = _HTML_TAG.match(child.content)
            if tag is None:
                return [Mark(STANDALONE, child.content)]
            name = tag[2].lower()
            return [protected(child.content) if name == "img" else Tag(child.content, name, not tag[1])]
        case _:
            return [Tag(child.markup, child.markup, child.nesting > 0)]


def _with_code_protected(tokens: Iterable[Token]) -> list[Token]:
    """HTML's <code> and its kin, from start tag to end tag."""
    result: list[Token] = []
    opened: dict[str, int] = {}
    for token in tokens:
        result.append(token)
        if isinstance(token, Tag) and token.name in CODE:
            if token.opens:
                opened.setdefault(token.name, len(result) - 1)
            elif (start := opened.pop(token.name, len(result))) < len(result):
                result[start:] = [protected("".join(map(_as_written, result[start:])))]
    return result


def _as_written(token: Token) -> str:
    return token if isinstance(token, str) else token.payload if isinstance(token, Mark) else token.written


def _text(text: str) -> Iterator[Token]:
    for number, part in enumerate(_EXTENSION.split(text)):
        if number % 2 == 0:
            yield part
        else:
            yield Wall(part) if part.startswith(("{#", "{.", "{:")) else protected(part, part)


def _markup(text: str, definitions: dict[str, Any]) -> Counter[str]:
    tokens = PARSER.parse(text, {"references": definitions.get("references", {})})
    children = (child for token in tokens for child in token.children or [])
    return Counter(token.type for token in [*tokens, *children] if token.type not in ("text", "text_special"))


def _escaped(segment: Segment) -> str:
    text = written(segment, lambda piece: _SPECIAL.sub(r"\\\g<0>", piece))
    return _STARTS_A_BLOCK.sub(r"\g<0>\\", text)


def _with_html_emphasis(segment: Segment) -> Segment:
    def as_html(mark: Mark) -> Mark:
        if mark.kind not in (OPEN, CLOSE) or mark.payload not in _AS_HTML:
            return mark
        return replace(mark, payload=f"<{'/' if mark.kind == CLOSE else ''}{_AS_HTML[mark.payload]}>")

    return replace(segment, marks=tuple(map(as_html, segment.marks)))
