"""Chinese words from a run of Han characters."""

from cpython.unicode cimport PyUnicode_Substring
from libc.stdint cimport uint32_t
from libcpp.vector cimport vector


cdef extern from "segmenter/segmenter.hh" namespace "topicbtg" nogil:
    vector[size_t] WordEnds(const uint32_t*, size_t) except +


def is_common_han(str run not None):
    """Whether every character is in Unicode's main block of Han."""
    cdef Py_UCS4 letter
    for letter in run:
        if not u"\u4e00" <= letter <= u"\u9fff":
            return False
    return True


def han_words(str run not None):
    cdef vector[uint32_t] letters
    cdef Py_UCS4 letter
    cdef size_t start = 0, end
    for letter in run:
        letters.push_back(letter)
    words = []
    for end in WordEnds(letters.data(), letters.size()):
        words.append(PyUnicode_Substring(run, start, end))
        start = end
    return words
