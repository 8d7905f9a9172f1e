"""Before the search: finds each line's words, terms and stored translation, and encodes them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, groupby

import numpy as np

from topicbtg.data.markup.segment import Segment
from topicbtg.data.markup.words import Word, segment_words
from topicbtg.data.terms.glossary import Glossary
from topicbtg.data.terms.translation_memory import TranslationMemory
from topicbtg.data.text.vocabulary import UNKNOWN
from topicbtg.decoder.document import LONGEST_TERM
from topicbtg.translation.line import Line, folded_words
from topicbtg.translation.text_codec import SourceDocument, TextCodec


class Tracer:
    def __init__(self, codec: TextCodec, glossary: Glossary | None, memory: TranslationMemory | None) -> None:
        self._codec, self._glossary, self._memory = codec, glossary, memory

    def encode_windows(
        self, lines: Sequence[str | Segment], reach: int | None
    ) -> Iterator[tuple[SourceDocument, list[Line]]]:
        read = [self._read(line) for line in lines]
        surface = [[word.text for word in line.words] for line in read]
        folded = [folded_words(line.words, self._codec.source_tokenizer) for line in read]
        ids = self._codec.source_vocabulary.encode(chain.from_iterable(folded))
        for position, word in enumerate(chain.from_iterable(line.words for line in read)):
            if word.output is not None and not word.protected:
                ids[position] = self._rarest_token(word.text)
        first = 0
        for document in self._codec.encode_tokens(surface, folded, ids, reach):
            own = read[first : first + len(document.encoded)]
            first += len(own)
            yield self._with_terms(document, own), own

    def _read(self, line: str | Segment) -> Line:
        segment, tokenizer = Segment(line) if isinstance(line, str) else line, self._codec.source_tokenizer
        words = segment_words(segment, tokenizer)
        stored = self._memory.find(segment) if self._memory and words else None
        if self._glossary:
            words = self._glossary.impose(words, segment.text)
        rewritten: list[Word] = []
        for is_free, group in groupby(words, lambda word: word.output is None):
            run = list(group)
            rewritten += self._rewrite(run) if is_free else run
        return Line(segment, isinstance(line, str), rewritten, stored)

    def _rewrite(self, words: list[Word]) -> Iterator[Word]:
        for token, origin in self._codec.trace_rewriting([word.text for word in words]):
            yield Word(token, words[origin[0]].start, words[origin[-1]].end)

    def _rarest_token(self, term: str) -> int:
        """It stands for the term towards the topics and the reordering model."""
        tokenizer = self._codec.source_tokenizer
        return int(
            self._codec.source_vocabulary.encode(tokenizer.fold(tokenizer.tokenize(term))).max(
                initial=UNKNOWN
            )
        )

    def _with_terms(self, document: SourceDocument, lines: list[Line]) -> SourceDocument:
        tokenizer, tokens = self._codec.target_tokenizer, document.encoded.tokens
        new_ids = {
            word: number for number, word in enumerate(document.new_words, len(self._codec.target_vocabulary))
        }
        term_words: list[int] = []
        for position, word in enumerate(chain.from_iterable(line.words for line in lines)):
            if word.output is not None:
                parts = [] if word.protected else tokenizer.fold(tokenizer.tokenize(word.output))
                parts = parts[:LONGEST_TERM] or folded_words([word], tokenizer)
                tokens["copy"][position], tokens["term_length"][position] = len(term_words), len(parts)
                tokens["is_wall"][position] = word.output.isspace() and "\n" in word.output
                term_words += (self._codec.target_id(part, new_ids) for part in parts)
        encoded = replace(document.encoded, term_words=np.array(term_words, np.uint32))
        return replace(document, encoded=encoded, new_words=list(new_ids))
