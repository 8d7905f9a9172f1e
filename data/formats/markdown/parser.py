"""The Markdown parser: markdown-it with tables, footnotes and definition lists, and rules for site generators.

We never render, so our rules only mark what must stay in place. They need two functions in the environment:
`stands_alone` tells whether a line of hidden tags is a block, and `is_attribute_list` tests a key.
"""

import re
from bisect import bisect_right
from collections.abc import Callable
from functools import cache

from markdown_it import MarkdownIt, rules_block, rules_inline
from markdown_it.common.utils import normalizeReference
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline
from mdit_py_plugins.deflist import deflist_plugin
from mdit_py_plugins.footnote import footnote_plugin

from topicbtg.data.formats.html.elements import PHRASES
from topicbtg.data.formats.html.events import tag_name
from topicbtg.data.formats.markdown.hiding import SCISSORS
from topicbtg.data.markup.draft import KEY, KEY_START

DEEPEST_BLOCK = 60
"""Levels of the parser's blocks. A list takes two, itself and its item."""
HOLDS_MARKDOWN = re.compile(r"""<[A-Za-z][^<>]*?\smarkdown(?:=["']?(?:1|block|span)|(?=[\s>]))""")
"""A start tag whose content Python-Markdown and kramdown read as Markdown."""

_InlineRule = Callable[[StateInline, bool], bool]

_TITLE = r"(?P<title>\S.*?)"
_DIRECTIVES = [
    re.compile(pattern)
    for pattern in (
        rf"::++ ?[\w-]++\[{_TITLE}\](?:{KEY.pattern})?",  # Docusaurus: :::tip[Title]
        rf":::++ *+[\w-]++ ++(?!\{{){_TITLE}(?: :::++)?",
        rf":::.*|::[\w-]++(?:{KEY.pattern})?",
        r"///++ *+(?:html|[\w-]*caption) *+\|.*",  # PyMdown's blocks. These take a selector, not a title.
        rf"///++ *+[\w-]++ *+\| *+{_TITLE}",
        r"///++ *+[\w-]*+ *+\|?",
        rf"\*\[[^\]]++\]: *+{_TITLE}",  # What an abbreviation stands for
        rf";*{SCISSORS}.*|\[TOC\]|\[\[_?(?:TOC|toc)_?\]\]",
    )
]
_CONTAINER = re.compile(
    r"""(?:!!!|\?\?\?\+?) ?[\w-][\w -]*+(?:"(?P<title>.*)")?|===[+!]{0,2} ++"(?P<tab>.*)\""""
)
"""MkDocs's admonitions and tabs, whose content is indented."""
_ONLY_TAGS = re.compile(r"(?:<[^<>]++>\s*+)++")
_RAW_HTML = re.compile(r"<(?:!|pre|script|style|textarea)", re.IGNORECASE)
_KEPT_INLINE = re.compile(
    r"\[\^[^\[\]\s]{1,64}\]|\[\[[^\[\]\n]{1,200}\]\](?![(\[])"  # A footnote's mark, a wiki link
    r"|(?<![\w:]):[a-z+][a-z0-9_+-]{0,64}:(?!\w)"  # An emoji or icon
    r"|(?<![\w+])\+\+[^\s+]{1,40}+(?:\+[^\s+]{1,40}+){0,8}\+\+"  # Keys: ++ctrl+c++
    r"|\{[\w:-]{1,40}\}`[^`]{1,200}`",  # A role: {ref}`name`
    re.ASCII,
)
_SPAN = re.compile(
    r"(?P<opening>(?P<directive>\^|(?<![\w:]):[a-z][\w-]{0,40})?!?\[)"
    r"(?P<text>(?:[^\[\]`\\]|\\.|`[^`]{1,200}`){1,1000}+)\]"
)
_LABEL = re.compile(r"(?P<gap>\s?)\[(?P<label>[^\[\]]{0,200})\]")


@cache
def parser_for(is_mdx: bool) -> MarkdownIt:
    options = {"inline_definitions": True, "maxNesting": DEEPEST_BLOCK + 2}
    parser = MarkdownIt("commonmark", options).enable(["table", "strikethrough"]).disable("text_join")
    parser.use(deflist_plugin).use(footnote_plugin, inline=False, move_to_end=False).disable("footnote_ref")
    interrupts = ["paragraph", "reference", "blockquote", "list"]
    parser.block.ruler.before("table", "directive", _directive, {"alt": interrupts})
    parser.block.ruler.at("html_block", _html_block, {"alt": interrupts[:3]})
    parser.inline.ruler.before("link", "kept", _kept)
    parser.inline.ruler.after("image", "span", _span)
    for name, rule in {
        "escape": rules_inline.escape,
        "backticks": rules_inline.backtick,
        "link": rules_inline.link,
        "image": rules_inline.image,
        "autolink": rules_inline.autolink,
    }.items():
        parser.inline.ruler.at(name, _remembering(rule))
    # MDX has no indented code, so that the content of a component can be indented.
    return parser.disable("code") if is_mdx else parser


