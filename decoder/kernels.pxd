# The C++ surface under the CKY loop; csrc/decoder/chart.hh gives the calling protocol.
from libc.stdint cimport int64_t, uint8_t, uint32_t
from libcpp.string cimport string
from libcpp.vector cimport vector


cdef extern from "decoder/translations.hh" namespace "topicbtg" nogil:
    cdef cppclass Resources:
        void Add(const string&, const void*, size_t) except +

    cdef cppclass Weights:
        vector[string] names
        vector[float] values
        void RequireAllFound() except +

    cdef enum Role:
        kOpening
        kClosing

    cdef struct Token:
        uint8_t is_wall
        Role role

    cdef struct Sentence:
        const Token* tokens
        int length

    cdef enum Rule:
        kStraight
        kInverted
        kPrefix

    cdef struct Range:
        uint32_t begin
        uint32_t end

    cdef cppclass Hypothesis:
        float score
        uint32_t edge

    cdef struct Candidate:
        uint32_t grid
        uint32_t row
        uint32_t column

    cdef cppclass Features:
        Features(const Resources&, const Weights&) except +
        void BeginDocument(const Resources&) except +
        void Forget() except +
        size_t CacheBytes()

    cdef cppclass Options:
        Options(const Resources&, int, float, bint) except +
        void BeginDocument(const Resources&) except +
        int Longest(int)
        bint HasExtra(int, int)
        void Forget()
        size_t Bytes()

    cdef cppclass Chart:
        Chart(const Features&, const Options&) except +
        Features features
        Options options
        void BeginSentence(Sentence, bint, bint) except +
        void Open(float)
        void AddLeaves(int, int, uint32_t, float, float) except +
        void AddList(Range) except +
        void AddStart() except +
        void AddEnds(Range) except +
        void AddGrid(Range, Range, int, int, int, Rule) except +
        void Push(uint32_t, uint32_t, uint32_t) except +
        void PushCorners(float) except +
        void ScorePushed() except +
        bint HasCandidate()
        bint Pop(Candidate&) except +
        Range Close(uint32_t) except +
        float GuessBestJoin(Range, Range, int, int, int, Rule)
        float BestJoin(Range, Range, int, int, int, Rule) except +
        const Hypothesis& Best(Range)
        int BestSplit(Range)

    cdef struct Leaf:
        pass

    cdef cppclass Candidates:
        vector[int64_t] group_offsets
        vector[int64_t] word_offsets
        vector[int64_t] leaf_offsets
        vector[uint32_t] words
        vector[Leaf] leaves
        vector[float] scores
        vector[float] features

    cdef cppclass Alternatives:
        void Reset(size_t)
        void AddPhrase(Chart&, int) except +
        Candidates found

    cdef cppclass Translations:
        void Reset(uint32_t, size_t, bint, bint, bint)
        void AddSentence(Chart&, uint32_t, uint32_t) except +
        void EndLine() except +
        Candidates lines
        Alternatives alternatives


cdef extern from "decoder/forced_chart.hh" namespace "topicbtg" nogil:
    cdef cppclass ForcedItem "topicbtg::ForcedChart::Item":
        uint32_t first
        uint32_t last
        Hypothesis hypothesis

    cdef cppclass ForcedChart:
        void Reset(Chart&, int, const uint32_t*, uint32_t) except +
        void AddLeaves(int, int) except +
        void AddList(Range) except +
        void AddStart(uint32_t) except +
        void AddEnds(Range) except +
        void AddJoins(Range, Range, int, int, int, Rule) except +
        Range Close() except +
        vector[ForcedItem] items
        vector[uint8_t] source_matched
        vector[uint8_t] reference_matched


cdef extern from "decoder/forest_export.hh" namespace "topicbtg" nogil:
    cdef struct ExportedEdge:
        pass

    cdef cppclass ForestExport:
        void Read(Chart&, uint32_t, size_t) except +
        vector[ExportedEdge] edges
        vector[uint32_t] words
        vector[float] features
