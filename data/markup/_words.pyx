"""`Word`, and the loops that make or read one for every token of a text. Import them from words.py."""

cimport cython
from cpython.unicode cimport PyUnicode_Find


@cython.final
@cython.no_gc
@cython.dataclasses.dataclass(frozen=True)
cdef class Word:
    """A token and its span. _words.pyi describes the fields."""

    text: object
    start: object
    end: object
    output: object = None
    protected: object = ()
    by_rule: object = False

    @property
    def is_term(self):
        return self.output is not None and not self.protected and not self.by_rule


cdef inline Word plain_word(text, Py_ssize_t start):
    cdef Word word = Word.__new__(Word)
    word.text, word.start, word.end = text, start, start + len(text)
    word.protected, word.by_rule = (), False
    return word


def located(tokens, text, Py_ssize_t offset=0):
    """Finds each token's span. `tokens` stand in `text` in this order, and `text` starts at `offset`."""
    cdef Py_ssize_t start, end = 0
    cdef str token
    words = []
    for token in tokens:
        start = PyUnicode_Find(text, token, end, len(text), 1)
        if start < 0:
            raise ValueError(f"the token {token!r} is not in the text")
        end = start + len(token)
        words.append(plain_word(token, offset + start))
    return words


def joined(list gaps not None, list texts not None):
    """The text in which each of the `texts` follows its gap, and the words in it."""
    cdef Py_ssize_t at, end = 0
    pieces, words = [], []
    for at in range(len(texts)):
        gap, text = gaps[at], texts[at]
        pieces.append(gap)
        pieces.append(text)
        words.append(plain_word(text, end + len(gap)))
        end += len(gap) + len(text)
    return "".join(pieces), words


def texts_of(words):
    return [(<Word?>word).text for word in words]


def fixed_positions(words):
    """Where the words are that have an `output`."""
    return [at for at, word in enumerate(words) if (<Word?>word).output is not None]
