# cython: language_level=3, boundscheck=False, wraparound=False
"""The native TBRAE scorer, on batches of phrases."""

import numpy as np

from libc.stdint cimport int64_t, uint32_t


cdef extern from "tbrae/scorer.hh" namespace "topicbtg" nogil:
    cdef cppclass TbraeScorer:
        TbraeScorer(int, int, int, int, const float*, const float*, const float*, int) except +
        int width()
        int topics()
        void SourceHalf(const uint32_t*, int, float*) except +
        void TargetHalf(const uint32_t*, int, float*) except +
        void Context(const float*, float*)
        void Source(const float*, const float*, float*)
        void Cosines(const float*, const float*, const float*, float*)


cdef class Scorer:
    cdef TbraeScorer* scorer
    cdef object parameters  # Owns the word vectors that the scorer points into.

    def __cinit__(self, parameters, int max_lanes=16):
        cdef const float[:, ::1] source_words = parameters.source_words
        cdef const float[:, ::1] target_words = parameters.target_words
        cdef const float[::1] weights = parameters.packed_weights
        self.parameters = parameters
        self.scorer = new TbraeScorer(
            parameters.dimension, parameters.topics, parameters.source_rows, parameters.target_rows,
            &source_words[0, 0], &target_words[0, 0], &weights[0], max_lanes,
        )

    def __dealloc__(self):
        del self.scorer

    @property
    def width(self):
        return self.scorer.width()

    def source_halves(self, words, starts, lengths):
        return self._halves(True, words, starts, lengths)

    def target_halves(self, words, starts, lengths):
        return self._halves(False, words, starts, lengths)

    cdef _halves(self, bint is_source, const uint32_t[::1] words, starts, lengths):
        starts = np.ascontiguousarray(starts, dtype=np.int64)
        lengths = np.ascontiguousarray(lengths, dtype=np.int64)
        if starts.shape != lengths.shape:
            raise ValueError(f"{len(starts)} starts were given for {len(lengths)} lengths")
        if ((starts < 0) | (lengths < 0) | (starts > words.shape[0] - lengths)).any():
            raise ValueError(f"a phrase lies outside the {words.shape[0]} words given")
        halves = np.empty((len(starts), self.width), dtype=np.float32)
        cdef const int64_t[::1] start = starts
        cdef const int64_t[::1] length = lengths
        cdef float[:, ::1] out = halves
        cdef Py_ssize_t i
        with nogil:
            for i in range(start.shape[0]):
                if is_source:
                    self.scorer.SourceHalf(&words[start[i]], <int>length[i], &out[i, 0])
                else:
                    self.scorer.TargetHalf(&words[start[i]], <int>length[i], &out[i, 0])
        return halves

    def cosines(
        self, const float[:, ::1] source_halves, const float[:, ::1] target_halves, const float[::1] topics
    ):
        cdef Py_ssize_t i, count = source_halves.shape[0]
        cdef int width = self.scorer.width()
        if target_halves.shape[0] != count or not source_halves.shape[1] == target_halves.shape[1] == width:
            raise ValueError(f"both sets of halves must have shape ({count}, {width})")
        if self.scorer.topics() and topics.shape[0] != self.scorer.topics():
            raise ValueError(f"{topics.shape[0]} topics were given to a model of {self.scorer.topics()}")
        cosines = np.empty((count, 2), dtype=np.float32)
        cdef float[:, ::1] out = cosines
        cdef float[::1] context = np.empty(2 * width, dtype=np.float32)
        cdef float[::1] source = np.empty(2 * width, dtype=np.float32)
        with nogil:
            self.scorer.Context(&topics[0], &context[0])
            for i in range(count):
                self.scorer.Source(&source_halves[i, 0], &context[0], &source[0])
                self.scorer.Cosines(&source[0], &target_halves[i, 0], &context[0], &out[i, 0])
        return cosines
