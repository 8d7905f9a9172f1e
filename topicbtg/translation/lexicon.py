"""The words of a model: how each language is tokenised and numbered, and which words the table can translate."""

import math
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

from topicbtg.data.text._word_list import WordNumbers
from topicbtg.data.text.traditional import SimplifyingTokenizer, is_written_simplified
from topicbtg.data.text.vocabulary import UNKNOWN, Vocabulary
from topicbtg.model_folder import ModelFolder
from topicbtg.models.phrases.table import COSTS_PER_NAT, PhraseTable, read_offsets
from topicbtg.translation.source_document import SourceDocument

if TYPE_CHECKING:
    from topicbtg.models.phrases.inner_links import PhraseLinker

SCRIPT_SAMPLE = 200
"""This many of a vocabulary's commonest words show which script it is written in."""
_REMEMBERED_WORDS = 1 << 14


class Lexicon:
    def __init__(self, folder: ModelFolder, table: PhraseTable, pretokenized: bool) -> None:
        self.source_tokenizer, self.target_tokenizer = folder.tokenizers(pretokenized)
        self.source_list = folder.mapped_words("source_vocabulary")
        self.target_list = folder.mapped_words("target_vocabulary")
        self.source_vocabulary = Vocabulary(self.source_list)
        self.target_vocabulary = Vocabulary(self.target_list)
        self._source_ids = WordNumbers(self.source_list)
        self.usual_forms = folder.mapped_words("cased_vocabulary")
        """For each target word, how training mostly wrote it, or "" if that is its folded form."""
        is_raw_chinese = folder.source_language == "zh" and not self.source_tokenizer.pretokenized
        if is_raw_chinese and is_written_simplified(self.source_vocabulary.words[:SCRIPT_SAMPLE]):
            self.source_tokenizer = SimplifyingTokenizer(folder.tokenizer_version)
        self.table, self.habits, self.form_rules = table, folder.habits(), folder.form_rules()
        # For each source word, whether the table has a translation of it alone.
        self.is_translatable = table.nodes[: len(self.source_vocabulary)]["option_count"] > 0
        self._is_translatable = self.is_translatable.tobytes()  # faster to index one word at a time
        self.copied_share = lru_cache(_REMEMBERED_WORDS)(self._copied_share)
        self.translations = lru_cache(_REMEMBERED_WORDS)(self._read_translations)

    def rank(self, word: str) -> int:
        """A folded source word's rank by frequency, or 0 if the table cannot translate the word alone."""
        number = self._source_ids.get(word, UNKNOWN)
        return number if self._is_translatable[number] else 0

    def untranslatable(self, folded: list[str]) -> list[int]:
        """The positions of the words whose rank is 0."""
        return self._source_ids.unflagged_positions(folded, self._is_translatable)

    def _read_translations(self, phrase: str) -> dict[str, float]:
        """The translations of folded source words with spaces between them, each with its probability."""
        table = self.table
        node = table.find([self._source_ids.get(word, UNKNOWN) for word in phrase.split(" ")])
        if not node:
            return {}
        numbers = table.option_numbers(node)
        options = table.options[numbers.start : numbers.stop]
        # Whole columns are read, which is several times as fast as one record at a time.
        columns = read_offsets(options["target"]), options["length"], options["costs"][:, 0]
        found = {}
        for start, length, cost in zip(*(column.tolist() for column in columns), strict=True):
            words = table.target_text[start : start + length].tolist()
            found[" ".join(self.target_list.take(words))] = math.exp(-cost / COSTS_PER_NAT)
        return found

    def likeliest_translation(self, word: str) -> str:
        """The folded words that most often translate a folded source word, or "" if it has no translation."""
        translations = self.translations(word)
        return max(translations, key=translations.__getitem__, default="")

    def _copied_share(self, word: str) -> float:
        """How often a folded source word is copied, alone or as part of a compound such as `sql-befehl`."""
        translations = self.translations(word)
        copies = (share for text, share in translations.items() if word in text.replace("-", " ").split())
        return sum(copies) / (sum(translations.values()) or 1)

    def is_copied(self, word: str) -> bool:
        """Whether a source word usually stays as it is, as a name does."""
        return not self.rank(word.lower()) or self.copied_share(word.lower()) > 0.5

    def target_words(self, document: SourceDocument, ids: list[int]) -> list[str]:
        return self.target_list.take(ids, document.new_words)

    @cached_property
    def linker(self) -> "PhraseLinker":
        from topicbtg.data.text.stop_words import stop_list
        from topicbtg.models.phrases.inner_links import PhraseLinker

        function_words = stop_list(self.target_tokenizer.language) or ()
        return PhraseLinker(self.table, self.source_vocabulary, self.target_vocabulary, function_words)
