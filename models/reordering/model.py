"""The MaxEnt reordering model, whose features are boundary words and, optionally, document and word topics.

A block is a source span with its translation. When two adjacent blocks are merged, the log-odds that their translations
swap is the sum of the weights that the feature templates select. Most templates look at four positions, called roles:
the first and last word of the left block, then those of the right block. Left and right refer to the source.
"""

import math
from concurrent.futures import Executor
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from topicbtg.data.progress import Advance, ignore_progress
from topicbtg.data.text.word_ids import ParallelCorpus, offsets_of
from topicbtg.models.alignment.aligned_text import Sample
from topicbtg.models.alignment.links import Links
from topicbtg.models.reordering import _reordering, maxent
from topicbtg.models.topics.corpus_topics import SampleTopics

ROLES = 4
_BLOCK_EXAMPLES = 150_000
_HELD_OUT_EVERY = 20
"""One document in this many is held out to evaluate the model."""


@dataclass(frozen=True)
class ReorderingSettings:
    examples: Literal["extremes", "sampled"] = "sampled"
    """Which block pairs become training examples: `ExampleRule` in csrc/reordering/examples.hh."""
    widest_block: int = 10
    draws: int = 1
    token_limit: int = 10_000_000
    """A text with more source tokens is sampled by document."""
    variance: float = 1.0
    """The variance of the Gaussian prior on each weight, except those of `words_in_topics`."""
    conjunction_variance: float = 0.1
    """The same for `words_in_topics`, the conjunctions of a source word with a document topic."""
    conjoined_words: int = 2000
    """How many of the commonest source words get a weight under each document topic."""
    iterations: int = 100

    @property
    def examples_a_token(self) -> int:
        """The most examples that one source token can give.

        Each draw gives at most one, because the block pairs that meet at a boundary are all straight or all inverted.
        """
        return self.draws if self.examples == "sampled" else 1


@dataclass(frozen=True)
class ReorderingModel:
    """The weights, with one array for each feature template. A template that is switched off has an empty array."""

    bias: NDArray[np.float32]
    source_words: NDArray[np.float32]
    """[words, roles]"""
    target_words: NDArray[np.float32]
    document_topics: NDArray[np.float32]
    """[topics]"""
    words_in_topics: NDArray[np.float32]
    """[document topics, commonest source words, roles]"""
    word_topics: NDArray[np.float32]
    """[topics + 1, roles]: by the topic of a block's first or last content word. The last row is for "none"."""


def rare_word_arrays(model: ReorderingModel, is_rare: NDArray[np.bool_]) -> dict[str, NDArray[np.generic]]:
    """Return the arrays that make the decoder read these source words as content words of the average topic.

    Without them, a block of unknown words has the topic "none", like a block of stop words. That row of weights can be
    far from the others, since in training a stop word's own weights offset it. An unknown word has none to do so.
    """
    return {"is_rare": is_rare.astype(np.uint8), "rare_topic": model.word_topics[:-1].mean(axis=0)}


def extract_examples(
    corpus: ParallelCorpus, links: Links, settings: ReorderingSettings, seed: int, sentences: range
) -> NDArray[np.void]:
    extremes = settings.examples == "extremes"
    return _reordering.extract_examples(
        corpus, links, extremes, settings.widest_block, settings.draws, seed, sentences
    )


