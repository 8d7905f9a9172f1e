"""Initial word vectors: a truncated SVD of the positive pointwise mutual information (PMI) of nearby words."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from topicbtg.models.tbrae.examples import Side
from topicbtg.models.tbrae.settings import TbraeSettings

_WINDOW = 3
_CONTEXT_WORDS = 10_000
_CONTEXT_SMOOTHING = 0.75
_SENTENCES_AT_ONCE = 50_000
_POWER_ITERATIONS = 4
_SPARE_COLUMNS = 16
_JITTER = 0.1


def train_word_vectors(side: Side, settings: TbraeSettings, seed: int) -> NDArray[np.float32]:
    """[rows, dimension] vectors of unit length. Words past `settings.vocabulary_limit` share row 0."""
    random = np.random.default_rng(seed)
    rows = max(1, min(side.vocabulary_size, settings.vocabulary_limit))
    association = _positive_pmi(_count_neighbours(side, rows))
    vectors = np.zeros((rows, settings.dimension), dtype=np.float32)
    components = _unit_rows(_leading_components(association, settings.dimension, random))
    # Centre the vectors: those from a matrix with no negative entry all point in much the same direction.
    vectors[:, : components.shape[1]] = components - components.mean(axis=0)
    # Words with the same neighbours, or none, must still differ, or no later layer could tell them apart.
    return _unit_rows(_unit_rows(vectors) + _JITTER * _unit_rows(random.standard_normal(vectors.shape)))


def absent_rows(words: NDArray[np.uint32], rows: int) -> NDArray[np.int64]:
    """Return the word ids below `rows` that never occur in `words`.

    Their vectors are untrained, so the caller gives them the unknown word's.
    """
    is_absent = np.ones(rows, bool)
    is_absent[words[words < rows]] = False
    return np.flatnonzero(is_absent)


def _count_neighbours(side: Side, rows: int) -> sparse.csr_array:
    """[rows, context words]: co-occurrence counts within a sentence, each weighted by 1 / distance."""
    counts = sparse.csr_array((rows, rows), dtype=np.float32)
    for first in range(0, len(side.offsets) - 1, _SENTENCES_AT_ONCE):
        offsets = side.offsets[first : first + _SENTENCES_AT_ONCE + 1]
        words = side.words[offsets[0] : offsets[-1]]
        words = np.where(words < rows, words, 0).astype(np.int32)
        sentence = np.repeat(np.arange(len(offsets) - 1, dtype=np.int32), np.diff(offsets))
        for distance in range(1, _WINDOW + 1):
            together = sentence[:-distance] == sentence[distance:]
            left, right = words[:-distance][together], words[distance:][together]
            weights = np.full(len(left), 1 / distance, dtype=np.float32)
            counts += sparse.csr_array((weights, (left, right)), shape=(rows, rows))
    return (counts + counts.T)[:, :_CONTEXT_WORDS]


def _positive_pmi(counts: sparse.csr_array) -> sparse.csr_array:
    context = counts.sum(axis=0) ** _CONTEXT_SMOOTHING
    cells = counts.tocoo()
    pmi = np.log(cells.data / counts.sum(axis=1)[cells.row] * (context.sum() / context[cells.col]))
    keep = pmi > 0
    return sparse.csr_array((pmi[keep], (cells.row[keep], cells.col[keep])), shape=counts.shape)


def _leading_components(
    matrix: sparse.csr_array, count: int, random: np.random.Generator
) -> NDArray[np.float32]:
    """Return up to `count` left singular vectors, each scaled by the square root of its singular value.

    Subspace iteration, unlike ARPACK, takes a matrix of any size and rank, and is reproducible from a seed.
    """
    basis = random.standard_normal((matrix.shape[1], count + _SPARE_COLUMNS), dtype=np.float32)
    for _ in range(_POWER_ITERATIONS):
        basis = np.linalg.qr(matrix.T @ (matrix @ basis)).Q
    left, values, _ = np.linalg.svd(matrix @ basis, full_matrices=False)
    return np.asarray(left[:, :count] * np.sqrt(values[:count]), dtype=np.float32)


def _unit_rows(matrix: NDArray[np.floating]) -> NDArray[np.float32]:
    lengths = np.linalg.norm(matrix, axis=1, keepdims=True)
    return np.asarray(matrix / np.maximum(lengths, 1e-12), dtype=np.float32)
