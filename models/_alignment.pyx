# cython: boundscheck=False, wraparound=False
"""The Gibbs sampler and grow-diag-final-and."""

include "native.pxi"

from cython.operator cimport dereference


cdef extern from "alignment/sampler.hh" namespace "topicbtg" nogil:
    cdef enum AlignmentModel:
        pass

    cdef cppclass NativeGrid "topicbtg::Grid":
        NativeGrid(Sentences, Sentences, int64_t, uint32_t) except +
        vector[int64_t] offsets

    cdef cppclass NativeSampler "topicbtg::Sampler":
        NativeSampler(const NativeGrid&, bint, uint64_t, uint64_t) except +
        void Sweep(AlignmentModel, uint8_t*, float) except +


cdef extern from "alignment/symmetrize.hh" namespace "topicbtg" nogil:
    void Symmetrize(const uint16_t*, int, int, int, vector[Link]&) except +


cdef class Grid:
    cdef NativeGrid* native
    cdef object sides

    def __cinit__(self, source, target, uint32_t vocabulary_size):
        self.sides = (source, target)
        self.native = new NativeGrid(view_sentences(source), view_sentences(target), len(source), vocabulary_size)

    def __dealloc__(self):
        del self.native

    @property
    def cells(self):
        return self.native.offsets.back()


cdef class Sampler:
    cdef NativeSampler* native
    cdef Grid grid

    def __cinit__(self, Grid grid, bint generate_source, uint64_t seed, uint64_t chain):
        self.grid = grid
        with nogil:
            self.native = new NativeSampler(dereference(grid.native), generate_source, seed, chain)

    def __dealloc__(self):
        del self.native

    def sweep(self, int model, votes=None, float weight=0):
        cdef uint8_t* cells = NULL
        if votes is not None:
            cells = <uint8_t*>address(votes, np.uint8)
        with nogil:
            self.native.Sweep(<AlignmentModel>model, cells, weight)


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
