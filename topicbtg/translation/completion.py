"""Continues a translation that a person has begun to type.

If one of the model's own best translations starts with the typed prefix, that is the answer. Otherwise the prefix is
aligned with the source, and the decoder translates the words that it leaves, with the prefix as their context.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from topicbtg.data.markup.accelerators import Accelerator
from topicbtg.data.markup.inline_tags import with_inline_tags
from topicbtg.data.markup.segment import CLOSE, OPEN, PROTECTED, Mark, Segment
from topicbtg.data.text.characters import is_unspaced
from topicbtg.decoder.document import LONGEST_SENTENCE
from topicbtg.decoder.search import Candidates
from topicbtg.translation.coverage import covered_words
from topicbtg.translation.line import Line
from topicbtg.translation.pipeline import Pipeline
from topicbtg.translation.remainder import remainder
from topicbtg.translation.request import Request
from topicbtg.translation.result import Translation, reviewed
from topicbtg.translation.source_document import Batch, SourceDocument
from topicbtg.translation.spelling import is_ordinary_word

_TRIED = 10
"""How many of a search's candidates are tried against the prefix."""
_COMMON_WORDS = 1000
"""A prefix that ends in one of this many words is more likely to be at its end than inside another."""
_TELLING_LETTERS, _LONGEST_COPY = 3, 500
"""The fewest letters that show a term to have been begun, and the most characters that are compared."""
_OPEN_COMPOUND = re.compile(r"\w-")


def complete(pipeline: Pipeline, text: str, prefix: str, topics: NDArray[np.float32] | None) -> Translation:
    request = Request(features=True, review=True, topics=topics)
    (document,) = pipeline.prepare([text], request)
    if document.lines[0].stored or not prefix.strip() or not document.lines[0].words:
        ((best,),) = pipeline.translate(Batch(document, range(1)), request)
        if best.text.startswith(prefix):
            return best
        if not prefix.strip() or not document.lines[0].words:
            return replace(best, text=prefix + best.text)
    if not pipeline.pruning.span_limit:
        # Full BTG lets an inversion cross a wall, and the prefix must stay in front.
        pipeline = replace(pipeline, pruning=replace(pipeline.pruning, span_limit=LONGEST_SENTENCE))
    whole = None if document.lines[0].stored else Search(pipeline, document)
    if whole and (own := whole.starting_with(prefix)):
        return own
    if whole is None or document.lines[0].has_tags_in_text:
        (document,) = pipeline.prepare([_with_tags_as_words(text)], replace(request, exact=False))
        whole = Search(pipeline, _with_tags_as_walls(document, text))
    result = _continued(pipeline, whole, document.lines[0], prefix)
    return replace(result, text=_with_tags_closed_up(result.text, len(prefix), text))


def _continued(pipeline: Pipeline, whole: "Search", line: Line, prefix: str) -> Translation:
    tokenizer, missing = pipeline.text.lexicon.target_tokenizer, _rest_of_copy(line, prefix)
    plain = prefix = prefix + missing
    if (accelerator := line.accelerator) and accelerator.marker in prefix:
        plain, accelerator = prefix.replace(accelerator.marker, "", 1), None
    typed, ending = tokenizer.fold(tokenizer.tokenize(plain)), ""
    if typed and not missing and unicodedata.category(plain[-1])[0] in "LM" and not is_unspaced(plain[-1]):
        # The last word may be unfinished. It is, if the best continuation of the others finishes it.
        begun = typed[-1]
        search = whole.after_words(typed[:-1])
        word = _finished_word(pipeline, search, begun)
        if search.words(0)[len(typed) - 1 :][:1] == [word]:
            return search.after(prefix, word[len(begun) :], len(typed), accelerator)
        typed[-1], ending = word, word[len(begun) :]
    return whole.after_words(typed).after(prefix, ending, len(typed), accelerator)


def _rest_of_copy(line: Line, prefix: str) -> str:
    """What is missing of a number, placeholder, tag, address or term that the prefix ends inside."""
    copies = Counter(
        word.output or word.text
        for word, folded in zip(line.words, line.folded, strict=True)
        if word.output or not is_ordinary_word(folded)
    )
    begun: list[tuple[int, bool, int, str]] = []
    for text, count in copies.items():
        fewest = min(_TELLING_LETTERS, len(text)) if text[0].isalpha() else 1
        for size in range(fewest, min(len(text), _LONGEST_COPY) + 1):
            if not prefix.endswith(text[:size]):
                continue
            before = prefix[:-size]
            if not (text[0].isalnum() and before[-1:].isalnum()) and before.count(text) < count:
                begun.append((-size, size < len(text), len(begun), text[size:]))
    return min(begun)[-1] if begun else ""


