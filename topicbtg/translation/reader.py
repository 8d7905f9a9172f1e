"""The pipeline's first step: from a document's text to its words, topics and ids."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, pairwise
from typing import TYPE_CHECKING, Protocol

import numpy as np
from numpy.typing import NDArray

from topicbtg.data.markup.accelerators import MARKERS, Accelerator, find_accelerator, without_accelerator
from topicbtg.data.markup.inline_tags import with_inline_tags
from topicbtg.data.markup.plain_placeholders import is_wall
from topicbtg.data.markup.segment import Segment
from topicbtg.data.markup.words import Word, fixed_positions, segment_words
from topicbtg.data.text.habits import usual_quote
from topicbtg.data.text.vocabulary import UNKNOWN
from topicbtg.data.text.windows import windows
from topicbtg.data.text.word_ids import offsets_of
from topicbtg.decoder.document import LONGEST_SENTENCE, TOKEN, Document
from topicbtg.models.lm import _lm
from topicbtg.models.lm.language_model import binary_path, spell
from topicbtg.models.topics.model import DocumentTopics, TopicModel
from topicbtg.translation.lexicon import Lexicon
from topicbtg.translation.line import Line, folded_words
from topicbtg.translation.loaded_system import LoadedSystem
from topicbtg.translation.rewriting import Rewriter
from topicbtg.translation.source_document import SourceDocument, TargetIds
from topicbtg.translation.span_options import OptionSource
from topicbtg.translation.unseen_forms import UnseenForms

if TYPE_CHECKING:
    from topicbtg.data.terms.glossary import Glossary

_WALLS = (",", ".", ";", ":", "?", "!", "。", "，", "；", "：", "？", "！")
"""No inversion crosses one of these."""


class Memory(Protocol):
    def find(self, segment: Segment) -> Segment | None:
        """The stored translation of a whole segment, if there is one."""


class Reader:
    """Cuts lines into words, applies the glossary and the system's rewriting, and encodes them for the decoder."""

    def __init__(self, loaded: LoadedSystem, lexicon: Lexicon) -> None:
        folder, system = loaded.folder, loaded.system
        self._lexicon, self._tokenizer = lexicon, lexicon.source_tokenizer
        self.topic_model = folder.part(system.topics).load(TopicModel)
        self._lm = _lm.BinaryModel(binary_path(folder.part("lm")))
        self._is_wall = np.zeros(len(lexicon.source_vocabulary), bool)
        self._is_wall[lexicon.source_vocabulary.encode(_WALLS)] = True
        self._is_wall[UNKNOWN] = False
        unseen = UnseenForms(lexicon)
        rewrites = system.rewrites_source and not self._tokenizer.pretokenized
        self._rewriter = Rewriter(lexicon, unseen) if rewrites else None
        self.option_sources: list[OptionSource] = [unseen] if rewrites else []
        """Those that belong to the system, for the pipeline's second step."""
        self._keeps_form = system.keeps_meaning and not self._tokenizer.pretokenized
        self._learnt_markers = lexicon.habits.answer("accelerator markers") or ""

    def read(
        self,
        texts: Sequence[str | Segment],
        window: int | None = None,
        glossary: "Glossary | None" = None,
        memory: Memory | None = None,
    ) -> Iterator[SourceDocument]:
        """Yields one document or, with a window, short ones that take their topics from the lines around them."""
        written = (text if isinstance(text, str) else text.text for text in texts)
        quote = usual_quote(written) if self._keeps_form else ""
        lines = [self.line(text, glossary, memory, quote) for text in texts]
        ids = self._word_ids(lines)
        if window is None:
            yield self._document(lines, ids, self.topic_model.infer(ids))
            return
        starts = offsets_of([len(line.words) for line in lines])
        for run, around in windows(len(lines), window):
            topics = self.topic_model.infer_part(ids, starts, run, around)
            yield self._document(
                lines[run.start : run.stop], ids[starts[run.start] : starts[run.stop]], topics
            )

    def line(
        self,
        text: str | Segment,
        glossary: "Glossary | None" = None,
        memory: Memory | None = None,
        quote: str = "",
    ) -> Line:
        """One line as the decoder will see it. `quote` is its document's usual one."""
        segment = given = Segment(text) if isinstance(text, str) else text
        stored, accelerator = memory.find(given) if memory and given.text.strip() else None, None
        if self._keeps_form and stored is None:
            segment = given if given.marks else with_inline_tags(given)
            if accelerator := self._accelerator(segment):
                segment = without_accelerator(segment, accelerator)
        words = segment_words(segment, self._tokenizer)
        if not words:
            segment, stored = given, None
        if glossary:
            words = glossary.impose(words, segment.text)
        line = Line(
            segment,
            isinstance(text, str),
            words,
            folded_words(words, self._tokenizer),
            stored,
            None if segment is given else given,
            accelerator,
            self._keeps_form,
            quote,
        )
        return self._rewriter.rewrite(line) if self._rewriter else line

    def _accelerator(self, segment: Segment) -> Accelerator | None:
        """Outside a program's messages, only the markers that the training text used count."""
        markers = MARKERS if segment.is_message else self._learnt_markers
        if not any(map(segment.text.__contains__, markers)):
            return None
        words = self._lexicon.source_vocabulary.ids
        found = find_accelerator(segment, lambda word: self._tokenizer.fold([word])[0] in words)
        return found if found and found.marker in markers else None

    def _word_ids(self, lines: list[Line]) -> NDArray[np.uint32]:
        """Each word's id. A glossary term or an amount has none, so the models are given its rarest token's."""
        tokenizer, vocabulary = self._tokenizer, self._lexicon.source_vocabulary
        ids = vocabulary.encode(chain.from_iterable(line.folded for line in lines))
        for position, word in _fixed_words(lines):
            if word.is_term or word.output != word.text:
                parts = vocabulary.encode(tokenizer.fold(tokenizer.tokenize(word.text)))
                ids[position] = parts.max(initial=UNKNOWN)
        return ids

    def _document(self, lines: list[Line], ids: NDArray[np.uint32], topics: DocumentTopics) -> SourceDocument:
        tokens = np.zeros(len(ids), TOKEN)
        tokens["word"], tokens["topic"], tokens["is_wall"] = ids, topics.word_topics, self._is_wall[ids]
        folded = list(chain.from_iterable(line.folded for line in lines))
        copied = np.flatnonzero(~self._lexicon.is_translatable[ids])
        copies = [folded[position] for position in copied.tolist()]
        target_ids = TargetIds(self._lexicon.target_vocabulary)
        tokens["copy"][copied] = list(map(target_ids, copies))
        tokens["copy_in_lm"][copied] = [self._lm.index(spell(word)) for word in copies]
        for position, word in _fixed_words(lines):
            output = str(word.output)
            tokens["is_fixed"][position] = True
            tokens["is_wall"][position] = is_wall(word) or (output.isspace() and "\n" in output)
        encoded = Document(tokens, *self._sentences(lines), topics.distribution)
        return SourceDocument(lines, encoded, target_ids.new_words)

    def _sentence_spans(self, line: Line) -> Iterable[tuple[int, int]]:
        """The line's sentences. A wall is one by itself, so that no word can cross it."""
        spans = self._tokenizer.split_sentences(line.texts)
        if not line.has_tags_in_text:
            return spans
        cuts = {edge for at, word in enumerate(line.words) if is_wall(word) for edge in (at, at + 1)}
        return pairwise(sorted(cuts.union(*spans)))

    def _sentences(self, lines: list[Line]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """Where each sentence starts among the tokens, and each line among the sentences."""
        sentence_offsets, line_offsets = [0], [0]
        for line in lines:
            first = sentence_offsets[-1]
            for start, end in self._sentence_spans(line):
                sentence_offsets += range(first + start + LONGEST_SENTENCE, first + end, LONGEST_SENTENCE)
                sentence_offsets.append(first + end)
            line_offsets.append(len(sentence_offsets) - 1)
        return np.array(sentence_offsets, np.int64), np.array(line_offsets, np.int64)


def _fixed_words(lines: list[Line]) -> list[tuple[int, Word]]:
    """Each word that has an `output`, with its position in the document."""
    words = list(chain.from_iterable(line.words for line in lines))
    return [(position, words[position]) for position in fixed_positions(words)]
