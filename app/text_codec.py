"""The decoder's edge: from a document's lines to its ids, and from translated ids back to text."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from topicbtg.data.casing import Recaser
from topicbtg.data.detokenizer import Detokenizer
from topicbtg.data.vocabulary import UNKNOWN
from topicbtg.decoder.document import LONGEST_SENTENCE, TOKEN, Document
from topicbtg.model_folder import ModelFolder
from topicbtg.models import _lm
from topicbtg.models.language_model import BINARY_FILE, spell
from topicbtg.models.topics import TopicModel

_WALLS = (",", ".", ";", ":", "?", "!", "。", "，", "；", "：", "？", "！")


@dataclass(frozen=True)
class SourceDocument:
    encoded: Document
    surface: list[list[str]]
    folded: list[list[str]]
    new_words: list[str]
    """Copied words that the target vocabulary lacks. Their ids follow its last."""


class TextCodec:
    def __init__(self, folder: ModelFolder, topics_part: str, pretokenized: bool = False) -> None:
        self.source_tokenizer, self.target_tokenizer = folder.tokenizers(pretokenized)
        self.source_vocabulary, self.target_vocabulary = folder.vocabularies()
        self.topic_model = folder.part(topics_part).load(TopicModel)
        self._lm = _lm.BinaryModel(folder.part("lm").path(BINARY_FILE))
        first_options = folder.part("phrases").array("nodes")["options"][: len(self.source_vocabulary) + 1]
        self._untranslatable = first_options[1:] == first_options[:-1]
        self._is_wall = np.zeros(len(self.source_vocabulary), bool)
        self._is_wall[self.source_vocabulary.encode(_WALLS)] = True
        self._is_wall[UNKNOWN] = False
        forms = dict(zip(self.target_vocabulary.words, folder.words("cased_vocabulary"), strict=True))
        self._recaser = Recaser(folder.target_language, forms)
        self._detokenizer = Detokenizer(folder.target_language)

    def encode(self, lines: Sequence[str]) -> SourceDocument:
        tokenizer = self.source_tokenizer
        surface = [tokenizer.tokenize(line) for line in lines]
        folded = [tokenizer.fold(tokens) for tokens in surface]
        sentence_offsets, line_offsets = [0], [0]
        for line in surface:
            first = sentence_offsets[-1]
            for start, end in tokenizer.split_sentences(line):
                sentence_offsets += range(first + start + LONGEST_SENTENCE, first + end, LONGEST_SENTENCE)
                sentence_offsets.append(first + end)
            line_offsets.append(len(sentence_offsets) - 1)

        words = list(chain.from_iterable(folded))
        ids = self.source_vocabulary.encode(words)
        topics = self.topic_model.infer(ids)
        tokens = np.zeros(len(ids), TOKEN)
        tokens["word"], tokens["topic"], tokens["is_wall"] = ids, topics.word_topics, self._is_wall[ids]
        copied = np.flatnonzero(self._untranslatable[ids])
        copies = [words[position] for position in copied.tolist()]
        new_ids: dict[str, int] = {}
        tokens["copy"][copied] = [self.target_id(word, new_ids) for word in copies]
        tokens["copy_in_lm"][copied] = [self._lm.index(spell(word)) for word in copies]
        offsets = np.array(sentence_offsets, np.int64), np.array(line_offsets, np.int64)
        return SourceDocument(Document(tokens, *offsets, topics.distribution), surface, folded, list(new_ids))

    def target_id(self, word: str, new_ids: dict[str, int]) -> int:
        vocabulary = self.target_vocabulary
        return vocabulary.ids.get(word) or new_ids.setdefault(word, len(vocabulary) + len(new_ids))

    def words(self, document: SourceDocument, ids: list[int]) -> list[str]:
        known = self.target_vocabulary.words
        size = len(known)
        return [known[word] if word < size else document.new_words[word - size] for word in ids]

    def text(self, document: SourceDocument, line: int, words: list[str]) -> str:
        if self.target_tokenizer.pretokenized:
            return " ".join(words)
        return self._detokenizer.detokenize(
            self._recaser.restore(words, document.surface[line], document.folded[line])
        )