def _finished_word(pipeline: Pipeline, search: "Search", begun: str) -> str:
    """The likeliest word that starts with these letters."""
    vocabulary = pipeline.text.lexicon.target_vocabulary
    if 0 < vocabulary.ids.get(begun, 0) < _COMMON_WORDS and len(begun) > 1:
        return begun
    expected = [word for word in search.expected_words() if word.startswith(begun)]
    if (begun in expected and len(begun) > 1) or (not expected and begun in vocabulary.ids):
        return begun
    return next(iter(expected), None) or next(
        (word for word in vocabulary.words if word.startswith(begun)), begun
    )


class Search:
    """The candidates for a one-line document, or for what the `typed` words leave of it."""

    def __init__(
        self,
        pipeline: Pipeline,
        document: SourceDocument,
        typed: Sequence[str] = (),
        head: int = 0,
        hidden: int = 0,
    ) -> None:
        """`head` and `hidden` are those of `remainder`."""
        self._pipeline, self._document = pipeline, document
        self.typed, self._head, self._hidden = list(typed), head, hidden
        self._found: Candidates = pipeline.search(Batch(document, range(1)), Request(_TRIED, review=True))

    def places(self) -> NDArray[np.float64]:
        """For each source word, about how many words come before its translation in the best candidate."""
        places, done = np.zeros(len(self._document.lines[0].words)), 0
        for begin, end, length, *_ in self._found.leaves_of(0):
            places[begin:end] = done + (np.arange(end - begin) + 0.5) * length / (end - begin)
            done += length
        return places

    def after_words(self, typed: list[str]) -> "Search":
        """The search for what these words leave of this one's line."""
        if not typed:
            return self
        covered = covered_words(self._pipeline.text, self._document, typed, self.places())
        document, head, hidden = remainder(self._pipeline, self._document, typed, covered)
        return Search(self._pipeline, document, typed, head, hidden)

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
        for index in range(len(self._found.scores)):
            trace = self._pipeline.text.writer.trace(self._document, 0, self._found, index)
            if trace.text.startswith(prefix):
                return self._translation(index, trace.text)
        return None

    def after(
        self, prefix: str, ending: str, typed_count: int, accelerator: Accelerator | None
    ) -> Translation:
        """The prefix as it was typed, the `ending` of its last word, and the rest of the best candidate.

        The rest takes the `accelerator`, which the prefix lacks.
        """
        writer, line = self._pipeline.text.writer, replace(self._document.lines[0], accelerator=None)
        trace = writer.trace(replace(self._document, lines=[line]), 0, self._found, 0)
        typed, later = trace.words[: typed_count - self._hidden], trace.words[typed_count - self._hidden :]
        text = trace.text
        if accelerator and later:
            text, _ = writer.with_accelerator(line, accelerator, text, list(later), [])
        rest = text[typed[-1].end if typed else 0 :]
        if ending and typed and typed[-1].text.lower().endswith(ending):
            ending = typed[-1].text[-len(ending) :]  # in its own case, as in "iPh" and "one"
        is_joined = prefix[-1].isspace() or _OPEN_COMPOUND.fullmatch(prefix[-2:])
        return self._translation(0, prefix + ending + (rest.lstrip() if is_joined else rest))

    def _translation(self, index: int, text: str) -> Translation:
        pipeline, found = self._pipeline, self._found
        trace = pipeline.text.writer.trace(self._document, 0, found, index)
        review = pipeline.reviewer.of_candidate(self._document, 0, trace, pipeline.by_line(found)[0], index)
        features = dict(zip(pipeline.weights, found.features[index].tolist(), strict=True))
        return reviewed(Translation(text, float(found.scores[index]), features), review)


def _with_tags_closed_up(translation: str, typed: int, source: str) -> str:
    """Takes out the spaces that the source's tags got on their inner side, as words. What was typed stays."""
    marks = with_inline_tags(Segment(source)).marks
    opening, closing = (
        "|".join({re.escape(each.payload) for each in marks if each.kind == kind}) for kind in (OPEN, CLOSE)
    )
    if not opening:
        return translation

    def closed_up(found: re.Match[str]) -> str:
        return found[0] if found.start(found.lastindex or 0) < typed else found[0].strip(" ")

    return re.sub(f"(?:{opening})( )|( )(?:{closing})", closed_up, translation)


def _with_tags_as_walls(document: SourceDocument, source: str) -> SourceDocument:
    """Keeps the search from moving words into or out of a pair of tags."""
    tags = {mark.payload for mark in with_inline_tags(Segment(source)).marks if mark.kind != PROTECTED}
    tokens = document.encoded.tokens.copy()
    for at, word in enumerate(document.lines[0].words):
        tokens["is_wall"][at] |= any(mark.text in tags for mark in word.protected)
    return replace(document, encoded=replace(document.encoded, tokens=tokens))


def _with_tags_as_words(text: str) -> str | Segment:
    """Makes each tag a word to copy, so that the tags which the prefix has are not written again."""
    tagged = with_inline_tags(Segment(text))
    if not tagged.marks:
        return text
    return Segment.of(
        piece if isinstance(piece, str) else Mark(PROTECTED, text=piece.text or piece.payload)
        for piece in tagged.pieces()
    )
