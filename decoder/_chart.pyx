# cython: boundscheck=False, wraparound=False, cdivision=True
"""The CKY loop: cube pruning over BTG's lexical, straight and inverted rules, without the GIL."""

include "native.pxi"

from cython.operator cimport dereference
from kernels cimport *

cdef enum:
    POPS_PER_HYPOTHESIS = 3
    CACHE_BYTES = 24 << 20


# decoder/search.py explains these.
cdef struct Limits:
    int span_limit
    bint walls
    bint normal_form
    uint32_t beam
    uint32_t inner_beam
    uint32_t unit_beam
    float threshold
    float inner_threshold


cdef inline int prune_cubes(Chart* chart, uint32_t beam) except -1 nogil:
    """Fills the open cell from its grids. Many splits give the same string, so only a new state counts."""
    cdef Candidate best
    cdef uint32_t states = 0
    cdef uint64_t pops = 0
    while states < beam and pops < POPS_PER_HYPOTHESIS * <uint64_t>beam and chart.HasCandidate():
        states += chart.Pop(best)
        pops += 1
        # Each combination has one predecessor, so none is queued twice.
        chart.Push(best.grid, best.row, best.column + 1)
        if best.column == 0:
            chart.Push(best.grid, best.row + 1, 0)
    return 0


cdef class Model:
    """Features with their weights, and the phrase table. Each Searcher starts as a copy of it."""

    cdef Features* features
    cdef Options* options
    cdef object arrays
    cdef size_t feature_count

    def __cinit__(self, arrays, weights, int option_limit, float option_threshold):
        cdef Resources resources
        cdef Weights named
        add_arrays(resources, arrays)
        named.names = [name.encode() for name in weights]
        named.values = list(weights.values())
        self.arrays = dict(arrays)
        self.feature_count = len(weights)
        self.features = new Features(resources, named)
        self.options = new Options(resources, option_limit, option_threshold)

    def __dealloc__(self):
        del self.features
        del self.options


cdef class Searcher:
    """The memory and caches of one thread."""

    cdef Model model
    cdef Limits limits
    cdef Chart* chart
    cdef Translations translations
    cdef vector[Cell] cells
    cdef vector[Cell] prefixes
    cdef int widest

    def __cinit__(self, Model model, Limits limits):
        self.model = model
        self.limits = limits
        if not limits.span_limit:
            # The whole sentence must then be one cell, which either restriction could leave empty.
            self.limits.walls = self.limits.normal_form = False
        self.chart = new Chart(dereference(model.features), dereference(model.options))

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
    ):
        if tokens.itemsize != sizeof(Token):
            raise TypeError("the token record differs from the kernel's")
        cdef const Token* text = <const Token*>address(tokens, tokens.dtype)
        cdef Resources document
        add_arrays(document, document_arrays)
        cdef int64_t line, number
        cdef Sentence sentence
        with nogil:
            self.translations.Reset(count, self.model.feature_count if with_features else 0)
            self.chart.features.BeginDocument(document)
            for line in range(line_offsets.shape[0] - 1):
                for number in range(line_offsets[line], line_offsets[line + 1]):
                    if self.chart.options.Bytes() + self.chart.features.CacheBytes() > CACHE_BYTES:
                        self.chart.options.Forget()
                        self.chart.features.Forget()
                    sentence.tokens = text + sentence_offsets[number]
                    sentence.length = sentence_offsets[number + 1] - sentence_offsets[number]
                    self.chart.BeginSentence(sentence, count > 1)
                    self.translations.AddSentence(dereference(self.chart), self.parse(sentence))
                self.translations.EndLine()
        cdef Candidates* lines = &self.translations.lines
        return (
            copy_out(lines.group_offsets.data(), lines.group_offsets.size(), np.int64),
            copy_out(lines.word_offsets.data(), lines.word_offsets.size(), np.int64),
            copy_out(lines.words.data(), lines.words.size(), np.uint32),
            copy_out(lines.scores.data(), lines.scores.size(), np.float32),
            copy_out(lines.features.data(), lines.features.size(), np.float32),
        )

    cdef inline Cell* cell(self, int begin, int end) noexcept nogil:
        return &self.cells[begin * self.widest + end - begin - 1]

    cdef int64_t parse(self, Sentence sentence) except -1 nogil:
        """Returns the goal hypothesis. Cells are filled by their end, so that their children are recent."""
        cdef int length = sentence.length, begin, end, after_wall = 0
        cdef Cell empty
        self.widest = min(self.limits.span_limit, length) if self.limits.span_limit else length
        self.cells.assign(length * self.widest, empty)
        self.prefixes.assign(length + 1, empty)
        self.chart.Open(0)
        self.chart.AddStart()
        self.prefixes[0] = self.chart.Close(1, 0)

        for end in range(1, length + 1):
            if self.limits.walls and sentence.tokens[end - 1].is_wall:
                after_wall = end
            for begin in range(end - 1, max(end - self.widest, 0) - 1, -1):
                if begin >= after_wall or end - begin <= self.chart.options.Longest(begin):
                    self.fill_cell(begin, end, begin >= after_wall)
            if self.limits.span_limit or end == length:
                self.fill_prefix(end)

        self.chart.Open(self.limits.threshold)
        self.chart.AddEnds(self.prefixes[length].all)
        return self.chart.BestEdge(self.chart.Close(1, 0).all)

    cdef inline Range right_children(self, Cell* cell) noexcept nogil:
        """In normal form a run of straight merges branches only to the left."""
        return cell.units if self.limits.normal_form else cell.all

    cdef int fill_cell(self, int begin, int end, bint may_merge) except -1 nogil:
        cdef Chart* chart = self.chart
        cdef Cell* left
        cdef Cell* right
        cdef int split
        chart.Open(self.limits.inner_threshold)
        chart.AddLeaves(begin, end)
        if may_merge:
            for split in range(end - 1, begin, -1):
                left, right = self.cell(begin, split), self.cell(split, end)
                chart.AddGrid(left.all, self.right_children(right), begin, split, end, kStraight)
            for split in range(end - 1, begin, -1):
                left, right = self.cell(begin, split), self.cell(split, end)
                chart.AddGrid(left.all, right.all, begin, split, end, kInverted)
            prune_cubes(chart, self.limits.inner_beam)
        self.cell(begin, end)[0] = chart.Close(self.limits.inner_beam, self.limits.unit_beam)
        return 0

    cdef int fill_prefix(self, int end) except -1 nogil:
        cdef Chart* chart = self.chart
        cdef int split
        chart.Open(self.limits.threshold)
        for split in range(end - 1, max(end - self.widest, 0) - 1, -1):
            chart.AddGrid(self.prefixes[split].all, self.right_children(self.cell(split, end)), 0, split, end, kPrefix)
        prune_cubes(chart, self.limits.beam)
        self.prefixes[end] = chart.Close(self.limits.beam, 0)
        return 0


cdef int add_arrays(Resources& resources, arrays) except -1:
    for name, array in arrays.items():
        resources.Add(name.encode(), address(array, array.dtype), array.nbytes)
    return 0
