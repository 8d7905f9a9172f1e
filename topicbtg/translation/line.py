"""A source line whose words know their places in it."""

from collections.abc import Sequence
from dataclasses import dataclass

from topicbtg.data.markup.segment import PROTECTED, Segment
from topicbtg.data.markup.words import Word
from topicbtg.data.text.characters import INNER_SPACE
from topicbtg.data.text.tokenizer import Tokenizer


@dataclass(frozen=True)
class Line:
    segment: Segment
    is_plain: bool
    """It was given as a string."""
    words: list[Word]
    stored: Segment | None
    """Its translation in the memory."""

    @property
    def has_tags(self) -> bool:
        return any(mark.kind != PROTECTED for mark in self.segment.marks)


def folded_words(words: Sequence[Word], tokenizer: Tokenizer) -> list[str]:
    return tokenizer.fold([word.text.replace("\n", INNER_SPACE) for word in words])
