import numpy as np
import pytest
import torch

from topicbtg.models.tbrae.batches import Batcher, split_by_document


def batcher_of(corpus):
    return Batcher(corpus.source, corpus.target, corpus.pairs, (30, 30), torch.device("cpu"))


def phrases_at(side, places):
    words = iter(side.phrases.vocabulary[side.phrases.words].tolist())
    lengths = np.repeat(np.arange(len(side.phrases.counts), 0, -1), side.phrases.counts)
    phrases = [tuple(next(words) for _ in range(length)) for length in lengths]
    return [phrases[place] for place in places]


def test_a_row_meets_the_other_candidates_of_its_source_phrase_if_it_is_one_of_them(make_corpus):
    targets = [(1,)] * 4 + [(1, 2)] * 3 + [(3,)] * 2 + [(4,)]
    rows = [((5, 6), target, 0) for target in targets] + [((7,), (3,), 0)]
    batcher = batcher_of(make_corpus(rows, [[1.0]], candidates=3))

    batch = batcher.with_all_rivals(np.array([10, 4, 9, 0]), np.random.default_rng(0))

    assert phrases_at(batch.source, batch.source.own) == [(7,), (5, 6), (5, 6), (5, 6)]
    assert phrases_at(batch.target, batch.target.own) == [(3,), (1, 2), (4,), (1,)]
    assert phrases_at(batch.target, batch.target.rivals) == [(1,), (3,), (1, 2), (3,)]
    assert batch.rival_row.tolist() == [1, 1, 3, 3]
    probabilities = [[1, 0, 0], [0.3, 0.4, 0.2], [1, 0, 0], [0.4, 0.3, 0.2]]
    np.testing.assert_allclose(batch.log_probability.exp() * batch.present, probabilities, rtol=1e-6)
    assert batcher.contested(np.arange(11)).tolist() == list(range(9))


def test_a_margin_rival_is_drawn_afresh_from_those_that_the_document_does_not_use(make_corpus):
    rows = [((1,), (word,), document) for word, document in [(1, 0), (2, 0), (3, 1), (4, 1)]]
    batcher, random = batcher_of(make_corpus(rows, [[1.0]] * 2)), np.random.default_rng(0)
    drawn = set()
    for _ in range(20):
        batch = batcher.with_one_rival(np.array([0, 2]), random)
        drawn.update(zip([0, 2], phrases_at(batch.target, batch.target.rivals), strict=True))
    assert drawn == {(0, (3,)), (0, (4,)), (2, (1,)), (2, (2,))}


def test_noise_replaces_one_word(random_corpus):
    batch = batcher_of(random_corpus).with_all_rivals(np.arange(48), np.random.default_rng(0))
    for side in batch.source, batch.target:
        pairs = zip(phrases_at(side, side.own), phrases_at(side, side.noise), strict=True)
        changes = [sum(a != b for a, b in zip(own, noise, strict=True)) for own, noise in pairs]
        assert max(changes) == 1
        assert sum(changes) > 40  # The word drawn may be the one that was there.


@pytest.mark.parametrize(("documents", "held_out"), [(1, 0), (9, 0), (10, 1), (200, 20)])
def test_whole_documents_are_held_out(documents, held_out):
    document = np.arange(documents * 5) % documents * 2
    training, held = split_by_document(document)
    assert sorted([*training, *held]) == list(range(len(document)))
    assert len(set(document[held])) == held_out
    assert not set(document[held]) & set(document[training])
