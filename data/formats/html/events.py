"""Cuts HTML into tags and text with the HTML5 tokeniser. The events' written forms add up to the text."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, pairwise
from typing import Literal

import turbohtml
from turbohtml import TokenType

from topicbtg.data.markup.tags import Token

Kind = Literal["start", "end", "text", "comment", "doctype", "unfinished"]

_RAW_TEXT = "script|style|title|textarea|xmp|iframe|noembed|noframes|plaintext"
_NOSCRIPT = re.compile(r"(</?)noscript", re.IGNORECASE)
_EMPTY_RAW_TEXT = re.compile(rf"<(?:{_RAW_TEXT})(?=[\s/][^<>]*+(?<=/)>)")
_TAG_NAME = re.compile(r"</?([^\t\n\f\r />]*)")
_TAG_START = re.compile("</?[A-Za-z]")
_KINDS: dict[TokenType, Kind] = {
    TokenType.START_TAG: "start",
    TokenType.END_TAG: "end",
    TokenType.TEXT: "text",
    TokenType.DOCTYPE: "doctype",
}


@dataclass(frozen=True, slots=True)
class Scope:
    """What an element passes on to its content."""

    is_code: bool = False
    left_because: str = ""
    """Why text here is not translated, as `InputFile.skipped` words it."""

    @property
    def is_kept(self) -> bool:
        return self.is_code or bool(self.left_because)


@dataclass(eq=False, slots=True)
class Event:
    kind: Kind
    """`unfinished` is a tag or comment that the end of the text cuts short, so that browsers drop it."""
    written: str
    name: str = ""
    attributes: dict[str, str] = field(default_factory=dict)
    closes_itself: bool = False
    """Whether a start tag ends in `/>`."""
    tokens: Sequence[Token] | None = None
    """Of text that another syntax, Markdown, has read already."""

    # `Tree.place` sets the rest.
    scope: Scope = Scope()
    end: int | None = None
    """The number of the event that ends this element, if a tag does."""
    starts_keeping: bool = False
    """Whether the element's text is kept, unlike the text round it."""
    directs_translation: bool = False
    """Whether its `dir` attribute applies to some text that is translated."""


def events_of(text: str, is_xml: bool = False) -> list[Event]:
    # The tokeniser reads a copy of the same length. On one line, a column is an offset. Under other names,
    # <noscript> and XHTML's <script/> do not turn what follows them into raw text.
    copy = _NOSCRIPT.sub(r"\1n-script", text.replace("\r", " ").replace("\n", " "))
    if is_xml:
        copy = _EMPTY_RAW_TEXT.sub(lambda tag: tag[0][:-1] + "-", copy)
    return list(_events(text, turbohtml.tokenize(copy, capture_source=True)))


def _events(text: str, tokens: Iterator[turbohtml.Token]) -> Iterator[Event]:
    done = 0
    for token, following in pairwise(chain(tokens, [None])):
        assert token is not None
        end = len(text) if following is None else following.col
        kind = _KINDS.get(token.type, "comment")
        if token.source is not None and kind != "text":
            end = min(end, token.col + len(token.source))
        elif following is None and (cut := _TAG_START.search(text, token.col)):
            end = cut.start()
        if done < token.col:
            yield Event("comment", text[done : token.col])  # Browsers ignore `</>`.
        written, done = text[token.col : end], end
        if kind in ("start", "end"):
            yield Event(kind, written, tag_name(written).lower(), dict(token.attrs or []), token.self_closing)
        elif written.startswith("<![CDATA["):
            yield Event("comment", written)
        else:
            is_cut_short = kind == "comment" and not written.endswith("-->" if written[:4] == "<!--" else ">")
            yield Event("unfinished" if is_cut_short else kind, written)
    if done < len(text):
        yield Event("unfinished", text[done:])


def tag_name(tag: str) -> str:
    found = _TAG_NAME.match(tag)
    return found[1] if found else ""