def train_reordering(
    sample: Sample, templates: "Templates", seed: int, executor: Executor, advance: Advance = ignore_progress
) -> tuple[ReorderingModel, dict[str, float]]:
    """Extract examples from the sample and fit the model. Returns the model, and a report with held-out scores."""

    def extract(sentences: range) -> tuple[maxent.Block, maxent.Block]:
        examples = extract_examples(corpus, sample.links, settings, seed, sentences)
        is_held_out = corpus.document_of(examples["sentence"]) % _HELD_OUT_EVERY == _HELD_OUT_EVERY - 1
        training, held_out = (
            maxent.Block(templates.columns(corpus, some), some["inverted"].astype(bool))
            for some in (examples[~is_held_out], examples[is_held_out])
        )
        return training, held_out

    corpus, settings = sample.corpus, templates.settings
    offsets = corpus.source.offsets
    cuts = np.searchsorted(offsets, np.arange(0, offsets[-1], _BLOCK_EXAMPLES // settings.examples_a_token))
    shards = [range(*ends) for ends in pairwise(np.unique([*cuts, len(corpus)]).tolist())]
    training, held_out = zip(*executor.map(extract, shards), strict=True)

    weights = maxent.fit(training, templates.variances(), settings.iterations, advance)
    labels = np.concatenate([block.labels for block in training + held_out])
    report = {"examples": float(len(labels)), "inverted": float(labels.sum())}
    margins = np.concatenate(
        [np.where(block.labels, 1, -1) * weights[block.columns].sum(axis=1) for block in held_out]
    )
    if len(margins):
        report["held_out_accuracy"] = float(np.mean(margins > 0))
        report["held_out_log_loss"] = float(np.logaddexp(0, -margins).mean())
    return templates.model(weights), report


class Templates:
    """The feature templates: gives each feature an index in one weight vector, and finds an example's features."""

    def __init__(
        self,
        vocabulary_sizes: tuple[int, int],
        settings: ReorderingSettings,
        topics: SampleTopics | None = None,
        *,
        document_topics: bool = False,
        word_topics: bool = False,
    ) -> None:
        self.settings = settings
        self._topics = count = 0 if topics is None else topics.distributions.shape[1]
        self._conjoined = min(settings.conjoined_words, vocabulary_sizes[0])
        self._best_topics = topics.distributions.argmax(axis=1) if topics and document_topics else None
        self._word_topics = topics.word_topics if topics and word_topics else None
        self._shapes = {
            "bias": (1,),
            "source_words": (vocabulary_sizes[0], ROLES),
            "target_words": (vocabulary_sizes[1], ROLES),
            "document_topics": (count * document_topics,),
            "words_in_topics": (count * document_topics, self._conjoined, ROLES),
            "word_topics": ((count + 1) * word_topics, ROLES),
        }
        ends = offsets_of([math.prod(shape) for shape in self._shapes.values()]).tolist()
        self._places = {name: slice(*ends[number : number + 2]) for number, name in enumerate(self._shapes)}
        # One extra weight is held at zero. A template that does not apply to an example points to that one.
        self._silent = ends[-1]

    def variances(self) -> NDArray[np.float32]:
        """Return the prior variance of each weight."""
        variances = np.full(self._silent + 1, self.settings.variance, np.float32)
        variances[self._places["words_in_topics"]] = self.settings.conjunction_variance
        variances[self._silent] = 0
        return variances

    def columns(self, corpus: ParallelCorpus, examples: NDArray[np.void]) -> NDArray[np.int32]:
        """Return the indices of the features that fire, one row for each example."""
        places, roles = self._places, np.arange(ROLES, dtype=np.int32)
        edges = np.stack(
            [examples["begin"], examples["split"] - 1, examples["split"], examples["end"] - 1], axis=1
        )
        source = corpus.source.words[edges].astype(np.int32)
        templates = [
            np.zeros((len(examples), 1), np.int32),
            places["source_words"].start + source * ROLES + roles,
            places["target_words"].start + examples["target"].astype(np.int32) * ROLES + roles,
        ]
        if self._best_topics is not None:
            topic = self._best_topics[corpus.document_of(examples["sentence"]), None].astype(np.int32)
            conjunctions = (
                places["words_in_topics"].start + (topic * self._conjoined + source) * ROLES + roles
            )
            templates += [
                places["document_topics"].start + topic,
                np.where(source < self._conjoined, conjunctions, self._silent),
            ]
        if self._word_topics is not None:
            first, last = (edges.min(), edges.max()) if len(edges) else (0, 0)
            outermost = _outermost_topics(self._word_topics[first : last + 1], self._topics, edges - first)
            templates.append(places["word_topics"].start + outermost * ROLES + roles)
        return np.hstack(templates, dtype=np.int32)

    def model(self, weights: NDArray[np.float32]) -> ReorderingModel:
        """Split the flat weight vector into one array for each template."""
        return ReorderingModel(
            **{name: weights[self._places[name]].reshape(shape) for name, shape in self._shapes.items()}
        )


def _outermost_topics(
    word_topics: NDArray[np.uint16], none: int, edges: NDArray[np.uint32]
) -> NDArray[np.int32]:
    """Return [examples, roles]: the topics of each block's first and last content word, or `none` if it has none."""
    is_content = word_topics != none
    content_before = offsets_of(is_content)
    topics = np.append(word_topics[is_content], none).astype(np.int32)
    outermost = np.empty(edges.shape, np.int32)
    for role in (0, 2):
        first, past = content_before[edges[:, role]], content_before[edges[:, role + 1] + 1]
        outermost[:, role] = np.where(first < past, topics[first], none)
        outermost[:, role + 1] = np.where(first < past, topics[past - 1], none)
    return outermost
