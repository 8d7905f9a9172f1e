"""Leave-one-out forced decoding of one shard, and the table that it reads."""

include "native.pxi"


cdef extern from "forced/derive.hh" namespace "topicbtg" nogil:
    cdef struct PairCount:
        pass

    cdef struct SourcePhrase:
        pass

    cdef struct Translation:
        pass

    cdef cppclass TablePart:
        vector[uint64_t] source_hashes, target_hashes
        vector[SourcePhrase] sources
        vector[Translation] translations

    cdef struct UnprunedTable:
        const int64_t* directory
        int directory_bits
        const uint64_t* source_hashes
        const uint64_t* target_hashes
        const SourcePhrase* sources
        const Translation* translations
        int longest

    cdef struct ForcedSettings:
        float direct, inverse, direct_lexical, inverse_lexical, phrase, inversion
        int beam, span_limit

    cdef struct UsedPair:
        pass

    void IndexPairs(PairCount*, PairCount*, const uint32_t*, TablePart&) except +
    void CommonestTranslations(const UnprunedTable&, const uint32_t*, int64_t, size_t, vector[int64_t]&) except +
    int64_t Derive(
        const AlignedCorpus&, int64_t, const UnprunedTable&, const ForcedSettings&, vector[UsedPair]&
    ) except +


def index_pairs(pairs, target_text, source_type, translation_type):
    require_size(pairs.dtype, sizeof(PairCount))
    require_size(source_type, sizeof(SourcePhrase))
    require_size(translation_type, sizeof(Translation))
    cdef PairCount* first = <PairCount*>address(pairs, pairs.dtype)
    cdef size_t count = len(pairs)
    cdef const uint32_t* text = <const uint32_t*>address(target_text, np.uint32)
    cdef TablePart part
    with nogil:
        IndexPairs(first, first + count, text, part)
    return [
        copy_out(part.source_hashes.data(), part.source_hashes.size(), np.uint64),
        copy_out(part.target_hashes.data(), part.target_hashes.size(), np.uint64),
        copy_out(part.sources.data(), part.sources.size(), source_type),
        copy_out(part.translations.data(), part.translations.size(), translation_type),
    ]


cdef UnprunedTable view_table(table) except *:
    sources, translations = table.sources.mapped, table.translations.mapped
    return UnprunedTable(
        <const int64_t*>address(table.directory.mapped, np.int64),
        (len(table.directory.mapped) - 1).bit_length() - 1,
        <const uint64_t*>address(table.source_hashes.mapped, np.uint64),
        <const uint64_t*>address(table.target_hashes.mapped, np.uint64),
        <const SourcePhrase*>address(sources, sources.dtype),
        <const Translation*>address(translations, translations.dtype),
        table.longest,
    )


def commonest_translations(table, target_text, const int64_t[:] sources, size_t limit):
    cdef UnprunedTable view = view_table(table)
    cdef const uint32_t* text = <const uint32_t*>address(target_text, np.uint32)
    cdef vector[int64_t] offsets = [0], translations
    for i in range(len(sources)):
        CommonestTranslations(view, text, sources[i], limit, translations)
        offsets.push_back(translations.size())
    return (
        copy_out(offsets.data(), offsets.size(), np.int64),
        copy_out(translations.data(), translations.size(), np.int64),
    )


def derive(shard, links, table, ForcedSettings settings):
    cdef AlignedCorpus aligned = view_corpus(shard, links)
    cdef UnprunedTable view = view_table(table)
    cdef int64_t sentences = len(shard), derived
    cdef vector[UsedPair] used
    with nogil:
        derived = Derive(aligned, sentences, view, settings, used)
    return derived, copy_out(used.data(), 3 * used.size(), np.int64).reshape(-1, 3)
