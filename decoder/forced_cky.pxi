# The CKY loop under a reference: one pass with no pruning. It asks the Parser which joins the grammar allows and
# keeps its lists in the Parser's cells, so it reaches exactly the derivations that the ordinary search could.


cdef Range parse_forced(Parser parser, ForcedChart* chart, Sentence sentence, const uint32_t[::1] starts) except * nogil:
    """Returns an item for each stretch of the reference that begins at one of `starts` and translates the sentence."""
    cdef int begin, end, at
    cdef Cell* cell
    parser.reset(sentence)
    for at in range(starts.shape[0]):
        chart.AddStart(starts[at])
    parser.prefixes[0].hypotheses = chart.Close()
    for end in range(1, sentence.length + 1):
        for begin in range(end - 1, parser.first_begin(end) - 1, -1):
            cell = parser.cell(begin, end)
            chart.AddLeaves(begin, end)
            cell.units.hypotheses = join_forced(parser, chart, begin, end, kInverted)
            chart.AddList(cell.units.hypotheses)
            cell.all.hypotheses = join_forced(parser, chart, begin, end, kStraight)
        if parser.limits.span_limit or end == sentence.length:
            parser.prefixes[end].hypotheses = join_forced(parser, chart, 0, end, kPrefix)
    chart.AddEnds(parser.prefixes[sentence.length].hypotheses)
    return chart.Close()


cdef Range join_forced(Parser parser, ForcedChart* chart, int begin, int end, Rule rule) except * nogil:
    """Adds the span's joins by one rule to the open list, and closes it."""
    cdef int split
    for split in range(parser.first_split(begin, end, rule), end):
        if parser.can_join(begin, split, end, rule):
            chart.AddJoins(
                parser.left_child(begin, split, rule).hypotheses, parser.right_child(split, end, rule).hypotheses,
                begin, split, end, rule,
            )
    return chart.Close()
