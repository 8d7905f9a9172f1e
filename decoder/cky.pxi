# The CKY loop over BTG's lexical, straight and inverted rules, in three passes:
#
#   1. Fill the chart with one hypothesis a list.
#   2. From the goal down, give each list its slack: how far the best derivation through it falls short.
#   3. Fill the chart again by cube pruning, with beams and thresholds that shrink as the slack grows.
#
# Most spans lie on no good derivation, so the last pass skips them and spends its beam where it counts.
# A beam of 1 needs only the first pass, and a search with no threshold only the last.
cimport cython
from libc.math cimport INFINITY, expf

cdef enum:
    FIRST_PASS_OPTIONS = 4
    POPS_PER_WAVE = 8
    NO_GOAL = -2


# decoder/search.py explains these.
cdef struct Limits:
    uint32_t beam
    float threshold
    float reach
    float narrowing
    float doubt
    int span_limit
    bint walls
    bint normal_form
    bint pairs


cdef struct Node:
    Range hypotheses
    float slack


cdef struct Cell:
    Node units  # phrases and inversions
    Node all  # those, and straight merges


cdef inline bint is_empty(const Node* node) noexcept nogil:
    return node.hypotheses.begin == node.hypotheses.end


@cython.final
cdef class Parser:
    cdef Chart* chart
    cdef Limits limits
    cdef int length, widest
    cdef vector[Cell] cells
    cdef vector[Node] prefixes
    cdef vector[int] clause_starts  # by end: a span that begins earlier holds a wall
    cdef vector[int] zones  # by position: which pair of brackets or quotes most closely surrounds it
    cdef vector[int] outer_zones

    def __cinit__(self, Limits limits):
        self.limits = limits
        if not limits.span_limit:
            # The whole sentence must then be one cell, which either restriction could leave empty.
            self.limits.walls = self.limits.normal_form = False

    cdef int64_t parse(self, Sentence sentence) except -1 nogil:
        """Returns the goal hypothesis, or NO_GOAL if the features rejected every one."""
        self.reset(sentence)
        if self.limits.threshold == INFINITY:
            self.fill_chart(False)
        else:
            self.fill_chart(True)
            if self.limits.beam > 1:
                self.measure_slack()
                self.fill_chart(False)
        self.chart.Open(self.limits.threshold)
        self.chart.AddEnds(self.prefixes[self.length].hypotheses)
        cdef Range goal = self.chart.Close(1)
        return NO_GOAL if goal.begin == goal.end else <int64_t>self.chart.Best(goal).edge

    cdef int reset(self, Sentence sentence) except -1 nogil:
        cdef Cell blank
        cdef int end
        blank.all.hypotheses.begin = blank.all.hypotheses.end = 0
        blank.all.slack = INFINITY if self.limits.threshold < INFINITY else 0
        blank.units = blank.all
        self.length = sentence.length
        self.widest = min(self.limits.span_limit, self.length) if self.limits.span_limit else self.length
        self.cells.assign(self.length * self.widest, blank)
        self.prefixes.assign(self.length + 1, blank.all)
        self.clause_starts.assign(self.length + 1, 0)
        for end in range(1, self.length + 1):
            self.clause_starts[end] = (
                end if self.limits.walls and sentence.tokens[end - 1].is_wall else self.clause_starts[end - 1]
            )
        self.find_zones(sentence)
        self.chart.Open(0)
        self.chart.AddStart()
        self.prefixes[0].hypotheses = self.chart.Close(1)
        return 0

    cdef int find_zones(self, Sentence sentence) except -1 nogil:
        """A zone is named by where it starts. A mark without a partner starts one that lasts."""
        cdef int end
        cdef Role role
        self.zones.assign(self.length + 1, 0)
        self.outer_zones.clear()
        for end in range(1, self.length + 1 if self.limits.pairs else 0):
            role = sentence.tokens[end - 1].role
            if role == kClosing and not self.outer_zones.empty():
                self.zones[end] = self.outer_zones.back()
                self.outer_zones.pop_back()
                continue
            if role == kOpening:
                self.outer_zones.push_back(self.zones[end - 1])
            self.zones[end] = end if role == kOpening or role == kClosing else self.zones[end - 1]
        return 0

    cdef inline bint can_join(self, int begin, int split, int end, Rule rule) noexcept nogil:
        """An inversion must move whole pairs of brackets or quotes, or stay inside one."""
        return rule != kInverted or self.zones[begin] == self.zones[split] == self.zones[end]

    cdef inline Cell* cell(self, int begin, int end) noexcept nogil:
        return &self.cells[(end - 1) * self.widest + end - begin - 1]

    cdef inline int first_begin(self, int end) noexcept nogil:
        return max(end - self.widest, 0)

    cdef inline Node* left_child(self, int begin, int split, Rule rule) noexcept nogil:
        return &self.prefixes[split] if rule == kPrefix else &self.cell(begin, split).all

    cdef inline Node* right_child(self, int split, int end, Rule rule) noexcept nogil:
        """In normal form a run of straight merges branches only to the left."""
        cdef Cell* cell = self.cell(split, end)
        return &cell.units if self.limits.normal_form and rule != kInverted else &cell.all

    cdef inline int first_split(self, int begin, int end, Rule rule) noexcept nogil:
        if rule == kPrefix:
            return self.first_begin(end)
        return begin + 1 if begin >= self.clause_starts[end] else end

    cdef int fill_chart(self, bint greedy) except -1 nogil:
        cdef int begin, end
        cdef Cell* cell
        for end in range(1, self.length + 1):
            for begin in range(end - 1, self.first_begin(end) - 1, -1):
                if begin < self.clause_starts[end] and end - begin > self.chart.options.Longest(begin):
                    continue
                cell = self.cell(begin, end)
                self.fill(&cell.units, begin, end, kInverted, greedy)
                if self.first_split(begin, end, kStraight) < end:
                    self.fill(&cell.all, begin, end, kStraight, greedy)
                    if greedy:
                        self.drop_hopeless_unit(cell)
                else:
                    cell.all.hypotheses = cell.units.hypotheses
            if self.limits.span_limit or end == self.length:
                self.fill(&self.prefixes[end], 0, end, kPrefix, greedy)
        return 0

    cdef inline void drop_hopeless_unit(self, Cell* cell) noexcept nogil:
        """Most spans are far better off straight than inverted, and wider spans need not try such an inversion."""
        if not is_empty(&cell.units) and self.best(&cell.units) < self.best(&cell.all) - 0.6 * self.limits.threshold:
            cell.units.hypotheses.end = cell.units.hypotheses.begin

    cdef int fill(self, Node* node, int begin, int end, Rule rule, bint greedy) except -1 nogil:
        cdef Chart* chart = self.chart
        cdef uint32_t beam = 1, options = min(self.limits.beam + 1, <uint32_t>FIRST_PASS_OPTIONS)
        cdef float threshold = self.limits.threshold
        cdef Candidate best
        cdef int split
        cdef Range wide
        wide.begin = wide.end = 0
        if rule == kPrefix and end > self.widest and chart.options.HasExtra(0, end):
            # An extra option from the sentence's start may be wider than any cell, as a repaired match is.
            chart.Open(self.limits.threshold)
            chart.AddLeaves(0, end, self.limits.beam + 1, self.limits.threshold, INFINITY)
            wide = chart.Close(self.limits.beam)
        if greedy:
            chart.Open(0)
        elif node.slack < self.limits.reach:
            threshold -= node.slack
            chart.Open(threshold)
            beam += <uint32_t>((self.limits.beam - 1) * expf(-node.slack / self.limits.narrowing))
            options += beam
        else:
            node.hypotheses.end = node.hypotheses.begin
            return 0

        if rule == kInverted:
            chart.AddLeaves(begin, end, options, threshold, self.limits.doubt)
        elif rule == kStraight:
            chart.AddList(self.cell(begin, end).units.hypotheses)
        else:
            chart.AddGrid(self.prefixes[0].hypotheses, wide, 0, 0, end, rule)
        for split in range(end - 1, self.first_split(begin, end, rule) - 1, -1):
            if not self.can_join(begin, split, end, rule):
                continue
            chart.AddGrid(
                self.left_child(begin, split, rule).hypotheses, self.right_child(split, end, rule).hypotheses,
                begin, split, end, rule,
            )
        chart.PushCorners(self.limits.doubt if greedy else INFINITY)
        if beam > 1:
            # Only inversions build on a cell's straight merges in normal form, so half the beam is enough for them.
            self.prune_cubes(1 + beam // 2 if rule == kStraight and self.limits.normal_form else beam)
        elif chart.HasCandidate():
            chart.Pop(best)
        node.hypotheses = chart.Close(beam)
        return 0

    cdef inline int prune_cubes(self, uint32_t beam) except -1 nogil:
        """Many splits give the same string, so only a new state counts against the beam.

        The neighbours of several pops are scored together, so that their waits for the language model overlap.
        """
        cdef Chart* chart = self.chart
        cdef Candidate best
        cdef uint32_t states = 0
        cdef uint32_t pops = 0, most_pops = beam + (beam + 1) // 2
        # A late neighbour would lose its place in a small beam.
        cdef uint32_t wave = min(1 + beam // 4, <uint32_t>POPS_PER_WAVE), waiting = 0
        while states < beam and pops < most_pops:
            if waiting == wave or not chart.HasCandidate():
                chart.ScorePushed()
                waiting = 0
                if not chart.HasCandidate():
                    break
            states += chart.Pop(best)
            pops += 1
            waiting += 1
            # Each combination has one predecessor, so none is queued twice.
            chart.Push(best.grid, best.row, best.column + 1)
            if best.column == 0:
                chart.Push(best.grid, best.row + 1, 0)
        return 0

    cdef int measure_slack(self) except -1 nogil:
        cdef int begin, end
        cdef Cell* cell
        self.prefixes[self.length].slack = 0
        for end in range(self.length, 0, -1):
            self.pass_slack_down(&self.prefixes[end], 0, end, kPrefix)
            for begin in range(self.first_begin(end), end):
                cell = self.cell(begin, end)
                self.pass_slack_down(&cell.all, begin, end, kStraight)
                if not is_empty(&cell.units):
                    cell.units.slack = min(cell.units.slack, cell.all.slack + (self.best(&cell.all) - self.best(&cell.units)))
                self.pass_slack_down(&cell.units, begin, end, kInverted)
        return 0

    cdef inline float best(self, const Node* node) noexcept nogil:
        return self.chart.Best(node.hypotheses).score

    cdef int pass_slack_down(self, const Node* node, int begin, int end, Rule rule) except -1 nogil:
        cdef Node* left
        cdef Node* right
        cdef float shortfall, useful
        cdef int split
        if is_empty(node) or not node.slack < self.limits.reach:
            return 0
        for split in range(self.first_split(begin, end, rule), end):
            left, right = self.left_child(begin, split, rule), self.right_child(split, end, rule)
            if is_empty(left) or is_empty(right) or not self.can_join(begin, split, end, rule):
                continue
            # Skip a join whose guess could lower neither child's slack. The winner is never skipped, so a path remains.
            shortfall = self.best(node) - self.chart.GuessBestJoin(left.hypotheses, right.hypotheses, begin, split, end, rule)
            useful = min(max(left.slack, right.slack), self.limits.reach)
            if node.slack + shortfall - self.limits.doubt > useful and split != self.chart.BestSplit(node.hypotheses):
                continue
            shortfall = self.best(node) - self.chart.BestJoin(left.hypotheses, right.hypotheses, begin, split, end, rule)
            left.slack = min(left.slack, node.slack + max(shortfall, 0))
            right.slack = min(right.slack, node.slack + max(shortfall, 0))
        return 0
