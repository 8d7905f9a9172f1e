# cython: boundscheck=False, wraparound=False
"""The hot loops of tuning and scoring. Each runs without the GIL."""

from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t
from libcpp.vector cimport vector

import numpy as np

cdef extern from "tuning/metric.hh" namespace "topicbtg" nogil:
    cdef struct SequencesByLine:
        size_t lines
        const int64_t* line_offsets
        const int64_t* word_offsets
        const uint32_t* words

    cdef cppclass AdditiveMetric:
        size_t width
        void count(const SequencesByLine&, const SequencesByLine&, int32_t*) except +
        double score(const double*)

    const AdditiveMetric kBleu, kChrf, kTer

cdef extern from "tuning/pool.hh" namespace "topicbtg" nogil:
    cdef struct Pool:
        size_t lines
        size_t feature_count
        const int64_t* line_offsets
        const float* features
        const int32_t* statistics
        AdditiveMetric metric

    void ScorePool(const Pool&, const double*, float*)
    double ScoreWinners(const Pool&, const double*) except +
    void Fingerprint(const SequencesByLine&, const float*, size_t, uint64_t*)

cdef extern from "tuning/line_search.hh" namespace "topicbtg" nogil:
    cdef cppclass Surface:
        vector[double] edges
        vector[double] scores

    Surface TraceSurface(const Pool&, const float*, const float*, double, double) except +

cdef extern from "tuning/mira.hh" namespace "topicbtg" nogil:
    cdef struct MiraState:
        double* weights
        double* weight_sum
        double* background

    void MiraEpoch(const Pool&, const int64_t*, double, double, MiraState) except +


cdef AdditiveMetric metric_named(str name) except *:
    if name == "bleu":
        return kBleu
    if name == "chrf":
        return kChrf
    require(name == "ter", "bleu, chrf or ter")
    return kTer


def metric_width(str name):
    return metric_named(name).width


def score_rows(const double[:, ::1] sums, str metric):
    cdef AdditiveMetric chosen = metric_named(metric)
    require(sums.shape[1] == chosen.width, "rows of the metric's statistics")
    return np.array([chosen.score(&sums[row, 0]) for row in range(len(sums))])


cdef require(bint condition, str expectation):
    if not condition:
        raise ValueError(f"expected {expectation}")


cdef require_offsets(const int64_t[::1] offsets, Py_ssize_t total, int smallest_gap):
    require(
        len(offsets) > 0
        and offsets[0] == 0
        and offsets[len(offsets) - 1] == total
        and (np.diff(offsets) >= smallest_gap).all(),
        f"offsets that rise from 0 to {total} by at least {smallest_gap}",
    )


cdef class Sequences:
    """Word sequences grouped by line, at least one to a line."""

    cdef SequencesByLine view
    cdef Py_ssize_t count
    cdef object arrays

    def __cinit__(
        self, const int64_t[::1] line_offsets, const int64_t[::1] word_offsets, const uint32_t[::1] words
    ):
        self.count = len(word_offsets) - 1
        require_offsets(word_offsets, len(words), 0)
        require_offsets(line_offsets, self.count, 1)
        self.arrays = (line_offsets, word_offsets, words)
        self.view = SequencesByLine(len(line_offsets) - 1, &line_offsets[0], &word_offsets[0], &words[0])

    def statistics(self, Sequences references not None, str metric):
        require(references.view.lines == self.view.lines, "references for as many lines as have candidates")
        cdef AdditiveMetric chosen = metric_named(metric)
        cdef int32_t[:, ::1] rows = np.empty((self.count, chosen.width), np.int32)
        with nogil:
            chosen.count(self.view, references.view, &rows[0, 0])
        return rows.base

    def fingerprints(self, const float[:, ::1] features):
        require(len(features) == self.count, "a row of features for each candidate")
        cdef uint64_t[::1] hashes = np.empty(self.count, np.uint64)
        with nogil:
            Fingerprint(self.view, &features[0, 0], features.shape[1], &hashes[0])
        return hashes.base


cdef class PoolKernels:
    """What the optimisers compute on a pool. The pool never changes, so threads may share one."""

    cdef Pool pool
    cdef Py_ssize_t size
    cdef object arrays

    def __cinit__(
        self,
        const int64_t[::1] line_offsets,
        const float[:, ::1] features,
        const int32_t[:, ::1] statistics,
        str metric="bleu",
    ):
        cdef AdditiveMetric chosen = metric_named(metric)
        self.size = features.shape[1]
        require_offsets(line_offsets, self.size, 1)
        require(len(statistics) == self.size and statistics.shape[1] == chosen.width, "a row for each candidate")
        self.arrays = (line_offsets, features, statistics)
        self.pool = Pool(
            len(line_offsets) - 1, len(features), &line_offsets[0], &features[0, 0], &statistics[0, 0], chosen
        )

    def model_scores(self, const double[::1] weights):
        require(len(weights) == self.pool.feature_count, "a weight for each feature")
        cdef float[::1] scores = np.empty(self.size, np.float32)
        with nogil:
            ScorePool(self.pool, &weights[0], &scores[0])
        return scores.base

    def score(self, const double[::1] weights):
        require(len(weights) == self.pool.feature_count, "a weight for each feature")
        cdef double score
        with nogil:
            score = ScoreWinners(self.pool, &weights[0])
        return score

    def surface(self, const float[::1] intercepts, const float[::1] slopes, double low, double high):
        require(len(intercepts) == len(slopes) == self.size, "an intercept and a slope for each candidate")
        require(0 < high - low < np.inf, "a finite range of steps")
        cdef Surface surface
        with nogil:
            surface = TraceSurface(self.pool, &intercepts[0], &slopes[0], low, high)
        return as_array(surface.edges), as_array(surface.scores)

    def mira_epoch(
        self,
        const int64_t[::1] order,
        double max_step,
        double decay,
        double[::1] weights,
        double[::1] weight_sum,
        double[::1] background,
    ):
        require(np.array_equal(np.sort(order), np.arange(self.pool.lines)), "each line once")
        require(len(weights) == len(weight_sum) == self.pool.feature_count, "a weight for each feature")
        require(len(background) == self.pool.metric.width, "one row of background statistics")
        cdef MiraState state = MiraState(&weights[0], &weight_sum[0], &background[0])
        with nogil:
            MiraEpoch(self.pool, &order[0], max_step, decay, state)


cdef as_array(vector[double]& values):
    cdef double[::1] copy = np.empty(values.size())
    cdef size_t i
    for i in range(values.size()):
        copy[i] = values[i]
    return copy.base
