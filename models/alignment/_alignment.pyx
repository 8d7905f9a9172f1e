# cython: boundscheck=False, wraparound=False
"""The Gibbs sampler and grow-diag-final-and."""

include "native.pxi"

from cython.operator cimport dereference


cdef extern from "alignment/sampler.hh" namespace "topicbtg" nogil:
    cdef enum AlignmentModel:
        pass

    cdef cppclass NativeGrid "topicbtg::Grid":
        NativeGrid(Sentences, Sentences, int64_t, uint32_t) except +
        uint32_t vocabulary_size, pair_count

    cdef cppclass NativeCellNumbering "topicbtg::CellNumbering":
        NativeCellNumbering(const NativeGrid&) except +
        void Number(int64_t, int64_t, uint32_t*) except +

    cdef cppclass NativeSampler "topicbtg::Sampler":
        NativeSampler(const NativeGrid&, bint, uint64_t, uint64_t) except +
        void Sweep(AlignmentModel, int64_t, int64_t, const uint32_t*, uint8_t*, float) except +


cdef extern from "alignment/symmetrize.hh" namespace "topicbtg" nogil:
    void Symmetrize(const uint16_t*, int, int, int, vector[Link]&) except +


cdef class Grid:
    cdef NativeGrid* native
    cdef readonly object source, target

    def __cinit__(self, source, target, uint32_t vocabulary_size):
        self.source, self.target = source, target
        cdef Sentences sources = view_sentences(source), targets = view_sentences(target)
        cdef int64_t count = len(source)
        with nogil:
            self.native = new NativeGrid(sources, targets, count, vocabulary_size)

    def __dealloc__(self):
        del self.native

    @property
    def vocabulary_size(self):
        return self.native.vocabulary_size

    @property
    def pair_count(self):
        return self.native.pair_count


cdef class CellNumbering:
    cdef NativeCellNumbering* native
    cdef Grid grid

    def __cinit__(self, Grid grid):
        self.grid = grid
        with nogil:
            self.native = new NativeCellNumbering(dereference(grid.native))

    def __dealloc__(self):
        del self.native

    def number(self, sentences, uint32_t[::1] pairs):
        cdef int64_t first = sentences.start, last = sentences.stop
        with nogil:
            self.native.Number(first, last, &pairs[0])


cdef class Sampler:
    cdef NativeSampler* native
    cdef Grid grid

    def __cinit__(self, Grid grid, bint generate_source, uint64_t seed, uint64_t chain):
        self.grid = grid
        with nogil:
            self.native = new NativeSampler(dereference(grid.native), generate_source, seed, chain)

    def __dealloc__(self):
        del self.native

    def sweep(self, int model, sentences, const uint32_t[::1] pairs, votes=None, float weight=0):
        cdef int64_t first = sentences.start, last = sentences.stop
        cdef uint8_t* cells = NULL
        if votes is not None:
            cells = <uint8_t*>address(votes, np.uint8)
        with nogil:
            self.native.Sweep(<AlignmentModel>model, first, last, &pairs[0], cells, weight)


def symmetrize(
    const uint16_t[::1] votes,
    int quorum,
    const int64_t[::1] source_lengths,
    const int64_t[::1] target_lengths,
):
    cdef vector[Link] links
    offsets = np.zeros(source_lengths.shape[0] + 1, np.int64)
    cdef int64_t[::1] ends = offsets
    cdef int64_t sentence, cell = 0
    with nogil:
        for sentence in range(source_lengths.shape[0]):
            Symmetrize(&votes[cell], quorum, source_lengths[sentence], target_lengths[sentence], links)
            cell += source_lengths[sentence] * target_lengths[sentence]
            ends[sentence + 1] = links.size()
    return copy_out(links.data(), 2 * links.size(), np.uint16).reshape(-1, 2), offsets
