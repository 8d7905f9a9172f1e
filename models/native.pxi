# What every extension needs to hand numpy arrays to the kernels and take their results back.
from libc.stdint cimport int64_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcpy
from libcpp.vector cimport vector

import numpy as np


cdef extern from "common/corpus.hh" namespace "topicbtg" nogil:
    cdef struct Sentences:
        const uint32_t* words
        const int64_t* offsets

    cdef struct Link:
        uint16_t source
        uint16_t target

    cdef struct AlignedCorpus:
        Sentences source
        Sentences target
        const Link* links
        const int64_t* link_offsets


cdef inline const void* address(array, dtype) except? NULL:
    """The first byte of a contiguous array, which the caller keeps alive."""
    if array.dtype != dtype or not array.flags.c_contiguous:
        raise TypeError(f"expected a contiguous array of {np.dtype(dtype)}, not {array.dtype}")
    return <const void*><size_t>array.__array_interface__["data"][0]


cdef inline void require_size(dtype, size_t size) except *:
    if dtype.itemsize != size:
        raise TypeError(f"the record {dtype} differs from the kernel's")


cdef inline object copy_out(const void* items, size_t count, dtype):
    array = np.empty(count, dtype)
    if count:
        memcpy(<void*>address(array, array.dtype), items, array.nbytes)
    return array


cdef inline Sentences view_sentences(sentences) except *:
    cdef Sentences view
    view.words = <const uint32_t*>address(sentences.words, np.uint32)
    view.offsets = <const int64_t*>address(sentences.offsets, np.int64)
    return view


cdef inline AlignedCorpus view_corpus(corpus, links) except *:
    cdef AlignedCorpus view
    view.source = view_sentences(corpus.source)
    view.target = view_sentences(corpus.target)
    view.links = <const Link*>address(links.pairs, np.uint16)
    view.link_offsets = <const int64_t*>address(links.offsets, np.int64)
    return view
