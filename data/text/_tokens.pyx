"""The loops that would otherwise cost Python a step for every character or token of a text.

Most tokens are plain words, to which no rule applies. The `..._positions` functions pick out the few others.
"""

cimport cython
from cpython.unicode cimport PyUnicode_4BYTE_KIND, PyUnicode_FromKindAndData
from libcpp.vector cimport vector


cdef enum:
    REMEMBERED_CHARACTERS = 0x10000


@cython.final
cdef class CharacterMap:
    """Replaces each character of a text by the one that a function gives for it, and remembers the answers."""

    cdef object replacement
    cdef Py_UCS4[REMEMBERED_CHARACTERS] known

    def __cinit__(self, replacement):
        self.replacement = replacement

    def apply(self, given):
        cdef str text = str(given)  # Cython's `str` refuses a subclass, such as numpy's.
        cdef vector[Py_UCS4] mapped
        cdef Py_UCS4 character
        cdef size_t code
        mapped.reserve(len(text) + 1)
        for character in text:
            code = <size_t>character
            if code >= REMEMBERED_CHARACTERS:
                mapped.push_back(<Py_UCS4>self.replacement(character))
                continue
            if not self.known[code]:
                self.known[code] = <Py_UCS4>self.replacement(character)
            mapped.push_back(self.known[code])
        return PyUnicode_FromKindAndData(PyUnicode_4BYTE_KIND, mapped.data(), mapped.size())


def member_positions(tokens, members):
    """Where the tokens are that are among the `members`."""
    return [at for at, token in enumerate(tokens) if token in members]


def sign_positions(tokens):
    """Where the tokens are that hold anything but letters and digits."""
    cdef str token
    cdef Py_UCS4 character
    positions = []
    for at, token in enumerate(tokens):
        for character in token:
            if not character.isalnum():
                positions.append(at)
                break
    return positions


def unusual_positions(tokens):
    """Where the tokens are that hold anything but the letters of ASCII."""
    cdef str token
    cdef Py_UCS4 character
    positions = []
    for at, token in enumerate(tokens):
        for character in token:
            if not (u"a" <= character <= u"z" or u"A" <= character <= u"Z"):
                positions.append(at)
                break
    return positions
