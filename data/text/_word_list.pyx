"""A model's list of words, read in place: a sequence of its words, and a mapping from each word to its number."""

include "native.pxi"

cimport cython
from cpython.unicode cimport PyUnicode_AsUTF8AndSize, PyUnicode_DecodeUTF8, PyUnicode_DecodeUTF8Stateful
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
        const int64_t* ends()
        int64_t Find(const char*, size_t) except +


cdef enum:
    PIECE = 1 << 14


@cython.final
cdef class WordList:
    cdef unique_ptr[Kernel] native
    cdef readonly object stored

    def __cinit__(self, stored):
        """Raises UnicodeDecodeError unless the bytes are UTF-8."""
        cdef const char* text = <const char*>address(stored, np.uint8)
        cdef Py_ssize_t size = stored.nbytes, done = 0, taken
        while size - done > PIECE:  # A string of the whole text would cost more to allocate than to decode.
            PyUnicode_DecodeUTF8Stateful(text + done, PIECE, NULL, &taken)
            done += taken
        PyUnicode_DecodeUTF8(text + done, size - done, NULL)
        self.stored = stored
        self.native.reset(new Kernel(text, size))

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

    @property
    def ends(self):
        """Where each word's line feed stands among the `stored` bytes."""
        return copy_out(self.native.get().ends(), self.native.get().size(), np.int64)

    def take(self, numbers, later_words=()):
        """The words with these numbers. Numbers past the end of the list count on through `later_words`."""
        cdef size_t number, size = self.native.get().size()
        return [self.word(number) if number < size else later_words[number - size] for number in numbers]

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

    def encode(self, words):
        """Each word's number, or 0 for a word that is not listed."""
        cdef vector[uint32_t] numbers
        for word in words:
            numbers.push_back(max(self.words.find(word), 0))
        return copy_out(numbers.data(), numbers.size(), np.uint32)

    def unflagged_positions(self, words, bytes flags not None):
        """Where the words are whose flag is 0. There is a flag for each number, and an unlisted word takes the first."""
        if len(flags) < max(len(self.words), 1):
            raise IndexError("there are fewer flags than words")
        cdef const char* flag = flags
        return [at for at, word in enumerate(words) if not flag[max(self.words.find(word), 0)]]
