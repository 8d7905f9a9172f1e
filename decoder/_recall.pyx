# cython: boundscheck=False, wraparound=False
"""The binding of csrc/recall/: aligning new pairs, and recalling phrases and close matches for a document."""

include "native.pxi"

from libcpp.deque cimport deque
from libcpp.string cimport string
from libcpp.string_view cimport string_view

from topicbtg.decoder.document import BIGRAM, EXTRA_OPTION

CLOSEST = np.dtype([("pair", "u4"), ("is_learnt", "u4"), ("similarity", "f4")])


cdef extern from "decoder/resources.hh" namespace "topicbtg" nogil:
    cdef cppclass Resources:
        void Add(const string&, const void*, size_t) except +


cdef extern from "recall/recaller.hh" namespace "topicbtg::recall" nogil:
    cdef enum Freedom:
        pass

    cdef cppclass Text:
        const uint32_t* data
        size_t size

    cdef struct Line:
        Text words
        const uint32_t* copies
        const Freedom* freedoms

    cdef cppclass Records:
        const void* data()
        size_t size()

    cdef cppclass Recalled:
        Records options, words, values, bigrams, closest

    cdef cppclass Spellings:
        deque[string] added

    cdef cppclass LearntPairs:
        void Add(string_view) except +
        size_t size()
        uint32_t Find(const uint32_t*, int)
        Spellings source_words, target_words

    cdef cppclass SurpriseKernel "topicbtg::recall::Surprise":
        SurpriseKernel(const Resources&) except +

    cdef cppclass Kernel "topicbtg::recall::Recaller":
        Kernel(const Resources&) except +
        vector[Link] AlignPair(Text, const string&, Text, const string&) except +
        vector[float] AlignStart(Text, const string&, Text, const string&) except +
        void Recall(const Line&, uint32_t, const SurpriseKernel&, Recalled&) except +
        bint IsSoundTrainingPair(uint32_t) except +
        LearntPairs learnt


cdef Text text_of(ids) except *:
    cdef Text text
    text.data, text.size = <const uint32_t*>address(ids, np.uint32), len(ids)
    return text


cdef void add_arrays(Resources& resources, arrays) except *:
    for name, array in arrays.items():
        resources.Add(name.encode(), address(array, array.dtype), array.nbytes)


cdef class Surprise:
    cdef SurpriseKernel* kernel
    cdef object arrays

    def __cinit__(self, arrays):
        cdef Resources resources
        self.arrays = dict(arrays)
        add_arrays(resources, self.arrays)
        self.kernel = new SurpriseKernel(resources)

    def __dealloc__(self):
        del self.kernel


cdef class Recaller:
    cdef Kernel* kernel
    cdef object arrays

    def __cinit__(self, arrays):
        cdef Resources resources
        self.arrays = dict(arrays)
        add_arrays(resources, self.arrays)
        self.kernel = new Kernel(resources)

    def __dealloc__(self):
        del self.kernel

    def __len__(self):
        return self.kernel.learnt.size()

    def align(self, source_ids, string source, target_ids, string target):
        links = self.kernel.AlignPair(text_of(source_ids), source, text_of(target_ids), target)
        return copy_out(links.data(), 2 * links.size(), np.uint16).reshape(-1, 2)

    def align_start(self, source_ids, string source, target_ids, string target):
        found = self.kernel.AlignStart(text_of(source_ids), source, text_of(target_ids), target)
        return copy_out(found.data(), found.size(), np.float32)

    def add(self, bytes lines not None):
        cdef string_view text = string_view(<const char*>lines, len(lines))
        cdef LearntPairs* learnt = &self.kernel.learnt
        cdef size_t sources = learnt.source_words.added.size(), targets = learnt.target_words.added.size(), at
        with nogil:
            learnt.Add(text)
        return (
            [learnt.source_words.added[at].decode() for at in range(sources, learnt.source_words.added.size())],
            [learnt.target_words.added[at].decode() for at in range(targets, learnt.target_words.added.size())],
        )

    def has_source(self, words):
        return self.kernel.learnt.Find(text_of(words).data, len(words)) < self.kernel.learnt.size()

    def is_sound_training_pair(self, uint32_t pair):
        return self.kernel.IsSoundTrainingPair(pair)

    def recall(self, words, copies, freedoms, const int64_t[:, ::1] spans, Surprise surprise not None):
        cdef Text all_words = text_of(words), all_copies = text_of(copies)
        cdef const Freedom* all_freedoms = <const Freedom*>address(freedoms, np.uint8)
        cdef Recalled found
        cdef Line line
        cdef Py_ssize_t number
        with nogil:
            for number in range(spans.shape[0]):
                line.words.data, line.words.size = all_words.data + spans[number, 0], spans[number, 1] - spans[number, 0]
                line.copies, line.freedoms = all_copies.data + spans[number, 0], all_freedoms + spans[number, 0]
                self.kernel.Recall(line, spans[number, 0], surprise.kernel[0], found)
        return (
            copy_out(found.options.data(), found.options.size(), EXTRA_OPTION),
            copy_out(found.words.data(), found.words.size(), np.uint32),
            copy_out(found.values.data(), found.values.size(), np.float32),
            copy_out(found.bigrams.data(), found.bigrams.size(), BIGRAM),
            copy_out(found.closest.data(), found.closest.size(), CLOSEST),
        )
