from collections.abc import Iterable
from dataclasses import dataclass

from topicbtg.data.markup.segment import Mark

@dataclass(frozen=True)
class Word:
    text: str
    start: int
    end: int
    output: str | None = None
    """What it must become: a glossary term's translation, or protected text itself."""
    protected: tuple[Mark, ...] = ()
    """The protected spans in it, with offsets from its start."""
    by_rule: bool = False
    """Whether `output` comes from a rule of ours, as a keyword's or a converted number's does."""

    @property
    def is_term(self) -> bool:
        """Whether `output` comes from the user's glossary."""

def located(tokens: Iterable[str], text: str, offset: int = 0) -> list[Word]: ...
def joined(gaps: list[str], texts: list[str]) -> tuple[str, list[Word]]: ...
def texts_of(words: Iterable[Word]) -> list[str]: ...
def fixed_positions(words: Iterable[Word]) -> list[int]: ...
