"""Extraction of reordering examples."""

include "native.pxi"


cdef extern from "reordering/examples.hh" namespace "topicbtg" nogil:
    cdef struct ReorderingExample:
        pass

    cdef enum ExampleRule:
        kExtremes
        kSampled

    vector[ReorderingExample] ExtractExamples(
        const AlignedCorpus&, int64_t, int64_t, ExampleRule, int, int, uint64_t
    ) except +


EXAMPLE = np.dtype(
    [("sentence", "u4"), ("begin", "u4"), ("split", "u4"), ("end", "u4"), ("target", "u4", 4), ("inverted", "u4")]
)


def extract_examples(corpus, links, bint extremes, int widest, int draws, uint64_t seed, shard):
    cdef AlignedCorpus aligned = view_corpus(corpus, links)
    cdef int64_t first = shard.start, last = shard.stop
    cdef vector[ReorderingExample] examples
    with nogil:
        examples = ExtractExamples(aligned, first, last, kExtremes if extremes else kSampled, widest, draws, seed)
    return copy_out(examples.data(), examples.size(), EXAMPLE)
