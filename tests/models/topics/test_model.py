from itertools import pairwise

import numpy as np
import pytest

from support.corpora import letters
from support.workspaces import workspace
from topicbtg.data.text.vocabulary import Vocabulary
from topicbtg.data.text.windows import windows
from topicbtg.data.text.word_ids import Sentences
from topicbtg.models.store.disk_arrays import StoredArray, StoredRows
from topicbtg.models.store.part import save_arrays
from topicbtg.models.store.workspace import new_file
from topicbtg.models.topics import corpus_topics, training_text
from topicbtg.models.topics.lda import TopicSettings, train_topics
from topicbtg.models.topics.training_text import TopicText

EVERYWHERE, RARE = 1, 32


def stored(folder, *texts):
    return TopicText([(StoredArray.save(new_file(folder), text.words), text.offsets) for text in texts])


def trained(folder, documents):
    text = stored(folder, documents)
    is_content = text.content_words(letters(33), "xx", 3)
    draw = text.draw(is_content, seed=1)
    return train_topics(text.sample(is_content, draw, len(draw.documents)), TopicSettings(topics=3), seed=1)


@pytest.fixture(scope="module")
def documents():
    """Document d draws on the ten words of group d % 3."""
    rng = np.random.default_rng(0)
    lists = [[EVERYWHERE, *(2 + 10 * (number % 3) + rng.integers(0, 10, 30))] for number in range(30)]
    return Sentences.from_lists([*lists, [RARE]])


@pytest.fixture(scope="module")
def model(documents, tmp_path_factory):
    return trained(tmp_path_factory.mktemp("topics"), documents)


def test_without_a_stop_list_widespread_and_rare_words_carry_no_topic(model):
    assert model.content_words.tolist() == list(range(2, RARE))


def test_stop_words_and_signs_carry_no_topic(tmp_path):
    words = Vocabulary(["", "The", "kernel", "2015", "..."])
    assert stored(tmp_path, Sentences.from_lists([[1, 2, 3, 4]] * 3)).content_words(
        words, "en", 3
    ).tolist() == [0, 0, 1, 0, 0]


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


def test_training_repeats_however_the_text_is_sharded(documents, model, tmp_path, monkeypatch):
    monkeypatch.setattr(training_text, "_SHARD_TOKENS", 50)
    assert np.array_equal(trained(tmp_path, documents).counts, model.counts)


def test_a_sample_is_the_content_words_of_the_first_documents_drawn(documents, tmp_path, monkeypatch):
    monkeypatch.setattr(training_text, "_SHARD_TOKENS", 50)
    monkeypatch.setattr(training_text, "LONGEST_DOCUMENT", 40)
    long = [2 + number % 7 for number in range(90)]
    text = stored(tmp_path, documents, Sentences.from_lists([long]))
    pieces = [*(documents[number].tolist() for number in range(31)), long[:40], long[40:80], long[80:]]
    draw = text.draw(np.isin(np.arange(33), range(2, RARE)), seed=1)
    assert sorted(draw.documents) == [*range(30), 31, 32, 33] != draw.documents.tolist()

    expected = [[word for word in pieces[number] if word != EVERYWHERE] for number in draw.documents]
    for count in (1, 9, 33):
        sample = text.sample(np.isin(np.arange(33), range(2, RARE)), draw, count)
        assert [sample[number].tolist() for number in range(len(sample))] == expected[:count]
        assert draw.new_words[:count].sum() == len(set(sample.words.tolist()))


@pytest.mark.parametrize("shard_tokens", [20, 200, 10_000])
@pytest.mark.parametrize("reach", [0, 3])
def test_the_corpus_gets_the_topics_that_translation_would_infer(
    documents, model, tmp_path, monkeypatch, reach, shard_tokens
):
    monkeypatch.setattr(corpus_topics, "_SHARD_TOKENS", shard_tokens)
    runs = [range(*ends) for ends in pairwise([0, 1, 2, 9, 10, 30, 31])]
    spans = list(windows(31, reach) if reach else zip(runs, runs, strict=True))
    arrays = documents.words, documents.offsets, np.array([0, *(run.stop for run, _ in spans)])
    words, offsets, document_offsets = (StoredArray.save(new_file(tmp_path), array) for array in arrays)
    save_arrays(tmp_path, vars(model))
    corpus_topics.write_corpus_topics(
        tmp_path, StoredRows(words, offsets), document_offsets, reach, workspace(tmp_path)
    )
    expected = [model.infer_part(documents.words, documents.offsets, *span) for span in spans]
    assert np.array_equal(np.load(tmp_path / "distributions.npy"), [each.distribution for each in expected])
    assert np.array_equal(
        np.load(tmp_path / "word_topics.npy"), np.concatenate([each.word_topics for each in expected])
    )
