"""The parts of a pipeline that do not depend on the weights, so that pipelines can share them."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

from numpy.typing import NDArray

from topicbtg.decoder._recall import Surprise
from topicbtg.models.lm.language_model import LanguageModelWords
from topicbtg.translation.lexicon import Lexicon
from topicbtg.translation.loaded_system import LoadedSystem
from topicbtg.translation.reader import Reader
from topicbtg.translation.spelling import Speller
from topicbtg.translation.word_kinds import meaning_arrays
from topicbtg.translation.word_roles import RoleFinder
from topicbtg.translation.writer import Writer

if TYPE_CHECKING:
    from topicbtg.data.terms.translation_memory import TranslationMemory
    from topicbtg.learning.index import RecallIndex
    from topicbtg.learning.store import CorrectionStore
    from topicbtg.translation.recall import Recall


class TextSteps:
    """A system's reader and writer, with the arrays for checking the meaning and the training text's matches."""

    def __init__(
        self,
        system: LoadedSystem,
        pretokenized: bool = False,
        unknown: str | None = None,
        stop_words: tuple[str, ...] = (),
        recall: bool = True,
    ) -> None:
        """`stop_words` are source words that carry no topic, besides those that training left out."""
        self.options = pretokenized, unknown, stop_words, recall
        """The arguments with which a cluster's worker makes the same steps."""
        self.drops_unknown = unknown == "drop"
        self.recalls = recall and bool(system.system.option_features)
        with system.naming_damage():
            self.lexicon = Lexicon(system.folder, system.table, pretokenized)
            usual = "copy" if self.lexicon.source_tokenizer.pretokenized else system.system.unknown
            speller = Speller(system.folder, self.lexicon, unknown or usual)
            self.reader = Reader(system, self.lexicon)
            self.writer = Writer(self.lexicon, speller, lambda: self.aligner)
            if stop_words:
                topics = self.reader.topic_model
                self.reader.topic_model = topics.without(stop_words, self.lexicon.source_vocabulary)
            self.meaning = meaning_arrays(system.folder, self.lexicon)
            self.roles = RoleFinder(self.lexicon, system.folder.part("lm").load(LanguageModelWords))
            self._system = system
            # Files are opened now and shared, since a retraining may delete them before the first correction.
            self._surprise = Surprise(system.arrays)
            self._training = None
            if self.recalls and "memory" in system.folder.parts:
                from topicbtg.learning.training_memory import TrainingMemory

                self._training = TrainingMemory(system.folder)
            self.recall = self.new_recall() if self._training else None

    def new_recall(
        self, memory: "TranslationMemory | None" = None, store: "CorrectionStore | None" = None
    ) -> "Recall":
        from topicbtg.translation.recall import Recall

        return Recall(
            self._system.folder,
            self.lexicon,
            self.reader,
            self._judged_arrays,
            self._surprise,
            memory,
            store,
            self._training,
        )

    @cached_property
    def aligner(self) -> "RecallIndex":
        from topicbtg.learning.index import RecallIndex

        return RecallIndex(
            self._judged_arrays, self.lexicon.source_vocabulary, self.lexicon.target_vocabulary
        )

    @property
    def _judged_arrays(self) -> dict[str, NDArray[Any]]:
        return {**self._system.arrays, **self.meaning}
