"""Infers and stores the topics of every document and token of the training text, and reads them back for a sample."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from topicbtg.data.progress import Advance, ignore_progress
from topicbtg.models.store.disk_arrays import ArrayWriter, StoredArray, StoredRows, appending
from topicbtg.models.store.part import Part
from topicbtg.models.store.workspace import Workspace, new_file
from topicbtg.models.topics.model import TopicModel

_SHARD_TOKENS = 500_000
"""About how many tokens one task takes. A single document that is longer is read in pieces."""
_SHARD_PROBABILITIES = 1_000_000
"""The most values of p(topic | document) that are handled at once."""


@dataclass(frozen=True)
class SampleTopics:
    """The topics of a sample of the training text."""

    distributions: NDArray[np.float32]
    """[documents, topics]: p(topic | document)."""
    word_topics: NDArray[np.uint16]
    """Each token's most probable topic, as in `DocumentTopics`."""

    @classmethod
    def read(
        cls, topics: Part, text: StoredRows, sentences: NDArray[np.int64], documents: NDArray[np.int64]
    ) -> Self:
        word_topics, _ = StoredRows(topics.stored("word_topics"), text.offsets).take(sentences)
        return cls(read_distributions(topics, documents), word_topics.astype(np.uint16))


def read_distributions(topics: Part, documents: NDArray[np.int64]) -> NDArray[np.float32]:
    """Read p(topic | document) for `documents`, which must be in ascending order."""
    stored, step = topics.stored("distributions"), _SHARD_PROBABILITIES // len(topics.array("totals"))
    near_ones = np.split(documents, np.flatnonzero(np.diff(documents // step)) + 1)
    return np.concatenate([stored.map()[near] for near in near_ones])


def write_corpus_topics(
    folder: Path,
    text: StoredRows,
    document_offsets: StoredArray,
    reach: int,
    workspace: Workspace,
    advance: Advance = ignore_progress,
) -> None:
    """Infer the text's topics with the model in `folder`, and save them there as two more arrays.

    A document's topics are inferred from its own sentences and `reach` more on each side.
    """
    model = {name: StoredArray(folder.resolve() / f"{name}.npy") for name in TopicModel.__annotations__}
    topics = len(model["totals"])
    starts = text.offsets.map()[document_offsets.map()]
    by_tokens = np.searchsorted(starts, np.arange(0, starts[-1], _SHARD_TOKENS))
    by_count = np.arange(0, len(starts), _SHARD_PROBABILITIES // topics)
    shards = [range(*ends) for ends in pairwise(np.unique([*by_tokens, *by_count, len(starts) - 1]).tolist())]
    with (
        workspace.folder() as scratch,
        appending(folder / "distributions.npy", np.float32, (topics,)) as distributions,
        appending(folder / "word_topics.npy", np.min_scalar_type(topics)) as word_topics,
    ):
        for shard_distributions, stored in workspace.map(
            _Inference(model, text, document_offsets, reach, scratch), shards
        ):
            distributions.append(shard_distributions)
            for piece in stored.pieces():
                word_topics.append(piece)
            stored.path.unlink()
            advance(1 / len(shards))


@dataclass(frozen=True)
class _Inference:
    """The task that infers a range of documents. Returns their distributions, and a file of their tokens' topics."""

    model: dict[str, StoredArray]
    text: StoredRows
    document_offsets: StoredArray
    reach: int
    scratch: Path

    def __call__(self, documents: range) -> tuple[NDArray[np.float32], StoredArray]:
        model = TopicModel(**{name: stored.mapped for name, stored in self.model.items()})
        words, offsets = self.text.values.map(), self.text.offsets.map()
        distributions, path = [], new_file(self.scratch)
        with appending(path, np.uint16) as word_topics:
            for start, stop in pairwise(self.document_offsets.read(documents.start, documents.stop + 1)):
                window = range(max(start - self.reach, 0), min(stop + self.reach, len(offsets) - 1))
                tokens = range(offsets[window.start], offsets[window.stop])
                if len(tokens) > _SHARD_TOKENS:
                    own = range(offsets[start], offsets[stop])
                    distributions.append(self._infer_in_pieces(model, own, tokens, word_topics))
                else:
                    inferred = model.infer_part(words, offsets, range(start, stop), window)
                    distributions.append(inferred.distribution)
                    word_topics.append(inferred.word_topics)
        return np.stack(distributions), StoredArray(path)

    def _infer_in_pieces(
        self, model: TopicModel, own: range, window: range, word_topics: ArrayWriter
    ) -> NDArray[np.float32]:
        """Do the work of `TopicModel.infer_part` in bounded memory. `own` and `window` are ranges of tokens."""
        frequencies = np.zeros(len(model.content_words) + 1, np.int64)
        for words in self._pieces(window):
            np.add.at(frequencies, model.rows(words), 1)
        rows = np.flatnonzero(frequencies[:-1])
        topic_of_row = np.full(len(frequencies), model.topics, np.uint16)
        distribution, topic_of_row[rows] = model.fit(rows, frequencies[rows])
        for words in self._pieces(own):
            word_topics.append(topic_of_row[model.rows(words)])
        return distribution

    def _pieces(self, tokens: range) -> Iterator[NDArray[np.uint32]]:
        for start in tokens[::_SHARD_TOKENS]:
            yield self.text.values.read(start, min(start + _SHARD_TOKENS, tokens.stop))
