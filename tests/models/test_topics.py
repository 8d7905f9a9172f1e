import numpy as np
import pytest

from support.corpora import letters
from topicbtg.data.corpus import Sentences
from topicbtg.data.vocabulary import Vocabulary
from topicbtg.models.lda import TopicSettings, content_words, train_topics

EVERYWHERE, RARE = 1, 32


@pytest.fixture(scope="module")
def documents():
    """Document d draws on the ten words of group d % 3."""
    rng = np.random.default_rng(0)
    lists = [[EVERYWHERE, *(2 + 10 * (number % 3) + rng.integers(0, 10, 30))] for number in range(30)]
    return Sentences.from_lists([*lists, [RARE]])


@pytest.fixture(scope="module")
def model(documents):
    return train_topics(
        documents, content_words(documents, letters(33), "xx", 3), TopicSettings(topics=3), seed=1
    )


def test_without_a_stop_list_widespread_and_rare_words_carry_no_topic(model):
    assert model.content_words.tolist() == list(range(2, RARE))


def test_stop_words_and_signs_carry_no_topic():
    words = Vocabulary(["", "The", "kernel", "2015", "..."])
    assert content_words(Sentences.from_lists([[1, 2, 3, 4]] * 3), words, "en", 3).tolist() == [0, 0, 1, 0, 0]


def test_planted_topics_are_inferred_for_unseen_documents(model):
    unseen = [
        model.infer(np.array([EVERYWHERE, *range(first, first + 6)], np.uint32)) for first in (2, 12, 22)
    ]
    assert {int(document.distribution.argmax()) for document in unseen} == {0, 1, 2}
    for document in unseen:
        assert document.distribution.max() > 0.9
        assert document.word_topics.tolist() == [3] + [document.distribution.argmax()] * 6


@pytest.mark.parametrize("words", [[], [0, 0], [EVERYWHERE, RARE]])
def test_a_document_without_content_is_neutral(model, words):
    assert model.infer(np.array(words, np.uint32)).distribution == pytest.approx([1 / 3] * 3)


def test_training_repeats(documents, model):
    again = train_topics(
        documents, content_words(documents, letters(33), "xx", 3), TopicSettings(topics=3), seed=1
    )
    assert np.array_equal(again.counts, model.counts)
