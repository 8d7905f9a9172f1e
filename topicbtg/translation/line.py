"""A source line, cut into the words that the decoder translates."""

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
    """Whether the line was given as a string, so that its translation must be one line too."""
    words: list[Word]
    """Each word knows its place in the segment's text. A glossary term or a placeholder is one word."""
    folded: list[str]
    """The same words as the models spell them."""
    stored: Segment | None = None
    """The line's translation in the memory, which takes the place of the decoder's."""

    @property
    def has_tags(self) -> bool:
        return any(mark.kind != PROTECTED for mark in self.segment.marks)


def folded_words(words: Sequence[Word], tokenizer: Tokenizer) -> list[str]:
    return tokenizer.fold([word.text.replace("\n", INNER_SPACE) for word in words])
