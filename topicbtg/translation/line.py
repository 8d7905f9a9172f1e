"""A source line, cut into the words that the decoder translates."""

from collections.abc import Mapping, Sequence
from dataclasses import field

from topicbtg.data.markup.accelerators import Accelerator
from topicbtg.data.markup.inline_tags import tag_insertions
from topicbtg.data.markup.segment import PROTECTED, Segment
from topicbtg.data.markup.words import Word, fixed_positions, texts_of, with_insertions
from topicbtg.data.records import record
from topicbtg.data.text.characters import INNER_SPACE
from topicbtg.data.text.tokenizer import Tokenizer


@record
class Line:
    segment: Segment
    """What is translated: the text without its accelerator, and with the tags of plain text as marks."""
    is_plain: bool
    """Whether the line was given as a string, so that its translation must be one line too."""
    words: list[Word]
    """Each word knows its place in the segment's text. A glossary term or a placeholder is one word."""
    folded: list[str]
    """The same words as the models spell them."""
    stored: Segment | None = None
    """The line's translation in the memory, which takes the place of the decoder's."""
    given: Segment | None = None
    """The segment as the caller gave it, if that differs. Read `written`."""
    accelerator: Accelerator | None = None
    keeps_form: bool = False
    """Whether the translation follows the source's case and closing sign, and the training text's habits."""
    usual_quote: str = ""
    """The commonest opening quote of the line's document, which tells whose habits to follow."""
    in_capitals: frozenset[int] = frozenset()
    """Where the words start whose translations are written in capitals."""
    is_all_capitals: bool = False
    forms: Mapping[str, str] = field(default_factory=dict)
    """How some folded target words are written, in place of their usual case."""
    already_translated: int = 0
    """How many of the first words a typed prefix translates."""

    @property
    def texts(self) -> list[str]:
        """The words as the source spells them."""
        return texts_of(self.words)

    @property
    def fixed(self) -> list[int]:
        """The positions of the words whose translation is settled: terms, keywords, amounts and protected spans."""
        return fixed_positions(self.words)

    @property
    def written(self) -> Segment:
        """The segment as the caller gave it."""
        return self.given or self.segment

    @property
    def has_tags_in_text(self) -> bool:
        """Whether the marks were found in plain text, and so go back into the translation's text."""
        return bool(self.segment.marks) and not self.written.marks

    def words_as_written(self) -> list[Word]:
        """The words, with their places in the `written` text."""
        insertions = tag_insertions(self.segment) if self.has_tags_in_text else []
        if accelerator := self.accelerator:
            insertions = sorted([*insertions, (accelerator.start, accelerator.end - accelerator.start)])
        return with_insertions(self.words, insertions) if insertions else self.words

    @property
    def has_tags(self) -> bool:
        return any(mark.kind != PROTECTED for mark in self.segment.marks)


def folded_words(words: Sequence[Word], tokenizer: Tokenizer) -> list[str]:
    texts = texts_of(words)
    if "\n" in "".join(texts):
        texts = [text.replace("\n", INNER_SPACE) for text in texts]
    return tokenizer.fold(texts)
