"""KenLM's files: writing ARPA text, building the binary format and looking words up."""

include "native.pxi"

from libcpp.memory cimport unique_ptr
from libcpp.string cimport string

import os


cdef extern from "lm/arpa.hh" namespace "topicbtg" nogil:
    string FormatNgrams(
        const vector[string]&, const uint32_t*, const uint32_t*, int64_t, int, const float*, const float*
    ) except +


cdef extern from "lm/ngram_model.hh" namespace "topicbtg" nogil:
    cdef cppclass NgramModel:
        @staticmethod
        unique_ptr[NgramModel] Load(const string&) except +
        uint32_t Index(const string&)
        int Order()

    bint IsBinaryModel(const string&) except +
    void BuildBinaryModel(const string&, const string&) except +


cdef class ArpaFormatter:
    cdef vector[string] spellings

    def __cinit__(self, spellings):
        self.spellings = [spelling.encode() for spelling in spellings]

    def format(self, text, positions, int length, probabilities, backoffs):
        cdef const uint32_t* words = <const uint32_t*>address(text, np.uint32)
        cdef const uint32_t* starts = <const uint32_t*>address(positions, np.uint32)
        cdef const float* logs = <const float*>address(probabilities, np.float32)
        cdef const float* weights = NULL
        if backoffs is not None:
            weights = <const float*>address(backoffs, np.float32)
        cdef int64_t count = len(positions)
        cdef string lines
        with nogil:
            lines = FormatNgrams(self.spellings, words, starts, count, length, logs, weights)
        return <bytes>lines


cdef class BinaryModel:
    cdef unique_ptr[NgramModel] native

    def __cinit__(self, path):
        self.native = NgramModel.Load(os.fsencode(path))

    @property
    def order(self):
        return self.native.get().Order()

    def index(self, str spelling):
        return self.native.get().Index(spelling.encode())


def is_binary(path):
    return IsBinaryModel(os.fsencode(path))


def build_binary(arpa, binary):
    cdef string source = os.fsencode(arpa), destination = os.fsencode(binary)
    with nogil:
        BuildBinaryModel(source, destination)
