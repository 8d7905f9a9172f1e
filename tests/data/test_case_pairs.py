import numpy as np

from topicbtg.data.case_pairs import learn_case_pairs
from topicbtg.data.casing import Recaser
from topicbtg.data.corpus import Sentences
from topicbtg.data.vocabulary import Vocabulary

FORMS = {"york": "York"}


def learn(lines):
    cased = [line.split() for line in lines]
    vocabulary = Vocabulary(["", *sorted({word.lower() for line in cased for word in line})])
    text = Sentences.from_lists([vocabulary.encode(map(str.lower, line)).tolist() for line in cased])
    has_capital = np.array([word[0].isupper() for line in cased for word in line])
    return learn_case_pairs(text, has_capital, vocabulary, FORMS)


def test_a_name_of_two_words_gets_its_capitals_back():
    pairs = learn(["we flew to New York today", "they live near New York now", "it is a new car"])
    assert pairs == ["New York"]
    words = ["a", "new", "car", "in", "new", "york", "."]
    restored = Recaser("en", FORMS.get, pairs).restore(words, ["车", "。"], ["车", "。"])
    assert restored == ["A", "new", "car", "in", "New", "York", "."]


def test_sentence_starts_headings_and_single_cases_teach_nothing():
    assert (
        learn(["New cars are very fast"] * 3 + ["The Best New Cars"] * 3 + ["we saw a Red car there"]) == []
    )
