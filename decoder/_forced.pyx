"""Leave-one-out forced decoding of one shard."""

include "native.pxi"
include "phrases.pxi"


cdef extern from "forced/derive.hh" namespace "topicbtg" nogil:
    cdef struct UnprunedTable:
        PairCounts pairs
        const uint32_t* targets
        const int64_t* first_pair
        const uint32_t* source_counts
        const uint32_t* target_counts
        NgramIds source
        NgramIds target

    cdef struct ForcedSettings:
        float direct, inverse, direct_lexical, inverse_lexical, phrase, inversion
        int beam, span_limit

    cdef struct UsedPair:
        pass

    int64_t Derive(
        const AlignedCorpus&, const UnprunedTable&, const ForcedSettings&, int64_t, int64_t, vector[UsedPair]&
    ) except +


def derive(corpus, links, counts, targets, first_pair, ForcedSettings settings, shard):
    cdef AlignedCorpus aligned = view_corpus(corpus, links)
    cdef UnprunedTable table
    table.pairs = view_pairs(counts.pairs)
    table.targets = <const uint32_t*>address(targets, np.uint32)
    table.first_pair = <const int64_t*>address(first_pair, np.int64)
    table.source_counts = <const uint32_t*>address(counts.source.counts, np.uint32)
    table.target_counts = <const uint32_t*>address(counts.target.counts, np.uint32)
    table.source = view_ngrams(counts.source.index)
    table.target = view_ngrams(counts.target.index)
    cdef int64_t first = shard.start, last = shard.stop, derived
    cdef vector[UsedPair] used
    with nogil:
        derived = Derive(aligned, table, settings, first, last, used)
    return derived, copy_out(used.data(), 3 * used.size(), np.uint32).reshape(-1, 3)
