"""The words of a model: how each language is tokenised and numbered, and which words the table can translate."""

from functools import cached_property
from typing import TYPE_CHECKING

from topicbtg.data.text.traditional import SimplifyingTokenizer, is_written_simplified
from topicbtg.data.text.vocabulary import UNKNOWN
from topicbtg.model_folder import ModelFolder
from topicbtg.models.phrases.table import PhraseTable
from topicbtg.translation.source_document import SourceDocument

if TYPE_CHECKING:
    from topicbtg.models.phrases.inner_links import PhraseLinker

SCRIPT_SAMPLE = 200
"""This many of a vocabulary's commonest words show which script it is written in."""


class Lexicon:
    def __init__(self, folder: ModelFolder, table: PhraseTable, pretokenized: bool) -> None:
        self.source_tokenizer, self.target_tokenizer = folder.tokenizers(pretokenized)
        self.source_vocabulary, self.target_vocabulary = folder.vocabularies()
        is_raw_chinese = folder.source_language == "zh" and not self.source_tokenizer.pretokenized
        if is_raw_chinese and is_written_simplified(self.source_vocabulary.words[:SCRIPT_SAMPLE]):
            self.source_tokenizer = SimplifyingTokenizer(folder.tokenizer_version)
        self.table = table
        # For each source word, whether the table has a translation of it alone.
        self.is_translatable = table.nodes[: len(self.source_vocabulary)]["option_count"] > 0
        self._is_translatable = self.is_translatable.tobytes()  # faster to index one word at a time

    def rank(self, word: str) -> int:
        """A folded source word's rank by frequency, or 0 if the table cannot translate the word alone."""
        number = self.source_vocabulary.ids.get(word, UNKNOWN)
        return number if self._is_translatable[number] else 0

    def target_words(self, document: SourceDocument, ids: list[int]) -> list[str]:
        known = self.target_vocabulary.words
        size = len(known)
        return [known[word] if word < size else document.new_words[word - size] for word in ids]

    @cached_property
    def linker(self) -> "PhraseLinker":
        from topicbtg.data.text.stop_words import stop_list
        from topicbtg.models.phrases.inner_links import PhraseLinker

        function_words = stop_list(self.target_tokenizer.language) or ()
        return PhraseLinker(self.table, self.source_vocabulary, self.target_vocabulary, function_words)
