"""KenLM's files: building the binary format and looking words up."""

from libc.stdint cimport uint32_t
from libcpp.memory cimport unique_ptr
from libcpp.string cimport string

import os


cdef extern from "lm/ngram_model.hh" namespace "topicbtg" nogil:
    cdef cppclass NgramModel:
        @staticmethod
        unique_ptr[NgramModel] Load(const string&) except +
        uint32_t Index(const string&)
        int Order()

    bint IsBinaryModel(const string&) except +
    void BuildBinaryModel(const string&, const string&) except +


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
