"""The training text and its word links on disk, from which a stage takes a shard or a sample."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from topicbtg.data.text.word_ids import ParallelCorpus, Sentences
from topicbtg.models.alignment.links import Links
from topicbtg.models.store.disk_arrays import StoredArray, StoredRows
from topicbtg.models.store.workspace import Workspace, new_file

_LONGEST_PIECE = 1000
"""A longer document is sampled in pieces of this many sentences."""


@dataclass(frozen=True)
class Sample:
    """Some sentences as a corpus of their own, in memory."""

    corpus: ParallelCorpus
    links: Links
    documents: NDArray[np.int64]
    """The number that each of its documents has in the whole text."""


@dataclass(frozen=True)
class AlignedText:
    source: StoredRows
    target: StoredRows
    links: StoredRows
    document_offsets: StoredArray

    @classmethod
    def save(cls, folder: Path, corpus: ParallelCorpus, links: Links) -> Self:
        source, target, pairs = (
            StoredRows(*(StoredArray.save(new_file(folder), array) for array in vars(rows).values()))
            for rows in (corpus.source, corpus.target, links)
        )
        return cls(source, target, pairs, StoredArray.save(new_file(folder), corpus.document_offsets))

    def __len__(self) -> int:
        return len(self.source)

    def shards(self, workspace: Workspace, bytes_a_token: int) -> list[range]:
        """Divides the sentences into tasks that fit in memory, given the bytes for each token of the longer side."""
        side = max(self.source, self.target, key=lambda side: len(side.values))
        return side.shards(workspace.portion(len(side.values), bytes_a_token))

    def shard(self, sentences: range) -> tuple[ParallelCorpus, Links]:
        """The sentences as one document."""
        source, target = Sentences(*self.source.read(sentences)), Sentences(*self.target.read(sentences))
        return ParallelCorpus(source, target, np.array([0, len(source)])), Links(*self.links.read(sentences))

    def sample(self, sentences: NDArray[np.int64]) -> Sample:
        """`sentences` must rise."""
        owners = np.searchsorted(self.document_offsets.map(), sentences, side="right") - 1
        documents, starts = np.unique(owners, return_index=True)
        source, target = Sentences(*self.source.take(sentences)), Sentences(*self.target.take(sentences))
        corpus = ParallelCorpus(source, target, np.append(starts, len(sentences)))
        return Sample(corpus, Links(*self.links.take(sentences)), documents)

    def choose_sentences(self, token_limit: int, seed: int) -> NDArray[np.int64]:
        """Chooses the sentences of random documents, up to this many source tokens. A smaller text is taken whole."""
        documents = self.document_offsets.read()
        long = np.flatnonzero(np.diff(documents) > _LONGEST_PIECE)
        cuts = [np.arange(documents[number], documents[number + 1], _LONGEST_PIECE) for number in long]
        pieces = np.unique(np.concatenate([documents, *cuts]))
        order = np.random.default_rng(seed).permutation(len(pieces) - 1)
        tokens = np.cumsum(np.diff(self.source.offsets.map()[pieces])[order])
        chosen = np.sort(order[: max(np.searchsorted(tokens, token_limit, side="right"), 1)])
        return np.concatenate([np.arange(pieces[number], pieces[number + 1]) for number in chosen])
