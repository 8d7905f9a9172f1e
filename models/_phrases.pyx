"""Counting, merging and scoring phrase pairs."""

include "native.pxi"
include "phrases.pxi"


cdef extern from "phrases/score.hh" namespace "topicbtg" nogil:
    cdef struct Option:
        pass

    cdef struct PhraseSide:
        const uint32_t* text
        const uint32_t* positions
        const int64_t* level_offsets
        const uint32_t* counts
        const uint32_t* partners
        const uint8_t* kinds
        const uint32_t* twins

    cdef struct TableLimits:
        int options
        int singleton_length

    vector[PairCount] CountPairs(
        const AlignedCorpus&, NgramIds, NgramIds, const float*, const float*, int64_t, int64_t
    ) except +
    int64_t MergePairCounts(vector[PairCounts], PairCount*) except +
    void ScorePairs(
        PairCounts, const PhraseSide&, const PhraseSide&, TableLimits, vector[Option]&, vector[uint32_t]&
    ) except +


PAIR_COUNT = np.dtype([
    ("source", "u4"), ("target", "u4"), ("count", "u4"), ("lexical", "u2", 2), ("monotone", "u4", 2),
    ("swapped", "u4", 2),
])


def count_pairs(corpus, links, source_index, target_index, source_word_costs, target_word_costs, shard):
    cdef AlignedCorpus aligned = view_corpus(corpus, links)
    cdef NgramIds source = view_ngrams(source_index), target = view_ngrams(target_index)
    cdef const float* source_costs = <const float*>address(source_word_costs, np.float32)
    cdef const float* target_costs = <const float*>address(target_word_costs, np.float32)
    cdef int64_t first = shard.start, last = shard.stop
    cdef vector[PairCount] pairs
    with nogil:
        pairs = CountPairs(aligned, source, target, source_costs, target_costs, first, last)
    return copy_out(pairs.data(), pairs.size(), PAIR_COUNT)


def merge_pairs(shards):
    cdef vector[PairCounts] views
    for shard in shards:
        views.push_back(view_pairs(shard))
    merged = np.empty(sum(map(len, shards)), PAIR_COUNT)
    cdef PairCount* out = <PairCount*>address(merged, PAIR_COUNT)
    cdef int64_t count
    with nogil:
        count = MergePairCounts(views, out)
    return merged[:count]


cdef PhraseSide view_side(side, kinds, twins) except *:
    cdef PhraseSide view
    view.text = <const uint32_t*>address(side.index.ids, np.uint32)
    view.positions = <const uint32_t*>address(side.index.positions, np.uint32)
    view.level_offsets = <const int64_t*>address(side.index.level_offsets, np.int64)
    view.counts = <const uint32_t*>address(side.counts, np.uint32)
    view.partners = <const uint32_t*>address(side.partners, np.uint32)
    view.kinds = <const uint8_t*>address(kinds, np.uint8)
    view.twins = <const uint32_t*>address(twins, np.uint32)
    return view


def score_pairs(counts, kinds, twins, int option_limit, int singleton_length, option_type):
    if option_type.itemsize != sizeof(Option):
        raise TypeError("the option record differs from the kernel's")
    cdef PairCounts pairs = view_pairs(counts.pairs)
    cdef PhraseSide source = view_side(counts.source, kinds[0], twins[0])
    cdef PhraseSide target = view_side(counts.target, kinds[1], twins[1])
    cdef TableLimits limits
    limits.options, limits.singleton_length = option_limit, singleton_length
    cdef vector[Option] options
    cdef vector[uint32_t] sources
    with nogil:
        ScorePairs(pairs, source, target, limits, options, sources)
    return copy_out(options.data(), options.size(), option_type), copy_out(sources.data(), sources.size(), np.uint32)
