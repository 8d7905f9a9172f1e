"""Spells a translation as Markdown that has the markup of its source, and no other."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from markdown_it.token import Token as Parsed

from topicbtg.data.formats.input_file import InputFile
from topicbtg.data.markup.draft import is_unchanged
from topicbtg.data.markup.entities import without_spaces_beside_entities
from topicbtg.data.markup.passages import written
from topicbtg.data.markup.segment import CLOSE, OPEN, Mark, Segment

_SPECIAL = re.compile(r"[\\`*\[\]<&~]|(?<![^\W_])_|_(?![^\W_])|!$")
_NEVER_PLAIN = re.compile(r"\\(?!\w)|&(?=#?\w+;)")
_SPECIAL_IN_MDX = re.compile(r"\{|<(?! )")
_ESCAPED_EVERYWHERE = "`*_{}[]()>#+-.!"
"""Python-Markdown shows the backslash before other signs, and a doubled one would escape a table's bar."""
_STARTS_A_BLOCK = re.compile(r"\d{1,9}[.)](?=\s|$)|[-+*:~](?=\s|$)|[>#]|([-=:/!?~])(?=\1\1)")
_STARTS_A_STATEMENT = re.compile(r"[ie](?=(?:mport|xport)\s)")
_AS_HTML = {"*": "em", "_": "em", "**": "strong", "__": "strong", "~~": "s"}


@dataclass(frozen=True)
class Writer:
    file: InputFile
    parse: Callable[[str], Sequence[Parsed]]
    """Reads inline Markdown, knowing the document's link definitions."""
    is_mdx: bool
    may_start_a_block: bool
    """False in a heading, a title or a table's cell."""

    def __call__(self, source: Segment, translation: Segment) -> str:
        """Return the plainest spelling that keeps the markup. If none does, the source is kept and counted."""
        is_same = is_unchanged(source, translation)
        source, translation = map(without_spaces_beside_entities, (source, translation))
        original = written(source)
        if is_same:
            return original
        for old, text in self._spellings(source, translation):
            if self._markup(text) == self._markup(old):
                return self._starting_no_block(text, original)
        self.file.skipped["whose translation would break its Markdown"] += 1
        return original

    def _spellings(self, source: Segment, translation: Segment) -> Iterator[tuple[str, str]]:
        """Yield each way to write the translation, after the source whose markup it must have."""
        yield written(source), written(translation, partial(self._escaped, _NEVER_PLAIN))
        yield written(source), written(translation, partial(self._escaped, _SPECIAL))
        # A delimiter between punctuation and a letter is not emphasis, which is common in Chinese.
        source, translation = _with_html_emphasis(source), _with_html_emphasis(translation)
        yield written(source), written(translation, partial(self._escaped, _SPECIAL))

    def _escaped(self, signs: re.Pattern[str], text: str) -> str:
        text = signs.sub(lambda sign: _escape(sign[0]), text)
        return _SPECIAL_IN_MDX.sub(lambda sign: _escape(sign[0]), text) if self.is_mdx else text

    def _markup(self, text: str) -> Counter[str]:
        if not _SPECIAL.search(text):
            return Counter()
        tokens = self.parse(text)
        markup = Counter(token.type for token in tokens if token.type not in ("text", "text_special"))
        # A lone bracket would end a picture's description, or a directive's title.
        plain = "".join(token.content for token in tokens if token.type == "text")
        markup["lone brackets"] = abs(plain.count("[") - plain.count("]"))
        return markup

    def _starting_no_block(self, text: str, original: str) -> str:
        found = _STARTS_A_BLOCK.match(text) or (self.is_mdx and _STARTS_A_STATEMENT.match(text))
        if not found or not self.may_start_a_block:
            return text
        if found[0] == "#" and original.startswith("#"):
            return text  # As in #123, which the source's parser took for text.
        return found[0][:-1] + _escape(found[0][-1]) + text[found.end() :]


def _escape(sign: str) -> str:
    if sign in _ESCAPED_EVERYWHERE:
        return f"\\{sign}"
    return {"<": "&lt;", "&": "&amp;"}.get(sign, f"&#{ord(sign)};")


def _with_html_emphasis(segment: Segment) -> Segment:
    def as_html(mark: Mark) -> Mark:
        if mark.kind not in (OPEN, CLOSE) or mark.payload not in _AS_HTML:
            return mark
        return replace(mark, payload=f"<{'/' if mark.kind == CLOSE else ''}{_AS_HTML[mark.payload]}>")

    return replace(segment, marks=tuple(map(as_html, segment.marks)))
