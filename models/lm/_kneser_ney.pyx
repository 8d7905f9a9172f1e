"""The steps of estimating a language model, each on one part of the text or of its n-grams."""

include "native.pxi"

from libcpp.string cimport string


cdef extern from "kneser_ney/arpa.hh" namespace "topicbtg" nogil:
    const int kHighestOrder, kDiscountedCounts

    cdef struct Row:
        pass

    cdef struct Entry:
        pass

    cdef struct Shape:
        int order
        uint32_t vocabulary_size

    cdef struct Smoothing:
        const double* discounts
        const int64_t* minimum_counts
        const double* unigrams

    cdef struct Spellings:
        const char* text
        const int64_t* starts

    void MakeRows(const uint32_t*, const int64_t*, int64_t, Shape, Row*)
    void CountRows(Row*, size_t, Shape, int64_t*, vector[uint32_t]&) except +
    void EstimateRows(const Row*, size_t, Shape, Smoothing, vector[Entry]&) except +
    size_t JoinEntries(Entry*, size_t)
    int64_t FormatEntries(const Entry*, size_t, int, Spellings, string&) except +


ROW = np.dtype([("key", "u4"), ("rest", "u4", kHighestOrder - 1)])
ENTRY = np.dtype([("key", "u4"), ("rest", "u4", kHighestOrder - 1), ("probability", "f4"), ("backoff", "f4")])


def make_rows(sentences, Shape shape):
    cdef Sentences text = view_sentences(sentences)
    cdef int64_t count = len(sentences)
    rows = np.empty(len(sentences.words) + count, ROW)
    cdef Row* out = <Row*>address(rows, ROW)
    with nogil:
        MakeRows(text.words, text.offsets, count, shape, out)
    return rows


def count_rows(rows, Shape shape):
    cdef Row* first = <Row*>address(rows, ROW)
    cdef size_t size = len(rows)
    with_count = np.zeros((shape.order, kDiscountedCounts), np.int64)
    cdef int64_t* counts = <int64_t*>address(with_count, np.int64)
    cdef vector[uint32_t] words
    with nogil:
        CountRows(first, size, shape, counts, words)
    return with_count, copy_out(words.data(), words.size(), np.uint32)


def estimate_rows(rows, Shape shape, discounts, minimum_counts, unigrams):
    cdef const Row* first = <const Row*>address(rows, ROW)
    cdef size_t size = len(rows)
    cdef Smoothing smoothing = Smoothing(
        <const double*>address(discounts, np.float64),
        <const int64_t*>address(minimum_counts, np.int64),
        <const double*>address(unigrams, np.float64),
    )
    cdef vector[Entry] entries
    with nogil:
        EstimateRows(first, size, shape, smoothing, entries)
    return copy_out(entries.data(), entries.size(), ENTRY)


def join_entries(entries):
    cdef Entry* first = <Entry*>address(entries, ENTRY)
    cdef size_t size = len(entries)
    with nogil:
        size = JoinEntries(first, size)
    return entries[:size]


def format_entries(entries, int length, spelling_text, spelling_starts):
    cdef const Entry* first = <const Entry*>address(entries, ENTRY)
    cdef size_t size = len(entries)
    cdef Spellings spellings = Spellings(
        <const char*>address(spelling_text, np.uint8), <const int64_t*>address(spelling_starts, np.int64)
    )
    cdef string lines
    cdef int64_t count
    with nogil:
        count = FormatEntries(first, size, length, spellings, lines)
    return count, <bytes>lines
