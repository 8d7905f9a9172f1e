"""The decoder's edge: from a document's lines to its ids, and from translated ids back to text."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from topicbtg.data.errors import InputError
from topicbtg.data.text.casing import Recaser
from topicbtg.data.text.detokenizer import Detokenizer
from topicbtg.data.text.literals import is_literal
from topicbtg.data.text.myriads import convert_myriads, has_myriads, trace_myriads
from topicbtg.data.text.traditional import SimplifyingTokenizer, is_written_simplified
from topicbtg.data.text.unknown_words import is_written_in_latin, romanized, split_unknown
from topicbtg.data.text.vocabulary import UNKNOWN
from topicbtg.data.text.windows import windows
from topicbtg.data.text.word_ids import offsets_of
from topicbtg.decoder.document import LONGEST_SENTENCE, TOKEN, Document
from topicbtg.model_folder import ModelFolder
from topicbtg.models.lm import _lm
from topicbtg.models.lm.language_model import BINARY_FILE, spell
from topicbtg.models.topics.model import DocumentTopics, TopicModel

UNKNOWN_POLICIES = ("copy", "romanize", "drop")
_WALLS = (",", ".", ";", ":", "?", "!", "。", "，", "；", "：", "？", "！")
_SCRIPT_SAMPLE = 200


@dataclass(frozen=True)
class SourceDocument:
    encoded: Document
    surface: list[list[str]]
    folded: list[list[str]]
    new_words: list[str]
    """Copied words that the target vocabulary lacks. Their ids follow its last."""


def is_ordinary_word(word: str) -> bool:
    """Not a number, sign or literal, which lose nothing by being copied."""
    return word[0].isalpha() and not is_literal(word)


class TextCodec:
    def __init__(
        self,
        folder: ModelFolder,
        topics_part: str,
        pretokenized: bool = False,
        rewrites_source: bool = False,
        unknown: str = "copy",
    ) -> None:
        """With `rewrites_source`, unknown words are cut into known parts and Chinese amounts are converted."""
        if unknown not in UNKNOWN_POLICIES:
            raise InputError(f"--unknown is {unknown!r}; use {', '.join(UNKNOWN_POLICIES)}.")
        self.options = pretokenized, unknown
        self.source_tokenizer, self.target_tokenizer = folder.tokenizers(pretokenized)
        self.source_vocabulary, self.target_vocabulary = folder.vocabularies()
        is_raw_chinese = folder.source_language == "zh" and not self.source_tokenizer.pretokenized
        if is_raw_chinese and is_written_simplified(self.source_vocabulary.words[:_SCRIPT_SAMPLE]):
            self.source_tokenizer = SimplifyingTokenizer()
        self.topic_model = folder.part(topics_part).load(TopicModel)
        self._lm = _lm.BinaryModel(folder.part("lm").path(BINARY_FILE))
        words = folder.part("phrases").array("nodes")[: len(self.source_vocabulary)]
        self._untranslatable = words["option_count"] == 0
        self._is_wall = np.zeros(len(self.source_vocabulary), bool)
        self._is_wall[self.source_vocabulary.encode(_WALLS)] = True
        self._is_wall[UNKNOWN] = False
        self._rewrites_source = rewrites_source and not self.source_tokenizer.pretokenized
        self._converts_myriads = (folder.source_language, folder.target_language) == ("zh", "en")
        self._drops = unknown == "drop"
        self._romanizes = unknown == "romanize" and is_written_in_latin(
            self.target_vocabulary.words[:_SCRIPT_SAMPLE]
        )
        forms, target = folder.words("cased_vocabulary"), self.target_vocabulary
        if len(forms) != len(target):
            raise ValueError("the cased vocabulary has another length")
        self._recaser = Recaser(
            folder.target_language,
            lambda word: forms[target.ids.get(word, UNKNOWN)],
            folder.words("case_pairs"),
        )
        self._detokenizer = Detokenizer(folder.target_language)

    def encode(self, lines: Sequence[str]) -> SourceDocument:
        surface, folded, ids = self._tokenize(lines)
        return self._document(surface, folded, ids, self.topic_model.infer(ids))

    def encode_windows(self, lines: Sequence[str], reach: int | None) -> Iterator[SourceDocument]:
        """The lines as short documents that take their topics from their neighbours; without a reach, as one."""
        return self.encode_tokens(*self._tokenize(lines), reach)

    def encode_tokens(
        self, surface: list[list[str]], folded: list[list[str]], ids: NDArray[np.uint32], reach: int | None
    ) -> Iterator[SourceDocument]:
        if reach is None:
            yield self._document(surface, folded, ids, self.topic_model.infer(ids))
            return
        starts = offsets_of([len(line) for line in folded])
        for run, window in windows(len(surface), reach):
            first, last, part = starts[run.start], starts[run.stop], slice(run.start, run.stop)
            topics = self.topic_model.infer_part(ids, starts, run, window)
            yield self._document(surface[part], folded[part], ids[first:last], topics)

    def target_id(self, word: str, new_ids: dict[str, int]) -> int:
        vocabulary = self.target_vocabulary
        return vocabulary.ids.get(word) or new_ids.setdefault(word, len(vocabulary) + len(new_ids))

    def words(self, document: SourceDocument, ids: list[int]) -> list[str]:
        known = self.target_vocabulary.words
        size = len(known)
        return [known[word] if word < size else document.new_words[word - size] for word in ids]

    def text(self, document: SourceDocument, line: int, words: list[str]) -> str:
        return self._joined(self._cased(document, line, self.without_dropped(words)))

    def phrase_text(self, document: SourceDocument, line: int, ids: list[int]) -> str:
        """As it is written inside a sentence. The digit takes the place of the sentence's capital."""
        return self._joined(self._cased(document, line, ["0", *self.words(document, ids)])[1:])

    def spaced_words(
        self, document: SourceDocument, line: int, words: list[str], imposed: Mapping[int, str]
    ) -> list[tuple[bool, str]]:
        """Whether a space comes before each word, and how it is written: as `imposed` says, if it does."""
        # A digit takes no case, and leaves none to the word after it.
        cased = self._cased(document, line, ["0" if at in imposed else word for at, word in enumerate(words)])
        if self.target_tokenizer.pretokenized:
            return [(at > 0, imposed.get(at, word)) for at, word in enumerate(cased)]
        tokens = [(imposed[at].strip() or "0") if at in imposed else word for at, word in enumerate(cased)]
        pieces = self._detokenizer.spaced(tokens)
        return [
            (piece[0] == " ", imposed.get(at, piece.removeprefix(" "))) for at, piece in enumerate(pieces)
        ]

    def without_dropped(self, words: list[str]) -> list[str]:
        if not self._drops:
            return words
        return [word for word in words if word in self.target_vocabulary.ids or not is_ordinary_word(word)]

    def is_untranslatable(self, word: str) -> bool:
        return not self._rank(word)

    def trace_rewriting(self, tokens: list[str]) -> list[tuple[str, range]]:
        """The surface tokens as the decoder gets them, each with the positions of those that it comes from."""
        traced = [(token, range(at, at + 1)) for at, token in enumerate(tokens)]
        if not self._rewrites_source:
            return traced
        if self._converts_myriads:
            traced = trace_myriads(tokens)
        rewritten = []
        folded = self.source_tokenizer.fold([token for token, _ in traced])
        for (token, origin), word in zip(traced, folded, strict=True):
            parts = split_unknown(word, self._rank) if self.is_untranslatable(word) else []
            rewritten += [(part, origin) for part in (parts if len(parts) > 1 else [token])]
        return rewritten

    def _joined(self, cased: list[str]) -> str:
        return " ".join(cased) if self.target_tokenizer.pretokenized else self._detokenizer.detokenize(cased)

    def _cased(self, document: SourceDocument, line: int, words: list[str]) -> list[str]:
        if self._romanizes and not all(map(str.isascii, words)):
            words = [word if word.isascii() else romanized(word) for word in words]
        if self.target_tokenizer.pretokenized:
            return words
        return self._recaser.restore(words, document.surface[line], document.folded[line])

    def _rank(self, word: str) -> int:
        """By frequency, or 0 if the table cannot translate the word alone."""
        number = self.source_vocabulary.ids.get(word, UNKNOWN)
        return 0 if self._untranslatable[number] else number

    def _tokenize(self, lines: Sequence[str]) -> tuple[list[list[str]], list[list[str]], NDArray[np.uint32]]:
        tokenizer = self.source_tokenizer
        surface = [tokenizer.tokenize(line) for line in lines]
        if self._rewrites_source and self._converts_myriads:
            for number, line in enumerate(lines):
                if has_myriads(line):
                    surface[number] = convert_myriads(surface[number])
        folded = [tokenizer.fold(tokens) for tokens in surface]
        ids = self.source_vocabulary.encode(chain.from_iterable(folded))
        if self._rewrites_source and self._split_unknown(surface, folded, ids):
            ids = self.source_vocabulary.encode(chain.from_iterable(folded))
        return surface, folded, ids

    def _split_unknown(
        self, surface: list[list[str]], folded: list[list[str]], ids: NDArray[np.uint32]
    ) -> bool:
        """Changes the lines in place, and says whether it did."""
        starts = offsets_of([len(line) for line in folded])
        positions = np.flatnonzero(self._untranslatable[ids])[::-1]
        lines = np.searchsorted(starts, positions, side="right") - 1
        changed = False
        for line, at in zip(lines.tolist(), (positions - starts[lines]).tolist(), strict=True):
            if len(parts := split_unknown(folded[line][at], self._rank)) > 1:
                surface[line][at : at + 1] = folded[line][at : at + 1] = parts
                changed = True
        return changed

    def _document(
        self,
        surface: list[list[str]],
        folded: list[list[str]],
        ids: NDArray[np.uint32],
        topics: DocumentTopics,
    ) -> SourceDocument:
        sentence_offsets, line_offsets = [0], [0]
        for line in surface:
            first = sentence_offsets[-1]
            for start, end in self.source_tokenizer.split_sentences(line):
                sentence_offsets += range(first + start + LONGEST_SENTENCE, first + end, LONGEST_SENTENCE)
                sentence_offsets.append(first + end)
            line_offsets.append(len(sentence_offsets) - 1)

        words = list(chain.from_iterable(folded))
        tokens = np.zeros(len(ids), TOKEN)
        tokens["word"], tokens["topic"], tokens["is_wall"] = ids, topics.word_topics, self._is_wall[ids]
        copied = np.flatnonzero(self._untranslatable[ids])
        copies = [words[position] for position in copied.tolist()]
        new_ids: dict[str, int] = {}
        tokens["copy"][copied] = [self.target_id(word, new_ids) for word in copies]
        tokens["copy_in_lm"][copied] = [self._lm.index(spell(word)) for word in copies]
        offsets = np.array(sentence_offsets, np.int64), np.array(line_offsets, np.int64)
        return SourceDocument(Document(tokens, *offsets, topics.distribution), surface, folded, list(new_ids))
