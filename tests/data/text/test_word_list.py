"""A mapped list of words against the Python list and dictionary that it stands in for."""

import pickle
import random

import numpy as np
import pytest

from topicbtg.data.text._word_list import WordList, WordNumbers
from topicbtg.data.text.vocabulary import Vocabulary, pack_words, unpack_words


@pytest.mark.parametrize("size", [0, 1, 2, 500])
def test_it_answers_as_a_list_and_a_dictionary_do(size):
    rng = random.Random(size)

    def word():
        return "".join(rng.choices("ab \0\r\u2028é字😀", k=rng.randrange(4)))

    words = [word() for _ in range(size)]
    plain = Vocabulary(words)
    mapped = pickle.loads(pickle.dumps(Vocabulary(WordList(pack_words(words)))))
    assert list(mapped.words) == [mapped.words[at] for at in range(-size, 0)] == words
    assert all(mapped.words[part] == words[part] for part in (slice(5), slice(900, 0, -1), slice(-3, None)))
    with pytest.raises(IndexError):
        mapped.words[np.uint32(size)]
    asked = [*words, *(word() + "a" for _ in range(200)), "\ud800", "a\nb", None]
    assert np.array_equal(mapped.encode(asked), plain.encode(asked))
    assert [(each in mapped.ids, mapped.ids.get(each)) for each in asked] == [
        (each in plain.ids, plain.ids.get(each)) for each in asked
    ]


def test_any_bytes_are_read_or_refused_as_unpacking_them_would_be():
    rng = random.Random(1)
    for _ in range(500):
        stored = np.array(
            rng.choices(b"a\n\n\xc3\xa9\xff", [9, 3, 3, 1, 1, 0.2], k=rng.randrange(12)), np.uint8
        )
        try:
            expected = unpack_words(stored)
        except UnicodeDecodeError:
            with pytest.raises(UnicodeDecodeError):
                WordList(stored)
        else:
            assert list(WordList(stored)) == expected


def test_it_answers_for_many_words_at_once():
    # Long enough to be checked in several pieces, whose edges fall inside characters.
    words = ["", *(f"字{number}é" for number in range(9000))]
    listed = WordList(pack_words(words))
    assert listed.take([9000, 0, 9002, 7], ["a", "b"]) == [words[9000], "", "b", words[7]]
    assert np.array_equal(listed.ends, np.flatnonzero(listed.stored == ord("\n")))
    numbers, flags = WordNumbers(listed), bytes(number % 2 for number in range(len(words)))
    assert numbers.encode(words).tolist() == list(range(len(words)))
    assert numbers.unflagged_positions([words[1], words[2], "unlisted", words[3]], flags) == [1, 2]
    with pytest.raises(IndexError):
        listed.take([9001])
    with pytest.raises(IndexError):
        numbers.unflagged_positions(words, flags[1:])
