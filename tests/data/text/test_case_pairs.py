import numpy as np

from topicbtg.data.text import case_pairs
from topicbtg.data.text.case_pairs import learn_case_pairs
from topicbtg.data.text.casing import Recaser
from topicbtg.data.text.vocabulary import Vocabulary
from topicbtg.data.text.word_ids import Sentences

FORMS = {"york": "York"}


def learn(lines):
    cased = [line.split() for line in lines]
    vocabulary = Vocabulary(["", *sorted({word.lower() for line in cased for word in line})])
    pieces = [
        (
            Sentences.from_lists([vocabulary.encode(map(str.lower, line))]),
            np.array([w[0].isupper() for w in line]),
        )
        for line in cased
    ]
    return learn_case_pairs(lambda: pieces, vocabulary.words, FORMS)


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


def test_a_large_text_gives_its_candidates_from_a_sample_and_judges_them_whole(monkeypatch):
    lines = ["we flew over New York", "we saw the big Bus"] * 8 + ["we saw the big bus"] * 8
    lines[1] = lines[3] = "we saw a red Car"
    lines[0] = lines[4] = "we saw the big Bus"
    assert learn(lines) == ["New York", "over New", "red Car"]
    monkeypatch.setattr(case_pairs, "MOST_SIGHTINGS", 14)
    assert learn(lines) == ["New York", "over New"]
