# cython: language_level=3, boundscheck=False, wraparound=False
"""The native side of the target network: the events that train it, and the rescoring of candidates."""

from libcpp.string cimport string

include "native.pxi"


cdef extern from "decoder/candidates.hh" namespace "topicbtg" nogil:
    cdef struct Leaf:
        pass


cdef extern from "decoder/resources.hh" namespace "topicbtg" nogil:
    cdef cppclass Array[T]:
        const T* data
        size_t size

    cdef cppclass Resources:
        void Add(const string&, const void*, size_t) except +


cdef extern from "target/rescorer.hh" namespace "topicbtg::target" nogil:
    cdef enum Head:
        kHeads

    cdef struct Event:
        pass

    cdef cppclass Lexicon:
        Lexicon(const Resources&, size_t) except +
        float Strength(uint32_t, uint32_t)

    cdef cppclass LinkedPair:
        LinkedPair(const Lexicon&)
        void Reset(size_t, Array[uint32_t]) except +
        void Link(int, int, float, float)
        const vector[Event]& Events(Head)

    cdef cppclass Network:
        Network(const Resources&, int) except +

    cdef cppclass SourceLine:
        Array[uint32_t] words, copies

    cdef cppclass Rescorer:
        Rescorer(const Network&, Array[float]) except +
        void StartLine(const SourceLine&) except +
        void Trust(uint32_t, uint32_t, Array[uint32_t]) except +
        void AddCandidate(Array[uint32_t], Array[Leaf]) except +
        void Finish(float*) except +


cdef inline Array[uint32_t] run(const uint32_t* words, int64_t first, int64_t last) noexcept nogil:
    cdef Array[uint32_t] view
    view.data, view.size = words + first, last - first
    return view


cdef void add_arrays(Resources& resources, arrays) except *:
    for name, array in arrays.items():
        resources.Add(f"context.{name}".encode(), address(array, array.dtype), array.nbytes)


cdef class EventReader:
    cdef Lexicon* lexicon
    cdef LinkedPair* pair
    cdef object arrays  # Owns what the lexicon points into.

    def __cinit__(self, arrays, size_t units):
        cdef Resources resources
        self.arrays = dict(arrays)
        add_arrays(resources, self.arrays)
        self.lexicon = new Lexicon(resources, units)
        self.pair = new LinkedPair(self.lexicon[0])

    def __dealloc__(self):
        del self.pair
        del self.lexicon

    def events(self, corpus, links, const int64_t[::1] sentences):
        cdef AlignedCorpus text = view_corpus(corpus, links)
        cdef vector[vector[Event]] found = vector[vector[Event]](<size_t>kHeads)
        cdef const vector[Event]* events
        cdef Array[uint32_t] source, target
        cdef Link link
        cdef int64_t index, at, sentence
        cdef int head
        for index in range(sentences.shape[0]):
            sentence = sentences[index]
            source = run(text.source.words, text.source.offsets[sentence], text.source.offsets[sentence + 1])
            target = run(text.target.words, text.target.offsets[sentence], text.target.offsets[sentence + 1])
            self.pair.Reset(source.size, target)
            for at in range(text.link_offsets[sentence], text.link_offsets[sentence + 1]):
                link = text.links[at]
                self.pair.Link(
                    link.source, link.target, self.lexicon.Strength(source.data[link.source], target.data[link.target]), 1
                )
            for head in range(<int>kHeads):
                events = &self.pair.Events(<Head>head)
                for at in range(<int64_t>events.size()):
                    found[head].push_back(events[0][at])
        fields, arrays = sizeof(Event) // sizeof(uint32_t), []
        for head in range(<int>kHeads):
            arrays.append(copy_out(found[head].data(), found[head].size() * fields, np.int32).reshape(-1, fields))
        return arrays


cdef class Scorer:
    cdef Network* network
    cdef object arrays  # Owns what the network points into.

    def __cinit__(self, arrays, int max_lanes=16):
        cdef Resources resources
        self.arrays = dict(arrays)
        add_arrays(resources, self.arrays)
        self.network = new Network(resources, max_lanes)

    def __dealloc__(self):
        del self.network

    def values(self, topics, words, copies, const int64_t[::1] token_offsets, found, const int64_t[:, ::1] trusted, trusted_words):
        cdef const int64_t[::1] candidates = found.line_offsets, word_offsets = found.word_offsets, leaf_offsets = found.leaf_offsets
        if token_offsets.shape[0] != candidates.shape[0] or found.leaves.shape[1] * sizeof(uint32_t) != sizeof(Leaf):
            raise ValueError("the candidates are not those of these lines")
        cdef const uint32_t* source = <const uint32_t*>address(words, np.uint32)
        cdef const uint32_t* copied = <const uint32_t*>address(copies, np.uint32)
        cdef const uint32_t* target = <const uint32_t*>address(found.words, np.uint32)
        cdef const uint32_t* taught = <const uint32_t*>address(trusted_words, np.uint32)
        cdef const Leaf* all_leaves = <const Leaf*>address(found.leaves, np.uint32)
        values = np.empty((len(found.scores), <int>kHeads), np.float32)
        cdef float* out = <float*>address(values, np.float32)
        cdef SourceLine line
        cdef Array[Leaf] leaves
        cdef int64_t number, at, first, last, row = 0
        cdef Array[float] shares
        shares.data, shares.size = <const float*>address(topics, np.float32), len(topics)
        cdef Rescorer* rescorer = new Rescorer(self.network[0], shares)
        try:
            with nogil:
                for number in range(candidates.shape[0] - 1):
                    first, last = token_offsets[number], token_offsets[number + 1]
                    line.words, line.copies = run(source, first, last), run(copied, first, last)
                    rescorer.StartLine(line)
                    while row < trusted.shape[0] and trusted[row, 0] < last:
                        rescorer.Trust(trusted[row, 0] - first, trusted[row, 1] - first, run(taught, trusted[row, 2], trusted[row, 3]))
                        row += 1
                    for at in range(candidates[number], candidates[number + 1]):
                        leaves.data, leaves.size = all_leaves + leaf_offsets[at], leaf_offsets[at + 1] - leaf_offsets[at]
                        rescorer.AddCandidate(run(target, word_offsets[at], word_offsets[at + 1]), leaves)
                    rescorer.Finish(out + candidates[number] * <int>kHeads)
        finally:
            del rescorer
        return values
