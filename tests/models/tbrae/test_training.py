import json
import math
from dataclasses import asdict, replace

import numpy as np
import pytest
import torch

from topicbtg.data.errors import InputError
from topicbtg.models.tbrae._scorer import Scorer
from topicbtg.models.tbrae.parameters import TbraeParameters
from topicbtg.models.tbrae.settings import TbraeSettings
from topicbtg.models.tbrae.training import require_device, train_brae, train_tbrae, train_word_vectors

AMBIGUOUS = 1
SENSES = [1, 2, 3]  # Its translation under each topic.
TOPICS = np.float32(0.85 * np.eye(3) + 0.05)
BRIEF = TbraeSettings(dimension=8, min_steps=20, max_steps=20)


def train(corpus, settings, seed=1, **options):
    sides = corpus.source, corpus.target
    vectors = [train_word_vectors(side, settings, seed) for side in sides]
    brae = train_brae(*sides, corpus.pairs, *vectors, settings, seed=seed, **options)
    return brae, train_tbrae(*sides, corpus.pairs, brae.arrays, settings, seed=seed, **options)


def sense_cosines(trained, topics):
    scorer = Scorer(TbraeParameters.from_arrays(trained.arrays))
    sources = scorer.source_halves(np.uint32([AMBIGUOUS]), [0, 0, 0], [1, 1, 1])
    return scorer.cosines(sources, scorer.target_halves(np.uint32(SENSES), [0, 1, 2], [1, 1, 1]), topics)


@pytest.fixture(scope="module")
def planted(make_corpus):
    """Each topic has ten words of its own, which translate one to one, and its own sense of one word."""
    random = np.random.default_rng(0)
    rows = []
    for document in range(90):
        topic = document % 3
        rows += [((AMBIGUOUS,), (SENSES[topic],), document)] * 2
        for _ in range(10):
            phrase = tuple((4 + 10 * topic + random.integers(10, size=random.integers(1, 3))).tolist())
            rows.append((phrase, phrase[::-1], document))
    return make_corpus(rows, TOPICS[np.arange(90) % 3])


@pytest.mark.parametrize("settings", [TbraeSettings(), TbraeSettings.paper()], ids=["default", "paper"])
def test_tbrae_learns_a_translation_that_depends_on_the_topic_and_brae_cannot(planted, settings):
    brae, tbrae = train(planted, settings)

    assert [sense_cosines(tbrae, topics).sum(axis=1).argmax() for topics in TOPICS] == [0, 1, 2]
    if settings.objective == "ranking":
        assert all((sense_cosines(tbrae, TOPICS[topic]).argmax(axis=0) == topic).all() for topic in range(3))
    assert len({sense_cosines(brae, topics).sum(axis=1).argmax() for topics in TOPICS}) == 1
    assert tbrae.report["held_out_pairs"] == 18
    assert tbrae.report["accuracy"] == tbrae.report["cosine_accuracy"] == 1
    assert tbrae.report["shuffled_cosine_accuracy"] < 0.7
    assert tbrae.report["topic_collapse"] < 0.5
    assert brae.report["cosine_accuracy"] == brae.report["shuffled_cosine_accuracy"] < 0.7


def test_a_seed_repeats_a_run_on_any_number_of_threads_and_another_seed_does_not(random_corpus):
    first, again, other = (
        train(random_corpus, BRIEF, seed, threads=threads)[1] for seed, threads in [(1, 1), (1, 2), (2, 1)]
    )
    assert first.report == again.report
    for name, array in first.arrays.items():
        assert np.array_equal(array, again.arrays[name])
        assert not np.array_equal(array, other.arrays[name])


@pytest.mark.parametrize("freeze", [False, True])
def test_freezing_holds_the_words_and_autoencoders_and_nothing_else(random_corpus, freeze):
    brae, tbrae = train(random_corpus, replace(BRIEF, freeze=freeze))
    kept = {name for name, array in brae.arrays.items() if np.allclose(array, tbrae.arrays[name], atol=1e-6)}
    assert kept == {name for name in brae.arrays if freeze and "transform" not in name}


def test_each_training_reports_all_its_progress_and_restores_the_thread_count(random_corpus):
    shares, threads = [], torch.get_num_threads()
    train(random_corpus, BRIEF, threads=threads + 1, advance=shares.append)
    assert sum(shares) == pytest.approx(2)
    assert min(shares) > 0
    assert torch.get_num_threads() == threads


@pytest.mark.parametrize("objective", ["ranking", "margin"])
@pytest.mark.parametrize(
    ("rows", "topics", "candidates"),
    [
        pytest.param([], [[1.0]], 10, id="no pairs"),
        pytest.param([((1,), (1,), 0)], [[1.0]], 10, id="one word and one topic"),
        pytest.param([((1, 2), (2, 1), 0)] * 4, [[0.5, 0.5]], 10, id="no rivals"),
        pytest.param([((1, 2), (1,), 0), ((1, 2), (2,), 0)], [[0.5, 0.5]], 0, id="no candidates"),
        pytest.param([((1,), (1,), 0), ((1,), (2,), 0)], [[0.2] * 5], 10, id="every rival is used"),
        pytest.param([((0,), (0, 0), d) for d in range(12)], [[0.5, 0.5]] * 12, 10, id="only unknown words"),
    ],
)
def test_degenerate_corpora_give_usable_models(make_corpus, rows, topics, candidates, objective):
    corpus = make_corpus(rows, topics, candidates=candidates)
    for trained in train(corpus, replace(BRIEF, objective=objective)):
        assert all(np.isfinite(array).all() for array in trained.arrays.values())
        assert all(math.isfinite(value) for value in trained.report.values())
        cosines = sense_cosines(trained, corpus.source.document_topics[0])
        assert ((abs(cosines) > 0) & (abs(cosines) < 1.001)).all()


def test_words_past_the_limit_share_the_first_row(random_corpus):
    _, tbrae = train(random_corpus, replace(BRIEF, vocabulary_limit=5))
    assert tbrae.arrays["source_words"].shape == tbrae.arrays["target_words"].shape == (5, 8)


@pytest.mark.parametrize("name", ["gpu", "", "CPU", "cuda:", "cuda:x", "cuda:-1", "cuda:00", "cuda:99"])
def test_an_unknown_or_absent_device_is_refused(name):
    with pytest.raises(InputError, match=repr(name)):
        require_device(name)


def test_settings_survive_json():
    assert TbraeSettings(**json.loads(json.dumps(asdict(TbraeSettings.paper())))) == TbraeSettings.paper()


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("dimension", 0),
        ("dimension", 257),
        ("batch_size", 1.5),
        ("objective", "hinge"),
        ("learning_rate", 0),
        ("word_topic_weight", -1),
        ("passes", math.nan),
        ("mapping_weight", 1),
    ],
)
def test_a_bad_setting_is_named(name, value):
    with pytest.raises(InputError, match=name):
        TbraeSettings(**{name: value})


def test_a_word_that_the_sample_lacks_takes_the_unknown_words_vector(planted):
    source = replace(planted.source, words=np.where(planted.source.words == 5, 0, planted.source.words))
    for trained in train(replace(planted, source=source), BRIEF):
        vectors = trained.arrays["source_words"]
        assert np.array_equal(vectors[5], vectors[0])
        assert not np.array_equal(vectors[6], vectors[0])
