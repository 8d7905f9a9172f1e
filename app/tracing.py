"""Translation that knows which source word each output word came from.

Inline markup, glossary terms, the translation memory and word links need that. Plain text does not, and never
imports this module.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, groupby, product

import numpy as np
from numpy.typing import NDArray

from topicbtg.data.characters import INNER_SPACE
from topicbtg.data.glossary import Glossary
from topicbtg.data.markup import PROTECTED, Segment
from topicbtg.data.stop_words import stop_list
from topicbtg.data.tag_placement import place_marks
from topicbtg.data.tokenizer import Tokenizer
from topicbtg.data.translation_memory import TranslationMemory
from topicbtg.data.vocabulary import UNKNOWN
from topicbtg.data.words import Word, located_tokens, overlapping, segment_words
from topicbtg.decoder.document import LONGEST_TERM
from topicbtg.derivation import Ranking, build_trees
from topicbtg.details import Candidate, Details, Phrase
from topicbtg.models.phrase_links import PhraseLinker
from topicbtg.models.phrase_table import PhraseTable
from topicbtg.text_codec import SourceDocument, TextCodec, is_ordinary_word

_SPACED_BY_LANGUAGE = frozenset(":;!?%")


@dataclass(frozen=True)
class Output:
    text: str
    segment: Segment | None
    details: Details | None


@dataclass(frozen=True)
class _Line:
    segment: Segment
    is_plain: bool
    words: list[Word]
    stored: Segment | None

    @property
    def has_tags(self) -> bool:
        return any(mark.kind != PROTECTED for mark in self.segment.marks)


@dataclass(frozen=True)
class _Leaf:
    source: range
    target: range
    """Among the words of the line and of its translation."""
    opened: int
    alternatives: tuple[Candidate, ...]


class Tracer:
    def __init__(
        self,
        codec: TextCodec,
        table: PhraseTable,
        glossary: Glossary | None,
        memory: TranslationMemory | None,
    ) -> None:
        self.codec = codec
        self._glossary, self._memory = glossary, memory
        function_words = stop_list(codec.target_tokenizer.language) or ()
        self.linker = PhraseLinker(table, codec.source_vocabulary, codec.target_vocabulary, function_words)

    def encode_windows(
        self, lines: Sequence[str | Segment], reach: int | None, with_details: bool
    ) -> Iterator["TracedDocument"]:
        read = [self._read(line) for line in lines]
        surface = [[word.text for word in line.words] for line in read]
        folded = [_folded(line.words, self.codec.source_tokenizer) for line in read]
        ids = self.codec.source_vocabulary.encode(chain.from_iterable(folded))
        for position, word in enumerate(chain.from_iterable(line.words for line in read)):
            if word.output is not None and not word.protected:
                ids[position] = self._rarest_token(word.text)
        first = 0
        for document in self.codec.encode_tokens(surface, folded, ids, reach):
            own = read[first : first + len(document.encoded)]
            first += len(own)
            yield TracedDocument(self, self._with_terms(document, own), own, with_details)

    def _read(self, line: str | Segment) -> _Line:
        segment, tokenizer = Segment(line) if isinstance(line, str) else line, self.codec.source_tokenizer
        words = segment_words(segment, tokenizer)
        stored = self._memory.find(segment) if self._memory and words else None
        if self._glossary:
            words = self._glossary.impose(words, segment.text)
        rewritten: list[Word] = []
        for is_free, group in groupby(words, lambda word: word.output is None):
            run = list(group)
            rewritten += self._rewrite(run) if is_free else run
        return _Line(segment, isinstance(line, str), rewritten, stored)

    def _rewrite(self, words: list[Word]) -> Iterator[Word]:
        for token, origin in self.codec.trace_rewriting([word.text for word in words]):
            yield Word(token, words[origin[0]].start, words[origin[-1]].end)

    def _rarest_token(self, term: str) -> int:
        """It stands for the term towards the topics and the reordering model."""
        tokenizer = self.codec.source_tokenizer
        return int(
            self.codec.source_vocabulary.encode(tokenizer.fold(tokenizer.tokenize(term))).max(initial=UNKNOWN)
        )

    def _with_terms(self, document: SourceDocument, lines: list[_Line]) -> SourceDocument:
        tokenizer, tokens = self.codec.target_tokenizer, document.encoded.tokens
        new_ids = {
            word: number for number, word in enumerate(document.new_words, len(self.codec.target_vocabulary))
        }
        term_words: list[int] = []
        for position, word in enumerate(chain.from_iterable(line.words for line in lines)):
            if word.output is not None:
                parts = [] if word.protected else tokenizer.fold(tokenizer.tokenize(word.output))
                parts = parts[:LONGEST_TERM] or _folded([word], tokenizer)
                tokens["copy"][position], tokens["term_length"][position] = len(term_words), len(parts)
                tokens["is_wall"][position] = word.output.isspace() and "\n" in word.output
                term_words += (self.codec.target_id(part, new_ids) for part in parts)
        encoded = replace(document.encoded, term_words=np.array(term_words, np.uint32))
        return replace(document, encoded=encoded, new_words=list(new_ids))


@dataclass(frozen=True)
class TracedDocument:
    _tracer: Tracer
    source: SourceDocument
    _lines: list[_Line]
    _with_details: bool

    def is_stored(self, number: int) -> bool:
        return self._lines[number].stored is not None

    def recall(self, number: int) -> Output:
        """A line's translation from the memory."""
        line, tokenizer = self._lines[number], self._tracer.codec.target_tokenizer
        assert line.stored is not None
        # A stored line break would put the output out of step with the input.
        stored = Segment(" ".join(line.stored.text.splitlines())) if line.is_plain else line.stored
        words = segment_words(stored, tokenizer)
        links: list[list[int]] = [[] for _ in words]
        if line.has_tags or self._with_details:
            links = self._tracer.linker.link(self.source.folded[number], _folded(words, tokenizer))
        return self._output(number, stored.text, words, links, [], [])

    def write(self, number: int, ids: list[int], rows: NDArray[np.uint32], ranking: Ranking | None) -> Output:
        """A line's translation from the words and phrase pairs of a derivation."""
        line, codec, folded = self._lines[number], self._tracer.codec, self.source.folded[number]
        if not line.words:
            return self._output(number, "" if line.is_plain else line.segment.text, [], [], [], [])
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
                leaves.append(_Leaf(range(begin, end), place, opened, tuple(others)))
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
                links += (
                    [begin + i for i in each] for each in self._tracer.linker.link(folded[begin:end], phrase)
                )
            else:
                links += ([] for _ in phrase)
        text, target = _join(codec.spaced_words(self.source, number, words, imposed), line, links)
        return self._output(number, text, target, links, unknown, leaves)

    def _output(
        self,
        number: int,
        text: str,
        target: list[Word],
        links: list[list[int]],
        unknown: list[int],
        leaves: list[_Leaf],
    ) -> Output:
        line = self._lines[number]
        segment = None if line.is_plain else Segment(text)
        if line.segment.marks:
            segment = (
                place_marks(line.segment, line.words, text, target, links) if line.words else line.segment
            )
        details = self._details(number, text, target, links, unknown, leaves) if self._with_details else None
        return Output(segment.text if segment else text, segment, details)

    def _details(
        self,
        number: int,
        text: str,
        target: list[Word],
        links: list[list[int]],
        unknown: list[int],
        leaves: list[_Leaf],
    ) -> Details:
        line, codec = self._lines[number], self._tracer.codec
        sources = located_tokens(line.segment.text, codec.source_tokenizer)
        targets = located_tokens(text, codec.target_tokenizer)
        pairs: set[tuple[int, int]] = set()
        for word, origins in zip(target, links, strict=True):
            for origin in map(line.words.__getitem__, origins):
                spans = (
                    overlapping(sources, origin.start, origin.end),
                    overlapping(targets, word.start, word.end),
                )
                pairs.update(product(*spans))
        phrases, origins_in_line = [], _with_own_spans(line, codec.source_tokenizer)
        for leaf in leaves:
            origin_span, span = _span(origins_in_line, leaf.source), _span(target, leaf.target)
            origins_at, tokens_at = overlapping(sources, *origin_span), overlapping(targets, *span)
            phrases.append(
                Phrase(
                    line.segment.text[slice(*origin_span)],
                    text[slice(*span)],
                    origin_span,
                    span,
                    (origins_at.start, origins_at.stop),
                    (tokens_at.start, tokens_at.stop),
                    leaf.alternatives,
                )
            )
        return Details(
            [token.text for token in sources],
            [token.text for token in targets],
            sorted(pairs),
            [line.words[position].text for position in sorted(unknown)],
            self.source.encoded.topics.tolist(),
            line.stored is not None,
            self._word_topics(number, sources),
            phrases,
            build_trees(phrases, [leaf.source.start for leaf in leaves], [leaf.opened for leaf in leaves]),
        )

    def _word_topics(self, number: int, tokens: list[Word]) -> list[int | None]:
        encoded, words = self.source.encoded, self._lines[number].words
        first = encoded.sentence_offsets[encoded.line_offsets[number]]
        topics: list[int | None] = [None] * len(tokens)
        for word, topic in zip(
            words, encoded.tokens["topic"][first : first + len(words)].tolist(), strict=True
        ):
            if topic < len(encoded.topics):
                for position in overlapping(tokens, word.start, word.end):
                    topics[position] = topic
        return topics


def _with_own_spans(line: _Line, tokenizer: Tokenizer) -> list[Word]:
    """The parts of a rewritten word all have its span. A part that is still its ending gets only that."""
    words = line.words[:]
    for at in range(len(words) - 1, 0, -1):
        before, word = words[at - 1 : at + 1]
        start = word.end - len(word.text)
        if word.start < before.end and word.start < start:
            written, part = tokenizer.fold([line.segment.text[start : word.end], word.text])
            if written == part:
                words[at - 1 : at + 1] = replace(before, end=start), replace(word, start=start)
    return words


def _span(words: list[Word], run: range) -> tuple[int, int]:
    """In characters. A run of no words stands at the end of the word before it."""
    end = words[run.stop - 1].end if run.stop else 0
    return words[run.start].start if run else end, end


def _folded(words: Sequence[Word], tokenizer: Tokenizer) -> list[str]:
    return tokenizer.fold([word.text.replace("\n", INNER_SPACE) for word in words])


def _join(spaced: list[tuple[bool, str]], line: _Line, links: list[list[int]]) -> tuple[str, list[Word]]:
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
