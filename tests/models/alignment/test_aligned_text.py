from dataclasses import replace

import numpy as np
import pytest

from support.corpora import random_aligned
from topicbtg.models.alignment import aligned_text
from topicbtg.models.alignment.aligned_text import AlignedText

DOCUMENT_OFFSETS = [0, 1, 4, 6, 20, 23, 30]
OWNERS = np.repeat(range(6), np.diff(DOCUMENT_OFFSETS)).tolist()
CORPUS, LINKS, ROWS = random_aligned(0)


@pytest.fixture
def text(tmp_path):
    return AlignedText.save(tmp_path, replace(CORPUS, document_offsets=np.array(DOCUMENT_OFFSETS)), LINKS)


def rows_of(corpus, links):
    pairs = np.split(links.pairs, links.offsets[1:-1])
    return [
        (corpus.source[at].tolist(), corpus.target[at].tolist(), list(map(tuple, pairs[at].tolist())))
        for at in range(len(corpus))
    ]


def tokens(sentences):
    return sum(len(ROWS[sentence][0]) for sentence in sentences)


@pytest.mark.parametrize("run", [range(30), range(1), range(3, 21), range(29, 30)])
def test_a_shard_is_its_sentences_as_one_document(text, run):
    corpus, links = text.shard(run)
    assert rows_of(corpus, links) == ROWS[run.start : run.stop]
    assert corpus.document_offsets.tolist() == [0, len(run)]


@pytest.mark.parametrize("size", [1, 2, 9, 30])
def test_a_sample_keeps_its_sentences_in_their_documents(text, size):
    chosen = np.sort(np.random.default_rng(size).permutation(30)[:size])
    sample = text.sample(chosen)
    assert rows_of(sample.corpus, sample.links) == [ROWS[sentence] for sentence in chosen]
    owners = np.repeat(sample.documents, np.diff(sample.corpus.document_offsets))
    assert owners.tolist() == [OWNERS[sentence] for sentence in chosen]


def test_whole_documents_are_chosen_within_the_limit(text):
    choices = {tuple(text.choose_sentences(70, seed)) for seed in range(20)}
    assert len(choices) > 3
    for chosen in choices:
        owners = {OWNERS[sentence] for sentence in chosen}
        assert list(chosen) == [sentence for sentence in range(30) if OWNERS[sentence] in owners]
        assert 0 < tokens(chosen) <= 70
    assert tuple(text.choose_sentences(70, 0)) == tuple(text.choose_sentences(70, 0))
    assert text.choose_sentences(tokens(range(30)), 0).tolist() == list(range(30))


def test_no_room_still_gives_one_piece_and_a_long_document_has_several(text, monkeypatch):
    monkeypatch.setattr(aligned_text, "_LONGEST_PIECE", 5)
    pieces = sorted({tuple(text.choose_sentences(0, seed).tolist()) for seed in range(100)})
    assert list(map(len, pieces)) == [1, 3, 2, 5, 5, 4, 3, 5, 2]
    assert [sentence for piece in pieces for sentence in piece] == list(range(30))
