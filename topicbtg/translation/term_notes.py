"""Notes the glossary's terms in each line, so that a review can say which the translation has missed."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from topicbtg.data.markup.words import segment_words
from topicbtg.data.text.characters import is_unspaced
from topicbtg.data.text.tokenizer import Tokenizer
from topicbtg.translation.line import Line
from topicbtg.translation.source_document import SourceDocument

if TYPE_CHECKING:
    from topicbtg.data.terms.glossary import Glossary

_SHORTEST_STEM = 4
_LONGEST_ENDING = 2


def with_terms(document: SourceDocument, glossary: "Glossary", tokenizer: Tokenizer) -> SourceDocument:
    notes = [
        replace(document.notes_of(number), terms=tuple(dict(_terms_in(line, glossary, tokenizer)).items()))
        for number, line in enumerate(document.lines)
    ]
    return replace(document, notes=notes)


def _terms_in(line: Line, glossary: "Glossary", tokenizer: Tokenizer) -> Iterator[tuple[str, str]]:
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
