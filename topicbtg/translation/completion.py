"""Continues a translation that a person has begun to type.

If one of the model's own best translations starts with the typed prefix, that is the answer. Otherwise the prefix is
aligned with the source, and the decoder translates the words that it leaves, with the prefix as their context.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from topicbtg.data.markup.inline_tags import with_inline_tags
from topicbtg.data.markup.segment import PROTECTED, Mark, Segment
from topicbtg.data.text.characters import is_unspaced
from topicbtg.decoder.document import LONGEST_SENTENCE
from topicbtg.decoder.search import Candidates
from topicbtg.translation.pipeline import Pipeline
from topicbtg.translation.remainder import covered_words, remainder
from topicbtg.translation.request import Request
from topicbtg.translation.result import Translation, reviewed
from topicbtg.translation.source_document import Batch, SourceDocument

_TRIED = 10
"""How many of a search's candidates are tried against the prefix."""
_COMMON_WORDS = 1000
"""A prefix that ends in one of this many words is more likely to be at its end than inside another."""


def complete(pipeline: Pipeline, text: str, prefix: str, topics: NDArray[np.float32] | None) -> Translation:
    request = Request(features=True, review=True, topics=topics)
    (document,) = pipeline.prepare([text], request)
    if document.lines[0].stored or not prefix.strip() or not document.lines[0].words:
        ((best,),) = pipeline.translate(Batch(document, range(1)), request)
        if best.text.startswith(prefix):
            return best
        if not prefix.strip() or not document.lines[0].words:
            return replace(best, text=prefix + best.text)
    elif own := _Search(pipeline, document).starting_with(prefix):
        return own
    if document.lines[0].stored or document.lines[0].has_tags_in_text:
        (document,) = pipeline.prepare([_with_tags_as_words(text)], replace(request, exact=False))
    if not pipeline.pruning.span_limit:
        # Full BTG lets an inversion cross a wall, and the prefix must stay in front.
        pipeline = replace(pipeline, pruning=replace(pipeline.pruning, span_limit=LONGEST_SENTENCE))
    return _continued(pipeline, document, prefix)


def _continued(pipeline: Pipeline, document: SourceDocument, prefix: str) -> Translation:
    tokenizer = pipeline.text.lexicon.target_tokenizer
    typed = tokenizer.fold(tokenizer.tokenize(prefix))
    ending = ""
    if typed and prefix[-1].isalpha() and not is_unspaced(prefix[-1]):
        # The last word may be unfinished. It is, if the best continuation of the others finishes it.
        begun = typed[-1]
        search = _Search(pipeline, document, typed[:-1])
        word = _finished_word(pipeline, search, begun)
        if search.words(0)[len(typed) - 1 :][:1] == [word]:
            return search.after(prefix, word[len(begun) :], len(typed))
        typed[-1], ending = word, word[len(begun) :]
    return _Search(pipeline, document, typed).after(prefix, ending, len(typed))


def _finished_word(pipeline: Pipeline, search: "_Search", begun: str) -> str:
    """The likeliest word that starts with these letters."""
    lexicon, place = pipeline.text.lexicon, len(search.typed)
    vocabulary = lexicon.target_vocabulary
    if (best := search.words(0)[place:]) and best[0].startswith(begun):
        return best[0]
    if 0 < vocabulary.ids.get(begun, 0) < _COMMON_WORDS and len(begun) > 1:
        return begun
    expected = [word for word in search.expected_words() if word.startswith(begun)]
    if begun in expected or (not expected and begun in vocabulary.ids):
        return begun
    return next(iter(expected), None) or next(
        (word for word in vocabulary.words if word.startswith(begun)), begun
    )


class _Search:
    """The candidates for a one-line document, or for what the `typed` words leave of it."""

    def __init__(self, pipeline: Pipeline, document: SourceDocument, typed: list[str] | None = None) -> None:
        self._pipeline, self.typed = pipeline, typed or []
        self._head, self._hidden = 0, 0
        if typed:
            covered = covered_words(pipeline.text, document, typed)
            document, self._head, self._hidden = remainder(pipeline, document, typed, covered)
        self._document = document
        self._found: Candidates = pipeline.search(Batch(document, range(1)), Request(_TRIED, review=True))

    def words(self, index: int) -> list[str]:
        """A candidate's folded words, the typed ones included."""
        words = self._pipeline.text.lexicon.target_words(self._document, self._found.words_of(index))
        return self.typed[: self._hidden] + words

    def expected_words(self) -> Iterator[str]:
        """The words that may come after the typed ones, the likeliest first."""
        lexicon, document, place = self._pipeline.text.lexicon, self._document, len(self.typed)
        candidates = [self.words(index)[place:] for index in range(len(self._found.scores))]
        yield from (words[0] for words in candidates if words)
        yield from (word for words in candidates for word in words)
        yield from lexicon.target_words(document, document.encoded.extra.words.tolist())
        for word in document.encoded.tokens["word"][self._head :].tolist():
            for ids, _ in lexicon.table.translations(word):
                yield from lexicon.target_words(document, ids)
        yield from document.lines[0].folded[self._head :]

    def starting_with(self, prefix: str) -> Translation | None:
        squeezed = "".join(filter(str.isalpha, prefix.lower()))[:20]
        for index in range(len(self._found.scores)):
            # Writing a candidate out costs more than ruling it out by its letters.
            if "".join(filter(str.isalpha, "".join(self.words(index))))[:1] != squeezed[:1] and squeezed:
                continue
            trace = self._pipeline.text.writer.trace(self._document, 0, self._found, index)
            if trace.text.startswith(prefix):
                return self._translation(index, trace.text)
        return None

    def after(self, prefix: str, ending: str, typed_count: int) -> Translation:
        """The prefix as it was typed, the `ending` of its last word, and the rest of the best candidate."""
        trace = self._pipeline.text.writer.trace(self._document, 0, self._found, 0)
        typed = trace.words[: typed_count - self._hidden]
        rest = trace.text[typed[-1].end if typed else 0 :]
        if ending and typed and typed[-1].text.lower().endswith(ending):
            ending = typed[-1].text[-len(ending) :]  # in its own case, as in "iPh" and "one"
        return self._translation(0, prefix + ending + (rest.lstrip() if prefix[-1].isspace() else rest))

    def _translation(self, index: int, text: str) -> Translation:
        pipeline, found = self._pipeline, self._found
        trace = pipeline.text.writer.trace(self._document, 0, found, index)
        review = pipeline.reviewer.of_candidate(self._document, 0, trace, pipeline.by_line(found)[0], index)
        features = dict(zip(pipeline.weights, found.features[index].tolist(), strict=True))
        return reviewed(Translation(text, float(found.scores[index]), features), review)


def _with_tags_as_words(text: str) -> str | Segment:
    """Makes each tag a word to copy, so that the tags which the prefix has are not written again."""
    tagged = with_inline_tags(Segment(text))
    if not tagged.marks:
        return text
    return Segment.of(
        piece if isinstance(piece, str) else Mark(PROTECTED, text=piece.text or piece.payload)
        for piece in tagged.pieces()
    )
