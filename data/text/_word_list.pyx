# cython: boundscheck=False, wraparound=False
"""A model's list of words, read in place: a sequence of its words, and a mapping from each word to its number."""

include "native.pxi"

cimport cython
from cpython.unicode cimport PyUnicode_AsUTF8AndSize, PyUnicode_DecodeUTF8
from libcpp.memory cimport unique_ptr


cdef extern from "<string_view>" namespace "std" nogil:
    cdef cppclass string_view:
        const char* data()
        size_t size()


cdef extern from "text/word_list.hh" namespace "topicbtg" nogil:
    cdef cppclass Kernel "topicbtg::WordList":
        Kernel(const char*, size_t) except +
        size_t size()
        string_view at "operator[]"(size_t)
        int64_t Find(const char*, size_t) except +


@cython.final
cdef class WordList:
    cdef unique_ptr[Kernel] native
    cdef object stored

    def __cinit__(self, stored):
        """Raises UnicodeDecodeError unless the bytes are UTF-8."""
        cdef const char* text = <const char*>address(stored, np.uint8)
        PyUnicode_DecodeUTF8(text, stored.nbytes, NULL)
        self.stored = stored
        self.native.reset(new Kernel(text, stored.nbytes))

    def __reduce__(self):
        return WordList, (self.stored,)

    def __len__(self):
        return self.native.get().size()

    def __getitem__(self, index):
        cdef Py_ssize_t number, size = self.native.get().size()
        if isinstance(index, slice):
            return [self.word(each) for each in range(*index.indices(size))]
        number = index
        if not -size <= number < size:
            raise IndexError("there is no word with this number")
        return self.word(number + size if number < 0 else number)

    def __iter__(self):
        return (self.word(number) for number in range(self.native.get().size()))

    cdef str word(self, size_t number):
        cdef string_view word = self.native.get().at(number)
        return PyUnicode_DecodeUTF8(word.data(), word.size(), NULL)

    cdef int64_t find(self, word) except -2:
        cdef Py_ssize_t size
        cdef const char* text
        try:
            text = PyUnicode_AsUTF8AndSize(word, &size)
        except (TypeError, UnicodeError):
            return -1
        return self.native.get().Find(text, size)


@cython.final
cdef class WordNumbers:
    cdef WordList words

    def __cinit__(self, WordList words not None):
        self.words = words

    def __reduce__(self):
        return WordNumbers, (self.words,)

    def __contains__(self, word):
        return self.words.find(word) >= 0

    def __getitem__(self, word):
        cdef int64_t number = self.words.find(word)
        if number < 0:
            raise KeyError(word)
        return number

    def __len__(self):
        return len(self.words)

    def __iter__(self):
        return iter(self.words)

    def get(self, word, default=None):
        cdef int64_t number = self.words.find(word)
        return default if number < 0 else number
