import numpy as np

from topicbtg.models.tbrae.examples import Side
from topicbtg.models.tbrae.settings import TbraeSettings
from topicbtg.models.tbrae.word_vectors import train_word_vectors

SETTINGS = TbraeSettings(dimension=6)


def vectors_of(sentences, vocabulary_size):
    words = np.uint32([word for sentence in sentences for word in sentence])
    offsets = np.cumsum([0, *map(len, sentences)])
    no_topics = np.zeros((vocabulary_size, 1), np.float32)
    side = Side(words, offsets, vocabulary_size, np.ones((1, 1), np.float32), no_topics)
    return train_word_vectors(side, SETTINGS, seed=0)


def clustered_sentences():
    random = np.random.default_rng(0)
    return [(10 * random.integers(4) + random.integers(10, size=6)).tolist() for _ in range(1500)]


def test_words_with_like_neighbours_get_like_vectors():
    vectors = vectors_of(clustered_sentences(), 40)
    similarity, cluster = vectors @ vectors.T, np.arange(40) // 10
    same = cluster[:, None] == cluster
    assert similarity[same].min() > similarity[~same].max()


def test_neighbours_are_not_counted_across_sentences():
    sentences = clustered_sentences()
    np.testing.assert_allclose(vectors_of(sentences, 40), vectors_of(sorted(sentences), 40), atol=0.01)


def test_words_with_the_same_neighbours_or_none_get_distinct_unit_vectors():
    vectors = vectors_of([[1, 2], [], [1, 3], [4]], 6)
    np.testing.assert_allclose(np.linalg.norm(vectors, axis=1), 1, rtol=1e-5)
    assert np.triu(vectors @ vectors.T, 1).max() < 0.9999
