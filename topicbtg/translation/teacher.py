"""Learning and forgetting corrections, for `Translator.learn` and `topicbtg learn`."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from topicbtg.data.errors import InputError
from topicbtg.data.terms.translation_memory import TranslationMemory
from topicbtg.model_folder import ModelFolder
from topicbtg.models.store.model_files import CORRECTIONS
from topicbtg.translation.text_steps import TextSteps

if TYPE_CHECKING:
    from topicbtg.learning.store import CorrectionStore
    from topicbtg.translation.recall import Recall

Pair = tuple[str, str, str]
"""A source, its translation and its context."""


def corrections_of(folder: ModelFolder, path: Path | None = None) -> "CorrectionStore":
    from topicbtg.learning.store import CorrectionStore

    return CorrectionStore(path or folder.path / CORRECTIONS, folder.source_language, folder.target_language)


class Teacher:
    """Owns a translator's corrections. It opens nothing until there are some, so that other users do not wait."""

    def __init__(
        self, folder: ModelFolder, text: TextSteps, memory: TranslationMemory | None, path: Path | None
    ) -> None:
        self._folder, self._text, self._memory = folder, text, memory
        self._path = (path or folder.path / CORRECTIONS).absolute()

    @cached_property
    def store(self) -> "CorrectionStore":
        return corrections_of(self._folder, self._path)

    @cached_property
    def _recall(self) -> "Recall":
        return self._text.new_recall(self._memory, self.store)

    def recall(self) -> "Recall | None":
        """None while there is nothing of the user's to recall."""
        return self._recall if self._memory or self._path.exists() else None

    def objections(self, pairs: Iterable[Pair]) -> Iterator[str | None]:
        """For each pair, why it cannot be learnt."""
        analyser = self._recall.analyser
        return (analyser.objection(source, target) for source, target, _ in pairs)

    def learn(self, pairs: list[Pair]) -> list[int]:
        """Learns all the pairs or none, and returns their ids."""
        for number, objection in enumerate(self.objections(pairs), 1):
            if objection:
                raise InputError(
                    f"Pair {number} {objection}, so nothing was learnt. Mend it or leave it out."
                )
        return self.learn_checked(pairs)

    def learn_checked(self, pairs: Iterable[Pair]) -> list[int]:
        analyser = self._recall.analyser
        rows = [
            (source.strip(), target.strip(), context, analyser.analyse(source, target))
            for source, target, context in pairs
        ]
        return self.store.add(rows) if rows else []
