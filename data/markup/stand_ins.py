"""One private-use character for each tag or placeholder, so that a message can be parsed and wrapped as a string."""

import re
from collections.abc import Callable, Iterator

from topicbtg.data.errors import InputError
from topicbtg.data.markup.layout import display_width
from topicbtg.data.markup.segment import PROTECTED, Mark
from topicbtg.data.markup.tags import Tag, Token, Wall
from topicbtg.data.records import record

_FIRST, _LAST = 0xF0000, 0x10FFFD
STAND_IN = re.compile(f"([{chr(_FIRST)}-{chr(_LAST)}])")


@record
class _Entry:
    token: Mark | Tag | Wall
    """What the translator gets. It is written as its stand-in."""
    written: str
    is_foreign: bool
    """Whether the file's format gave it, which has then escaped it already."""


class StandIns:
    def __init__(self) -> None:
        self._entries: dict[str, _Entry] = {}

    def add(self, token: Mark | Tag | Wall, is_foreign: bool = False) -> str:
        if _FIRST + len(self._entries) > _LAST:
            raise InputError(f"A message has over {_LAST - _FIRST:,} tags and placeholders. Split it.")
        stand_in = chr(_FIRST + len(self._entries))
        if isinstance(token, Mark):
            entry = _Entry(Mark(token.kind, stand_in, token.text), token.payload, is_foreign)
        elif isinstance(token, Tag):
            entry = _Entry(Tag(stand_in, token.name, token.opens), token.written, is_foreign)
        else:
            entry = _Entry(Wall(stand_in), token.written, is_foreign)
        self._entries[stand_in] = entry
        return stand_in

    def protect(self, written: str, shown: str = "") -> str:
        return self.add(Mark(PROTECTED, written, shown or self.spelled(written)))

    def flattened(self, token: Token, escape: Callable[[str], str]) -> str:
        """A token of the file's format as text. A private-use character of the text's own gets a stand-in too."""
        if not isinstance(token, str):
            return self.add(token, is_foreign=True)
        return STAND_IN.sub(lambda found: self.add(Mark(PROTECTED, escape(found[0]), found[0]), True), token)

    def tokens(self, text: str) -> Iterator[Token]:
        for number, part in enumerate(STAND_IN.split(text)):
            yield self._entries[part].token if number % 2 else part

    def is_span(self, stand_in: str) -> bool:
        token = self._entries[stand_in].token
        return isinstance(token, Mark) and token.kind == PROTECTED

    def width(self, text: str) -> int:
        return sum(
            display_width(getattr(each, "text", each if isinstance(each, str) else ""))
            for each in self.tokens(text)
        )

    def spelled(self, text: str, instead: dict[str, str] | None = None) -> str:
        """The text with the message's own syntax written out. What the format gave keeps its stand-in."""

        def spell(found: re.Match[str]) -> str:
            if instead and found[0] in instead:
                return instead[found[0]]
            entry = self._entries[found[0]]
            return found[0] if entry.is_foreign else self.spelled(entry.written, instead)

        return STAND_IN.sub(spell, text)

    def as_written(self, text: str) -> str:
        """The text with every stand-in written out, for a person to read."""
        return self.escaped(self.spelled(text), str)

    def escaped(self, spelled: str, escape: Callable[[str], str]) -> str:
        """The result of `spelled` as the file writes it."""
        parts = STAND_IN.split(spelled)
        return "".join(
            self._entries[part].written if at % 2 else escape(part) for at, part in enumerate(parts)
        )
