# The phrase-counting types that the phrase table and forced decoding share.
cdef extern from "phrases/extract.hh" namespace "topicbtg" nogil:
    cdef struct NgramIds:
        const uint32_t* ids
        int64_t positions
        int longest

    cdef struct PairCount:
        pass

    cdef struct PairCounts:
        const PairCount* begin
        const PairCount* end


cdef inline NgramIds view_ngrams(index) except *:
    cdef NgramIds view
    view.ids = <const uint32_t*>address(index.ids, np.uint32)
    view.longest, view.positions = index.ids.shape
    return view


cdef inline PairCounts view_pairs(pairs) except *:
    if pairs.itemsize != sizeof(PairCount):
        raise TypeError("these are not pair counts")
    cdef PairCounts view
    view.begin = <const PairCount*>address(pairs, pairs.dtype)
    view.end = view.begin + len(pairs)
    return view
