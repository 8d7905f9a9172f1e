"""The distinct candidates of all rounds so far, with their statistics for the metric."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from topicbtg.data.errors import ModelError
from topicbtg.tuning._kernels import PoolKernels, Sequences, metric_width
from topicbtg.tuning.nbest import NbestLists
from topicbtg.tuning.sequences import pack_sequences

# Derivations that add the same float32 terms in another order differ by about this share of the sum.
_ROUNDING = 1e-5


class CandidatePool:
    """Candidates sorted by line, oldest first. One string counts again when it comes with other features."""

    kernels: PoolKernels
    """Available from the first `add`, and replaced by each."""

    def __init__(
        self, references: Sequence[Sequence[NDArray[np.uint32]]], feature_count: int, metric: str = "bleu"
    ) -> None:
        self.metric = metric
        self.line_offsets = np.zeros(len(references) + 1, np.int64)
        self.features = np.empty((feature_count, 0), np.float32)
        """[F, C], as differences from the line's first candidate. Those rank alike and keep more digits."""
        self._references = pack_sequences(references)
        self._statistics = np.empty((0, metric_width(metric)), np.int32)
        self._fingerprints = np.empty(0, np.uint64)
        self._origins = np.empty((0, feature_count), np.float32)
        self._nonzero_counts = np.zeros(feature_count, np.int64)
        self._scatter = np.zeros((feature_count, feature_count))

    def __len__(self) -> int:
        return len(self._statistics)

    @property
    def line_count(self) -> int:
        return len(self.line_offsets) - 1

    @property
    def varying(self) -> NDArray[np.bool_]:
        """The features that differ between two candidates of some line. No other weight can be tuned."""
        return self._nonzero_counts > 0

    def add(self, nbest: NbestLists) -> int:
        """Take in the candidates not met before, and return their number."""
        features = np.ascontiguousarray(nbest.features, np.float32)
        if not np.isfinite(features).all():
            raise ModelError("A translation has a feature value that is not finite. Train the model again.")
        candidates = Sequences(nbest.line_offsets, nbest.word_offsets, nbest.words)
        statistics = candidates.statistics(self._references, self.metric)
        new = self._register(candidates.fingerprints(features))
        if not len(self):
            self._origins = features[nbest.line_offsets[:-1]]

        lines = np.searchsorted(nbest.line_offsets, new, side="right") - 1
        differences = features[new] - self._origins[lines]
        differences[np.abs(differences) <= _ROUNDING * np.abs(features[new])] = 0
        self._nonzero_counts += np.count_nonzero(differences, axis=0)
        # einsum, unlike `@`, starts no BLAS threads behind the back of --threads.
        self._scatter += np.einsum("cf,cg->fg", differences, differences, dtype=np.float64)

        places = self.line_offsets[lines + 1]
        self.features = np.ascontiguousarray(np.insert(self.features, places, differences.T, axis=1))
        self._statistics = np.insert(self._statistics, places, statistics[new], axis=0)
        self.line_offsets = self.line_offsets + np.searchsorted(lines, np.arange(self.line_count + 1))
        self.kernels = PoolKernels(self.line_offsets, self.features, self._statistics, self.metric)
        return len(new)

    def nonzero_shares(self) -> NDArray[np.float64]:
        """[F]: the share of candidates that each feature sets apart from their line's first."""
        return self._nonzero_counts / len(self)

    def second_moments(self) -> NDArray[np.float64]:
        """[F, F]: the mean products of `features`, which say how far and how alike they vary."""
        return self._scatter / len(self)

    def standardized(self) -> tuple[PoolKernels, NDArray[np.float64]]:
        """The pool with each feature in units of its usual difference, and those units."""
        units = np.sqrt(self._scatter.diagonal() / np.maximum(self._nonzero_counts, 1))
        units[~self.varying] = 1
        features = np.divide(self.features, units[:, None], dtype=np.float32)
        return PoolKernels(self.line_offsets, features, self._statistics, self.metric), units

    def _register(self, fingerprints: NDArray[np.uint64]) -> NDArray[np.intp]:
        """Remember these fingerprints, and return where each new one first occurs."""
        distinct, firsts = np.unique(fingerprints, return_index=True)
        places = np.searchsorted(self._fingerprints, distinct)
        unseen = places == np.searchsorted(self._fingerprints, distinct, side="right")
        self._fingerprints = np.insert(self._fingerprints, places[unseen], distinct[unseen])
        return np.sort(firsts[unseen])
