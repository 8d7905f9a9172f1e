"""What preparing a document found out about one of its lines, for the line's review."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from topicbtg.data.markup.review import DECODER, Origin
from topicbtg.data.markup.words import segment_words
from topicbtg.data.text.characters import is_unspaced
from topicbtg.data.text.tokenizer import Tokenizer
from topicbtg.translation.line import Line

if TYPE_CHECKING:
    from topicbtg.data.terms.glossary import Glossary

_SHORTEST_STEM = 4
_LONGEST_ENDING = 2


@dataclass(frozen=True)
class LineNotes:
    origin: Origin = DECODER
    match: float | None = None
    """Where the closest stored translation came from, and how close its source is."""
    terms: tuple[tuple[str, str], ...] = ()
    """The glossary's terms in the line, each with its translation."""


def terms_in(line: Line, glossary: "Glossary", tokenizer: Tokenizer) -> Iterator[tuple[str, str]]:
    """Finds terms as they stand and with a short ending, such as a plural's. Only the first kind is imposed."""
    text, words = line.segment.text, segment_words(line.segment, tokenizer)
    for cut in range(_LONGEST_ENDING + 1):
        stems = [
            replace(word, text=word.text[:-cut])
            if cut
            and word.output is None
            and len(word.text) >= _SHORTEST_STEM + cut
            and not is_unspaced(word.text[0])
            else word
            for word in words
        ]
        for word in glossary.impose(stems, text):
            if word.output is not None and not word.protected:
                yield word.text, word.output
