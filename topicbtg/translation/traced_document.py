"""After the search: writes a line's translation with its terms, tags and details."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from topicbtg.data.markup.segment import Segment
from topicbtg.data.markup.tag_placement import place_marks
from topicbtg.data.markup.words import Word, segment_words
from topicbtg.models.phrases.inner_links import PhraseLinker
from topicbtg.translation.derivation import Ranking
from topicbtg.translation.describe import Leaf, Trace, describe
from topicbtg.translation.details import Details
from topicbtg.translation.line import Line, folded_words
from topicbtg.translation.text_codec import SourceDocument, TextCodec, is_ordinary_word

_SPACED_BY_LANGUAGE = frozenset(":;!?%")


@dataclass(frozen=True)
class Output:
    text: str
    segment: Segment | None
    details: Details | None


@dataclass(frozen=True)
class TracedDocument:
    _codec: TextCodec
    _linker: PhraseLinker
    source: SourceDocument
    _lines: list[Line]
    _with_details: bool

    def is_stored(self, number: int) -> bool:
        return self._lines[number].stored is not None

    def recall(self, number: int) -> Output:
        """A line's translation from the memory."""
        line, tokenizer = self._lines[number], self._codec.target_tokenizer
        assert line.stored is not None
        # A stored line break would put the output out of step with the input.
        stored = Segment(" ".join(line.stored.text.splitlines())) if line.is_plain else line.stored
        words = segment_words(stored, tokenizer)
        links: list[list[int]] = [[] for _ in words]
        if line.has_tags or self._with_details:
            links = self._linker.link(self.source.folded[number], folded_words(words, tokenizer))
        return self._output(number, Trace(stored.text, words, links))

    def write(self, number: int, ids: list[int], rows: NDArray[np.uint32], ranking: Ranking | None) -> Output:
        """A line's translation from the words and phrase pairs of a derivation."""
        line, codec, folded = self._lines[number], self._codec, self.source.folded[number]
        if not line.words:
            return self._output(number, Trace("" if line.is_plain else line.segment.text))
        spelled, done = codec.words(self.source, ids), 0
        words: list[str] = []
        links: list[list[int]] = []
        imposed: dict[int, str] = {}
        unknown, leaves = [], []
        write = partial(codec.phrase_text, self.source, number)
        for begin, end, length, opened, group in rows.tolist():
            phrase, done = spelled[done : done + length], done + length
            output = line.words[begin].output
            phrase = codec.without_dropped(phrase) if output is None else phrase[:1]
            if self._with_details:
                others = ranking.candidates(group, write, write(ids[done - length : done])) if ranking else []
                place = range(len(words), len(words) + len(phrase))
                leaves.append(Leaf(range(begin, end), place, opened, tuple(others)))
            if output is not None:
                imposed[len(words)] = output
                words.append(phrase[0])
                links.append([begin])
                continue
            if (
                end - begin == 1
                and codec.is_untranslatable(folded[begin])
                and is_ordinary_word(folded[begin])
            ):
                unknown.append(begin)
            words += phrase
            if line.segment.marks or self._with_details:
                links += ([begin + i for i in each] for each in self._linker.link(folded[begin:end], phrase))
            else:
                links += ([] for _ in phrase)
        text, target = _join(codec.spaced_words(self.source, number, words, imposed), line, links)
        return self._output(number, Trace(text, target, links, unknown, leaves))

    def _output(self, number: int, trace: Trace) -> Output:
        line = self._lines[number]
        segment = None if line.is_plain else Segment(trace.text)
        if line.segment.marks and line.words:
            segment = place_marks(line.segment, line.words, trace.text, trace.words, trace.links)
        elif line.segment.marks:
            segment = line.segment
        details = (
            describe(trace, line, self._codec, self.source.encoded, number) if self._with_details else None
        )
        return Output(segment.text if segment else trace.text, segment, details)


def _join(spaced: list[tuple[bool, str]], line: Line, links: list[list[int]]) -> tuple[str, list[Word]]:
    """The text, and the words in it. Beside markup the source knows the spacing better than the detokeniser."""
    edges = {edge for mark in line.segment.marks for edge in (mark.offset, mark.end)}
    pieces: list[str] = []
    words: list[Word] = []
    end, last_copy = 0, None
    for (has_space, text), origins in zip(spaced, links, strict=True):
        origin = line.words[origins[0]] if origins else None
        copy = origin if origin and origin.text.lower() == text.lower() else None
        if has_space and (text[0].isspace() or words[-1].text[-1].isspace()):
            has_space = False
        if copy and last_copy and last_copy.end == copy.start and copy.start in edges:
            is_prose = text in _SPACED_BY_LANGUAGE and not line.segment.text[copy.end : copy.end + 1].strip()
            has_space &= is_prose
        pieces.append(" " * has_space + text)
        end += len(pieces[-1])
        words.append(Word(text, end - len(text), end, protected=origin.protected if origin else ()))
        last_copy = copy
    return "".join(pieces), words
