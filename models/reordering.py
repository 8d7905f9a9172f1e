"""The MaxEnt reordering model, with boundary words and, if asked, document and word topics.

The log-odds that two blocks swap is a sum of one weight from each template. A template has four roles: the first
and last word of the block on the left in the source, then the first and last word of the block on the right.
"""

import math
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from topicbtg.data.corpus import ParallelCorpus, offsets_of
from topicbtg.data.progress import Advance, ignore_progress
from topicbtg.models import _reordering, maxent
from topicbtg.models.links import Links
from topicbtg.models.topics import CorpusTopics

ROLES = 4
_HELD_OUT_EVERY = 20
"""One document in this many measures the model and does not train it."""


@dataclass(frozen=True)
class ReorderingSettings:
    examples: Literal["extremes", "sampled"] = "sampled"
    """See csrc/reordering/examples.hh."""
    widest_block: int = 10
    draws: int = 1
    example_limit: int = 8_000_000
    variance: float = 1.0
    conjunction_variance: float = 0.1
    conjoined_words: int = 2000
    """How many of the commonest source words get a weight under each document topic."""
    iterations: int = 100


@dataclass(frozen=True)
class ReorderingModel:
    """A template that is switched off has no rows."""

    bias: NDArray[np.float32]
    source_words: NDArray[np.float32]
    """[words, roles]"""
    target_words: NDArray[np.float32]
    document_topics: NDArray[np.float32]
    """[topics]"""
    words_in_topics: NDArray[np.float32]
    """[document topics, commonest source words, roles]"""
    word_topics: NDArray[np.float32]
    """[topics + 1, roles]: for the block's outermost content words. The last row is for a block with none."""


def extract_examples(
    corpus: ParallelCorpus, links: Links, settings: ReorderingSettings, seed: int, executor: Executor
) -> NDArray[np.void]:
    extremes = settings.examples == "extremes"
    extract = partial(
        _reordering.extract_examples, corpus, links, extremes, settings.widest_block, settings.draws, seed
    )
    examples = np.concatenate(list(executor.map(extract, corpus.shards())))
    if len(examples) > settings.example_limit:
        chosen = np.random.default_rng(seed).choice(len(examples), settings.example_limit, replace=False)
        return examples[np.sort(chosen)]
    return examples


def train_reordering(
    corpus: ParallelCorpus,
    examples: NDArray[np.void],
    vocabulary_sizes: tuple[int, int],
    settings: ReorderingSettings,
    *,
    topics: CorpusTopics | None = None,
    document_topics: bool = False,
    word_topics: bool = False,
    advance: Advance = ignore_progress,
) -> tuple[ReorderingModel, dict[str, float]]:
    count = 0 if topics is None else topics.distributions.shape[1]
    conjoined = min(settings.conjoined_words, vocabulary_sizes[0])
    shapes = {
        "bias": (1,),
        "source_words": (vocabulary_sizes[0], ROLES),
        "target_words": (vocabulary_sizes[1], ROLES),
        "document_topics": (count * document_topics,),
        "words_in_topics": (count * document_topics, conjoined, ROLES),
        "word_topics": ((count + 1) * word_topics, ROLES),
    }
    ends = offsets_of([math.prod(shape) for shape in shapes.values()]).tolist()
    places = {name: slice(*ends[number : number + 2]) for number, name in enumerate(shapes)}
    variances = np.full(ends[-1] + 1, settings.variance)
    variances[places["words_in_topics"]] = settings.conjunction_variance
    # The last weight stays at zero, for a template that has nothing to say about an example.
    silent, variances[-1] = ends[-1], 0

    roles = np.arange(ROLES, dtype=np.int32)
    documents = corpus.document_of(examples["sentence"])
    edges = np.stack(
        [examples["begin"], examples["split"] - 1, examples["split"], examples["end"] - 1], axis=1
    )
    source = corpus.source.words[edges].astype(np.int32)
    templates = [
        np.zeros((len(examples), 1), np.int32),
        places["source_words"].start + source * ROLES + roles,
        places["target_words"].start + examples["target"].astype(np.int32) * ROLES + roles,
    ]
    if topics is not None and document_topics:
        topic = topics.distributions.argmax(axis=1).astype(np.int32)[documents, None]
        conjunctions = places["words_in_topics"].start + (topic * conjoined + source) * ROLES + roles
        templates += [
            places["document_topics"].start + topic,
            np.where(source < conjoined, conjunctions, silent),
        ]
    if topics is not None and word_topics:
        outermost = _outermost_topics(topics.word_topics, count, edges)
        templates.append(places["word_topics"].start + outermost * ROLES + roles)
    columns = np.hstack(templates, dtype=np.int32)
    del templates

    inverted = examples["inverted"].astype(bool)
    held_out = documents % _HELD_OUT_EVERY == _HELD_OUT_EVERY - 1
    weights = maxent.fit(columns[~held_out], inverted[~held_out], variances, settings.iterations, advance)
    report = {"examples": float(len(examples)), "inverted": float(inverted.sum())}
    if held_out.any():
        margins = np.where(inverted[held_out], 1, -1) * weights[columns[held_out]].sum(axis=1)
        report["held_out_accuracy"] = float(np.mean(margins > 0))
        report["held_out_log_loss"] = float(np.logaddexp(0, -margins).mean())
    return ReorderingModel(**{name: weights[places[name]].reshape(shapes[name]) for name in shapes}), report


def _outermost_topics(
    word_topics: NDArray[np.uint16], none: int, edges: NDArray[np.uint32]
) -> NDArray[np.int32]:
    """The topics of each block's first and last content word."""
    is_content = word_topics != none
    content_before = offsets_of(is_content)
    topics = np.append(word_topics[is_content], none).astype(np.int32)
    outermost = np.empty(edges.shape, np.int32)
    for role in (0, 2):
        first, past = content_before[edges[:, role]], content_before[edges[:, role + 1] + 1]
        outermost[:, role] = np.where(first < past, topics[first], none)
        outermost[:, role + 1] = np.where(first < past, topics[past - 1], none)
    return outermost
