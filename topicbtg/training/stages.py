"""What the stages of training share. A stage returns one part of the model, and builds it only if it is not there."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from topicbtg.data.progress import Reporter
from topicbtg.data.text.vocabulary import Vocabulary, unpack_words
from topicbtg.models.alignment.aligned_text import AlignedText
from topicbtg.models.store.disk_arrays import StoredRows
from topicbtg.models.store.part import Part
from topicbtg.models.store.workspace import Workspace
from topicbtg.training.parts import PartStore
from topicbtg.training.settings import TrainingSettings


@dataclass
class Stages:
    store: PartStore
    text: Part
    languages: tuple[str, str]
    settings: TrainingSettings
    seed: int
    workspace: Workspace
    reporter: Reporter
    pretokenized: bool = False
    stop_lists: tuple[Sequence[str] | None, Sequence[str] | None] = (None, None)
    """The user's own, for the source and the target."""
    marks_rare_words: bool = True
    """Whether reordering by word topics tells rare words from stop words. In a model of release 0.1.0 it does not."""

    @cached_property
    def vocabularies(self) -> tuple[Vocabulary, Vocabulary]:
        source, target = (
            unpack_words(self.text.array(f"{side}_vocabulary")) for side in ("source", "target")
        )
        return Vocabulary(source), Vocabulary(target)

    @property
    def vocabulary_sizes(self) -> tuple[int, int]:
        return len(self.vocabularies[0]), len(self.vocabularies[1])

    def sentences(self, name: Literal["source", "target", "mono"]) -> StoredRows:
        return StoredRows(self.text.stored(f"{name}_words"), self.text.stored(f"{name}_offsets"))

    def word_counts(self, name: Literal["source", "target", "mono"]) -> NDArray[np.int64]:
        counts = np.zeros(self.vocabulary_sizes[name != "source"], np.int64)
        for words in self.sentences(name).values.pieces():
            np.add.at(counts, words, 1)
        return counts

    def aligned(self, links: Part) -> AlignedText:
        pairs = StoredRows(links.stored("pairs"), links.stored("offsets"))
        documents = self.text.stored("document_offsets")
        return AlignedText(self.sentences("source"), self.sentences("target"), pairs, documents)

    def sample_tokens(self, wanted: int, bytes_a_token: int, purpose: str, fixed_bytes: int = 0) -> int:
        """How many source tokens a stage may sample. Only a limit that binds changes it, and so the part."""
        wanted = min(wanted, int(self.text.report["source_tokens"]))
        affordable = max((self.workspace.memory - fixed_bytes) // bytes_a_token, 1)
        if affordable < wanted:
            self.reporter.notice(
                f"--memory-limit leaves room for {affordable:,} source tokens in {purpose}, not {wanted:,}."
            )
        return min(wanted, affordable)
