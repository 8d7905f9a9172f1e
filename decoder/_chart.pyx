# cython: boundscheck=False, wraparound=False, cdivision=True
"""The decoder's native objects. The GIL is dropped once for each batch of lines."""

include "native.pxi"

from cython.operator cimport dereference
from kernels cimport *

include "cky.pxi"
include "forced_cky.pxi"


cdef class Model:
    """Features with their weights, and the phrase table. Each Searcher starts as a copy of it."""

    cdef Features* features
    cdef Options* options
    cdef object arrays
    cdef size_t feature_count

    def __cinit__(self, arrays, weights, int option_limit, float option_threshold, bint keeps_meaning):
        cdef Resources resources
        cdef Weights named
        add_arrays(resources, arrays)
        named.names = [name.encode() for name in weights]
        named.values = list(weights.values())
        self.arrays = dict(arrays)
        self.feature_count = len(weights)
        self.features = new Features(resources, named)
        named.RequireAllFound()
        self.options = new Options(resources, option_limit, option_threshold, keeps_meaning)

    def __dealloc__(self):
        del self.features
        del self.options


cdef class Searcher:
    """The memory and caches of one thread."""

    cdef Model model
    cdef Chart* chart
    cdef Parser parser
    cdef Translations translations
    cdef size_t cache_bytes
    cdef readonly size_t evictions

    def __cinit__(self, Model model, Limits limits, size_t cache_bytes):
        self.model = model
        self.cache_bytes = cache_bytes
        self.chart = new Chart(dereference(model.features), dereference(model.options))
        self.parser = Parser(limits)
        self.parser.chart = self.chart

    def __dealloc__(self):
        del self.chart

    def decode(
        self,
        tokens,
        const int64_t[::1] sentence_offsets,
        const int64_t[::1] line_offsets,
        document_arrays,
        uint32_t count,
        bint with_features,
        bint with_leaves,
        bint with_alternatives,
        bint with_verdicts,
    ):
        cdef const Token* text = token_address(tokens)
        self.begin_document(document_arrays)
        cdef int64_t line, number
        cdef Sentence sentence
        with nogil:
            self.translations.Reset(
                count, self.model.feature_count if with_features else 0, with_leaves, with_alternatives, with_verdicts
            )
            for line in range(line_offsets.shape[0] - 1):
                for number in range(line_offsets[line], line_offsets[line + 1]):
                    self.limit_caches()
                    sentence.tokens = text + sentence_offsets[number]
                    sentence.length = sentence_offsets[number + 1] - sentence_offsets[number]
                    self.translations.AddSentence(dereference(self.chart), self.search(sentence, count > 1), sentence.length)
                self.translations.EndLine()
        return self.lines()

    def force(self, tokens, int64_t first, int length, document_arrays, const uint32_t[::1] reference, const uint32_t[::1] starts):
        cdef Sentence sentence = Sentence(token_address(tokens) + first, length)
        cdef ForcedChart forced
        cdef Range goals
        cdef uint32_t goal
        self.begin_document(document_arrays)
        with nogil:
            self.limit_caches()
            self.chart.BeginSentence(sentence, False, False)
            forced.Reset(dereference(self.chart), length, &reference[0], reference.shape[0])
            goals = parse_forced(self.parser, &forced, sentence, starts)
            self.translations.Reset(1, self.model.feature_count, True, False, False)
            for goal in range(goals.begin, goals.end):
                self.translations.AddSentence(dereference(self.chart), forced.items[goal].hypothesis.edge, length)
                self.translations.EndLine()
        return (
            self.lines(),
            [(forced.items[goal].first, forced.items[goal].last) for goal in range(goals.begin, goals.end)],
            copy_out(forced.source_matched.data(), forced.source_matched.size(), np.bool_),
            copy_out(forced.reference_matched.data(), forced.reference_matched.size(), np.bool_),
        )

    def forest(self, tokens, int64_t first, int length, document_arrays):
        cdef Sentence sentence = Sentence(token_address(tokens) + first, length)
        cdef ForestExport exported
        self.begin_document(document_arrays)
        with nogil:
            self.limit_caches()
            exported.Read(dereference(self.chart), self.search(sentence, True), self.model.feature_count)
        return (
            copy_out(exported.edges.data(), sizeof(ExportedEdge) // sizeof(uint32_t) * exported.edges.size(), np.uint32),
            copy_out(exported.words.data(), exported.words.size(), np.uint32),
            copy_out(exported.features.data(), exported.features.size(), np.float32),
        )

    cdef tuple lines(self):
        cdef Candidates* lines = &self.translations.lines
        return (
            copy_out(lines.group_offsets.data(), lines.group_offsets.size(), np.int64),
            copy_out(lines.word_offsets.data(), lines.word_offsets.size(), np.int64),
            copy_out(lines.words.data(), lines.words.size(), np.uint32),
            copy_out(lines.scores.data(), lines.scores.size(), np.float32),
            copy_out(lines.features.data(), lines.features.size(), np.float32),
            copy_out(lines.leaf_offsets.data(), lines.leaf_offsets.size(), np.int64),
            copy_out(lines.leaves.data(), sizeof(Leaf) // sizeof(uint32_t) * lines.leaves.size(), np.uint32),
        )

    def score_phrase(self, tokens, document_arrays):
        cdef Sentence sentence
        sentence.tokens, sentence.length = token_address(tokens), len(tokens)
        self.begin_document(document_arrays)
        self.limit_caches()
        self.chart.BeginSentence(sentence, False, False)
        self.translations.alternatives.Reset(self.model.feature_count)
        self.translations.alternatives.AddPhrase(dereference(self.chart), sentence.length)

    def alternatives(self):
        cdef Candidates* found = &self.translations.alternatives.found
        return (
            copy_out(found.group_offsets.data(), found.group_offsets.size(), np.int64),
            copy_out(found.word_offsets.data(), found.word_offsets.size(), np.int64),
            copy_out(found.words.data(), found.words.size(), np.uint32),
            copy_out(found.features.data(), found.features.size(), np.float32),
        )

    cdef int64_t search(self, Sentence sentence, bint alternatives) except -1 nogil:
        """Returns the goal hypothesis. If every one in the beam changes a negation, searches again more strictly."""
        cdef int64_t goal
        cdef int strict
        for strict in range(2):
            self.chart.BeginSentence(sentence, alternatives, strict)
            goal = self.parser.parse(sentence)
            if goal != NO_GOAL:
                return goal
        raise ValueError("the model gives scores that are not numbers")

    cdef int begin_document(self, arrays) except -1:
        cdef Resources document
        cdef bint has_given_values = "given.values" in arrays
        add_arrays(document, arrays)
        with nogil:
            if has_given_values:
                self.forget()  # the cached options were scored with another document's
            self.chart.features.BeginDocument(document)
            self.chart.options.BeginDocument(document)
        return 0

    cdef int limit_caches(self) except -1 nogil:
        if self.chart.options.Bytes() + self.chart.features.CacheBytes() > self.cache_bytes:
            self.evictions += 1
            self.forget()
        return 0

    cdef int forget(self) except -1 nogil:
        self.chart.options.Forget()
        self.chart.features.Forget()
        return 0


cdef const Token* token_address(tokens) except? NULL:
    if tokens.itemsize != sizeof(Token):
        raise TypeError("the token record differs from the kernel's")
    return <const Token*>address(tokens, tokens.dtype)


cdef int add_arrays(Resources& resources, arrays) except -1:
    for name, array in arrays.items():
        resources.Add(name.encode(), address(array, array.dtype), array.nbytes)
    return 0