def _line(state: StateBlock, number: int) -> str:
    return state.src[state.bMarks[number] + state.tShift[number] : state.eMarks[number]].rstrip()


def _directive(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """A line that is a block by itself. Opening and closing lines need no pairing, since neither moves."""
    line = _line(state, start)
    if not line or line[0] not in f":/*[-;!?={KEY_START}" or state.is_code_block(start):
        return False
    container = _CONTAINER.fullmatch(line)
    found = container or next(filter(None, (each.fullmatch(line) for each in _DIRECTIVES)), None)
    # A loop round the rows of a table must not end the table.
    if not found and (state.parentType == "table" or not state.env["stands_alone"](line)):
        return False
    if silent:
        return True
    token = state.push("directive" if found else "line_of_tags", "", 0)
    token.map, token.content, state.line = [start, start + 1], line, start + 1
    if found and found.lastgroup:
        token.meta["title"] = found.span(found.lastgroup)
    if container:
        _indented_content(state, start, end)
    return True


def _indented_content(state: StateBlock, start: int, end: int) -> None:
    outer = state.blkIndent, state.lineMax
    state.blkIndent, stop = state.sCount[start] + 4, start + 1
    while stop < end and (state.isEmpty(stop) or state.sCount[stop] >= state.blkIndent):
        stop += 1
    state.lineMax = stop
    state.push("container_open", "div", 1).map = [start, stop]
    state.md.block.tokenize(state, start + 1, stop)
    state.push("container_close", "div", -1)
    (state.blkIndent, state.lineMax), state.line = outer, stop


def _html_block(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """CommonMark's rule, but as for MkDocs and Jekyll, `<div markdown>` and a line of `<em>` hold Markdown."""
    line = _line(state, start)
    if not line.startswith("<") or state.is_code_block(start):
        return False
    if tag_name(line) in PHRASES or _is_defined_below(state, start, end):
        return False
    if _RAW_HTML.match(line):
        return rules_block.html_block(state, start, end, silent)
    if HOLDS_MARKDOWN.search(line):
        if silent:
            return _ONLY_TAGS.fullmatch(line) is not None
        return _ONLY_TAGS.fullmatch(line) is not None and rules_block.html_block(
            state, start, start + 1, False
        )
    if "markdown_lines" not in state.env:
        lines = enumerate(state.src.split("\n"))
        state.env["markdown_lines"] = [number for number, text in lines if HOLDS_MARKDOWN.search(text)]
    following = state.env["markdown_lines"]
    at = bisect_right(following, start)
    return rules_block.html_block(state, start, min([end, *following[at : at + 1]]), silent)


def _is_defined_below(state: StateBlock, start: int, end: int) -> bool:
    """Whether a line is the term of a definition list."""
    below = start + 1 + (start + 1 < end and state.isEmpty(start + 1))
    return below < end and _line(state, below).startswith((": ", ":\t"))


def _kept(state: StateInline, silent: bool) -> bool:
    found = _KEPT_INLINE.match(state.src, state.pos, state.posMax)
    if found and not silent:
        state.push("kept", "", 0).content = found[0]
    state.pos = found.end() if found else state.pos
    return found is not None


def _span(state: StateInline, silent: bool) -> bool:
    """Bracketed text that CommonMark takes for no link: `[text]{.class}`, `:abbr[text]`, `^[a note]`, or
    `[text][label]` with a label that another file or a plug-in defines.
    """
    # The rule for links asks silently, to learn that its own text holds no other link.
    span = None if silent else _SPAN.match(state.src, state.pos, state.posMax)
    if span is None:
        return False
    closing, label = span.end("text"), _LABEL.match(state.src, span.end(), state.posMax)
    # Python-Markdown allows a space before a label that is defined.
    if label and label["gap"] and normalizeReference(label["label"]) not in state.env.get("references", {}):
        label = None
    key = KEY.match(state.src, span.end())
    if not (label or span["directive"] or (key and state.env["is_attribute_list"](key[0]))):
        return False
    end, outer_end = (label or span).end(), state.posMax
    if label and label[0] == "[]":
        state.push("kept", "", 0).content = state.src[state.pos : end]  # Its text is a name to look up.
    else:
        state.push("link_open", "a", 1).meta["written"] = span["opening"]
        state.pos, state.posMax = span.span("text")
        state.md.inline.tokenize(state)
        state.push("link_close", "a", -1).meta["tail"] = state.src[closing:end]
    state.pos, state.posMax = end, outer_end
    return True


def _remembering(rule: _InlineRule) -> _InlineRule:
    """Wrap a rule so that its last token keeps the source's spelling, which the parser would normalise."""

    def remembering(state: StateInline, silent: bool) -> bool:
        start, count = state.pos, len(state.tokens)
        matched = rule(state, silent)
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
