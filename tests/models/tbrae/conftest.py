"""Small seeded corpora and models for the phrase embedding tests."""

from collections import Counter, defaultdict
from dataclasses import dataclass

import numpy as np
import pytest

from topicbtg.models.tbrae.examples import Side, TrainingPairs
from topicbtg.models.tbrae.initial import initial_brae, initial_tbrae


@dataclass
class Corpus:
    source: Side
    target: Side
    pairs: TrainingPairs


def _side(phrases, documents, document_topics):
    """One sentence for each phrase. Words that occur under every topic count as stop words."""
    words = np.array([word for phrase in phrases for word in phrase], dtype=np.uint32)
    offsets = np.cumsum([0] + [len(phrase) for phrase in phrases], dtype=np.int64)
    counts = np.zeros((words.max(initial=0) + 1, document_topics.shape[1]), dtype=np.float32)
    for phrase, document in zip(phrases, documents, strict=True):
        counts[list(phrase), document_topics[document].argmax()] += 1
    counts[counts.all(axis=1)] = 0
    starts = {}
    for phrase, start in zip(phrases, offsets, strict=False):
        starts.setdefault(phrase, start)
    return Side(words, offsets, len(counts), document_topics, counts), starts


def _corpus(rows, source_topics, target_topics=None, candidates=10):
    """From (source phrase, target phrase, document) rows, with a table of relative frequencies."""
    sources, targets, documents = ([row[i] for row in rows] for i in range(3))
    source_topics = np.asarray(source_topics, dtype=np.float32)
    target_topics = source_topics[:, ::-1] if target_topics is None else np.float32(target_topics)
    source, source_starts = _side(sources, documents, source_topics)
    target, target_starts = _side(targets, documents, target_topics)
    table = defaultdict(Counter)
    for source_phrase, target_phrase, _ in rows:
        table[source_phrase][target_phrase] += 1
    groups = {phrase: number for number, phrase in enumerate(table)}
    best = [
        [(phrase, np.log(count / counts.total())) for phrase, count in counts.most_common(candidates)]
        for counts in table.values()
    ]
    listed = [candidate for group in best for candidate in group]
    pairs = TrainingPairs(
        np.array([source_starts[phrase] for phrase in sources], dtype=np.uint32),
        np.array([len(phrase) for phrase in sources], dtype=np.uint8),
        np.array([target_starts[phrase] for phrase in targets], dtype=np.uint32),
        np.array([len(phrase) for phrase in targets], dtype=np.uint8),
        np.array(documents, dtype=np.int32),
        np.array([groups[phrase] for phrase in sources], dtype=np.int32),
        np.cumsum([0] + [len(group) for group in best], dtype=np.uint64),
        np.array([target_starts[phrase] for phrase, _ in listed], dtype=np.uint32),
        np.array([len(phrase) for phrase, _ in listed], dtype=np.uint8),
        np.array([log_probability for _, log_probability in listed], dtype=np.float32),
    )
    return Corpus(source, target, pairs)


@pytest.fixture(scope="session")
def make_corpus():
    return _corpus


@pytest.fixture(scope="session")
def random_corpus():
    """Phrases of one to seven distinct words, most with several translations, in six documents."""
    random = np.random.default_rng(0)

    def phrase():
        return tuple(random.choice(np.arange(1, 30), random.integers(1, 8), replace=False).tolist())

    sources, targets = [phrase() for _ in range(14)], [phrase() for _ in range(25)]
    rows = [(sources[random.integers(14)], targets[random.integers(25)], i % 6) for i in range(48)]
    return _corpus(rows, random.dirichlet([0.3] * 4, 6), random.dirichlet([0.3] * 3, 6), candidates=3)


@pytest.fixture(scope="session")
def make_arrays(random_corpus):
    """Models of random weights, large enough to bend tanh, for `random_corpus`."""

    def make(dimension, topical, rows=30):
        random = np.random.default_rng(dimension)
        vectors = random.normal(size=(2, rows, dimension)).astype(np.float32)
        vectors /= np.linalg.norm(vectors, axis=2, keepdims=True)
        arrays = initial_brae(*vectors, random)
        if topical:
            arrays = initial_tbrae(arrays, random_corpus.source, random_corpus.target, random)
        return {
            name: array if name.endswith("words") else random.normal(0, 0.4, array.shape).astype(np.float32)
            for name, array in arrays.items()
        }

    return make
