"""Words and their places in a text."""

import pickle
from dataclasses import replace

import pytest

from topicbtg.data.markup.words import Word, fixed_positions, joined, located, texts_of


def test_joining_and_locating_give_the_same_spans():
    texts = ["😀", "a", "a", "字", "a b"]
    text, words = joined(["", " ", "", "\xa0 ", ""], texts)
    assert text == "😀 aa\xa0 字a b"
    assert [text[word.start : word.end] for word in words] == texts_of(words) == texts
    assert located(texts, text) == words
    assert located(["b"], "a b", 10) == [Word("b", 12, 13)]
    with pytest.raises(ValueError, match="'a'"):
        located(["b", "a"], "a b")


def test_a_word_is_a_frozen_dataclass_that_can_be_sent_to_a_worker():
    (plain,) = located(["cat"], "a cat")
    term = replace(plain, output="chat")
    assert pickle.loads(pickle.dumps([plain, term])) == [Word("cat", 2, 5), Word("cat", 2, 5, "chat")]
    assert fixed_positions([plain, term, replace(term, output="")]) == [1, 2]
    assert term.is_term and not plain.is_term and not replace(term, by_rule=True).is_term
    with pytest.raises(AttributeError):
        plain.text = "dog"
