"""Extracting, summing, scoring and listing phrase pairs."""

include "native.pxi"

from cython.operator cimport dereference
from libcpp.memory cimport unique_ptr
from libcpp.string cimport string


cdef extern from "phrases/extract.hh" namespace "topicbtg" nogil:
    cdef struct Sighting:
        pass

    cdef struct ShardSide:
        int64_t start
        const float* word_costs

    int64_t ExtractPairs(
        const AlignedCorpus&, ShardSide, ShardSide, int, int64_t, int64_t, size_t, vector[Sighting]&
    ) except +


cdef extern from "phrases/score.hh" namespace "topicbtg" nogil:
    cdef struct PairCount:
        pass

    cdef struct PairTotals:
        pass

    cdef struct Option:
        pass

    cdef struct PhraseSide:
        const uint32_t* text
        const uint8_t* kinds
        const uint32_t* twins

    cdef struct TableLimits:
        int longest, options, singleton_length

    cdef cppclass ScoredPhrases:
        vector[uint32_t] words
        vector[uint16_t] option_counts
        vector[Option] options

    Sighting* CombineSightings(Sighting*, Sighting*)
    void SumSightings(Sighting*, Sighting*, const uint32_t*, vector[PairCount]&, PairTotals&) except +
    void ScorePairs(
        const PairCount*, const PairCount*, const PairTotals&, const PhraseSide&, const PhraseSide&, TableLimits,
        ScoredPhrases&
    ) except +


cdef extern from "phrases/moses_lines.hh" namespace "topicbtg" nogil:
    cdef struct TrieNode:
        pass

    cdef struct TableView:
        const TrieNode* nodes
        const Option* options
        const uint32_t* target_text
        size_t node_count, option_count, target_words

    cdef cppclass WordList:
        WordList(const char*, size_t) except +

    cdef cppclass MosesLines:
        MosesLines(TableView, const WordList&, const WordList&, const WordList&) except +
        const string& Next() except +


SIGHTING = np.dtype([("key", "u8"), ("rest", f"V{sizeof(Sighting) - 8}")])
PAIR_COUNT = np.dtype([("key", "u8"), ("rest", f"V{sizeof(PairCount) - 8}")])


def extract_pairs(shard, links, starts, word_costs, int longest, int64_t first, size_t enough):
    cdef AlignedCorpus aligned = view_corpus(shard, links)
    cdef ShardSide source = ShardSide(starts[0], <const float*>address(word_costs[0], np.float32))
    cdef ShardSide target = ShardSide(starts[1], <const float*>address(word_costs[1], np.float32))
    cdef int64_t last = len(shard)
    cdef vector[Sighting] sightings
    with nogil:
        # Pages that are never written cost nothing, and growing would copy.
        sightings.reserve(2 * enough)
        first = ExtractPairs(aligned, source, target, longest, first, last, enough, sightings)
    return copy_out(sightings.data(), sightings.size(), SIGHTING), first


def combine_sightings(sightings):
    cdef Sighting* first = <Sighting*>address(sightings, SIGHTING)
    cdef size_t count = len(sightings)
    with nogil:
        count = CombineSightings(first, first + count) - first
    return sightings[:count]


def sum_sightings(sightings, source_text):
    cdef Sighting* first = <Sighting*>address(sightings, SIGHTING)
    cdef size_t count = len(sightings)
    cdef const uint32_t* text = NULL
    if source_text is not None:
        text = <const uint32_t*>address(source_text, np.uint32)
    totals = np.zeros(sizeof(PairTotals) // 8, np.int64)
    cdef PairTotals* sums = <PairTotals*>address(totals, np.int64)
    cdef vector[PairCount] pairs
    with nogil:
        SumSightings(first, first + count, text, pairs, sums[0])
    return copy_out(pairs.data(), pairs.size(), PAIR_COUNT), totals


cdef PhraseSide view_side(side) except *:
    return PhraseSide(
        <const uint32_t*>address(side.text.mapped, np.uint32),
        <const uint8_t*>address(side.kinds.mapped, np.uint8),
        <const uint32_t*>address(side.twins.mapped, np.uint32),
    )


def score_pairs(pairs, totals, source_side, target_side, TableLimits limits, option_type):
    require_size(option_type, sizeof(Option))
    cdef const PairCount* first = <const PairCount*>address(pairs, PAIR_COUNT)
    cdef size_t count = len(pairs)
    cdef const PairTotals* sums = <const PairTotals*>address(totals, np.int64)
    cdef PhraseSide source = view_side(source_side), target = view_side(target_side)
    cdef ScoredPhrases out
    with nogil:
        ScorePairs(first, first + count, sums[0], source, target, limits, out)
    return (
        copy_out(out.words.data(), out.words.size(), np.uint32).reshape(-1, limits.longest),
        copy_out(out.option_counts.data(), out.option_counts.size(), np.uint16),
        copy_out(out.options.data(), out.options.size(), option_type),
    )


cdef WordList* new_word_list(stored) except NULL:
    return new WordList(<const char*>address(stored, np.uint8), stored.nbytes)


def moses_blocks(table, source_words, target_words, probabilities):
    require_size(table.nodes.dtype, sizeof(TrieNode))
    require_size(table.options.dtype, sizeof(Option))
    cdef TableView view = TableView(
        <const TrieNode*>address(table.nodes, table.nodes.dtype),
        <const Option*>address(table.options, table.options.dtype),
        <const uint32_t*>address(table.target_text, np.uint32),
        len(table.nodes), len(table.options), len(table.target_text),
    )
    cdef unique_ptr[WordList] source, target, texts
    cdef unique_ptr[MosesLines] lines
    source.reset(new_word_list(source_words))
    target.reset(new_word_list(target_words))
    texts.reset(new_word_list(probabilities))
    lines.reset(new MosesLines(view, dereference(source), dereference(target), dereference(texts)))
    cdef string block = lines.get().Next()
    while not block.empty():
        yield block
        block = lines.get().Next()
