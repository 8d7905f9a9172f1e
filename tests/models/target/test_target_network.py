"""The target network: its events by example, its loss against autograd, and the native scorer against torch."""

from types import SimpleNamespace

import numpy as np
import pytest
import torch

from support.networks import WORDS, reversals, tiny_text
from topicbtg.data.text.word_ids import offsets_of
from topicbtg.models.target import _target
from topicbtg.models.target.settings import BOUNDARY
from topicbtg.models.target.softmax import CrossEntropy


@pytest.fixture(scope="module")
def text():
    return reversals()


@pytest.fixture(scope="module")
def trained(text):
    return text.trained()


@pytest.fixture(scope="module")
def arrays(trained):
    return trained.arrays()


def scores(arrays, source, candidates, lanes=16, trusted=(), order=None, topics=(1, 0)):
    """Each candidate translates the source words one by one, backwards."""
    order = range(len(source))[::-1] if order is None else order
    leaves = np.array([[at, at + 1, 1, 0, 0, 0, 0, 0] for at in order] * len(candidates), np.uint32)
    offsets = offsets_of([len(words) for words in candidates])
    found = SimpleNamespace(
        line_offsets=np.array([0, len(candidates)]),
        word_offsets=offsets,
        words=np.concatenate(candidates).astype(np.uint32),
        scores=np.zeros(len(candidates), np.float32),
        leaf_offsets=offsets,
        leaves=leaves.reshape(-1, 8),
    )
    words, taught = np.array(source, np.uint32), np.array([word for _, word in trusted], np.uint32)
    rows = np.array([[at, at + 1, row, row + 1] for row, (at, _) in enumerate(trusted)], np.int64)
    shares, lines = np.array(topics, np.float32), np.array([0, len(words)])
    return _target.Scorer(arrays, lanes).values(
        shares, words, np.zeros_like(words), lines, found, rows.reshape(-1, 4), taught
    )


def test_an_unlinked_word_looks_ahead_to_the_next_link_and_leaves_the_last_one_in_place():
    text = tiny_text([[1, 2, 3]] * 3, [[4, 5, 6]] * 3, [[(2, 0), (0, 2)]] * 3)
    forward, backward = text.targets.events(np.array([0]))
    a, b, c = text.lexicon.target_units[[4, 5, 6]]
    assert (forward.units.tolist(), backward.units.tolist()) == ([a, b, c, BOUNDARY], [c, b, a, BOUNDARY])
    assert (forward.positions.tolist(), forward.previous.tolist()) == ([3, 1, 1, 4], [0, 3, 3, 1])
    assert (backward.positions.tolist(), backward.previous.tolist()) == ([1, 3, 3, 0], [4, 1, 1, 3])
    assert forward.history[2, :3].tolist() == [b, a, BOUNDARY]
    assert backward.history[2, :3].tolist() == [b, c, BOUNDARY]


def test_the_rivals_estimate_a_sum_over_all_units_without_bias(text):
    corpus, random = text.examples.corpus, np.random.default_rng(1)
    shortest = corpus.source.lengths.argmin(keepdims=True)
    source, own = (
        text.lexicon.source_units[corpus.source[shortest[0]]],
        text.targets.events(shortest)[0].units,
    )
    totals = np.zeros(len(text.lexicon))
    for _ in range(1000):
        rivals = text.targets.rivals(source, own, 8, random)
        assert len(rivals.units) == 8
        totals[rivals.units] += np.exp(-rivals.log_chances) / 1000
    assert totals[text.lexicon.first_target_unit :] == pytest.approx(1, abs=0.15)


def test_the_written_gradient_is_that_of_autograd():
    generator = torch.Generator().manual_seed(1)
    inputs = [torch.randn(shape, generator=generator).requires_grad_() for shape in ((9, 4), (6, 4))]
    chosen, factors = torch.randint(6, (9,), generator=generator), torch.randn(9, generator=generator)
    plain = torch.nn.functional.cross_entropy(inputs[0] @ inputs[1].T, chosen, reduction="none")
    losses = CrossEntropy.apply(*inputs, chosen)
    torch.testing.assert_close(losses, plain)
    torch.testing.assert_close(*(torch.autograd.grad(each @ factors, inputs) for each in (losses, plain)))


@pytest.mark.parametrize("lanes", [4, 8, 16])
@pytest.mark.parametrize(("in_bytes", "tolerance"), [(False, 0.01), (True, 0.1)])
def test_the_native_scores_are_those_of_torch(lanes, in_bytes, tolerance, barely_trained):
    text, model = barely_trained
    corpus, arrays = text.examples.corpus, model.arrays()
    arrays["shape"][2] = in_bytes
    for sentence in range(0, len(corpus), 2):
        with torch.no_grad():
            sums, _ = model.losses(np.array([sentence]), np.random.default_rng(1), False)
        topics = text.examples.document_topics[corpus.document_of(sentence)]
        found = scores(arrays, corpus.source[sentence], [corpus.target[sentence]], lanes, topics=topics)
        assert -found.sum() == pytest.approx(
            sums["word"].item(), abs=tolerance * sums["events"].item() ** 0.5
        )


@pytest.fixture(scope="module")
def barely_trained():
    """A model in float32 of an awkward width, whose every weight matters, and sentences longer than a block."""
    text = reversals(24, 100)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("topicbtg.models.networks.model.has_bfloat16", lambda: False)
        model = text.trained(width=21, passes=1)
    generator = torch.Generator().manual_seed(1)
    for parameter in model.layers.parameters():
        parameter.data += 0.1 * torch.randn(parameter.shape, generator=generator)
    model.refresh()
    return text, model


def test_it_learns_to_translate(arrays):
    right, wrong = scores(arrays, [1, 2, 3, 4, 5], [[5, 4, 3, 2, 1], [5, 4, 9, 2, 1]])
    assert ((right > -3) & (right <= 0)).all()
    assert (wrong < right - 3).all()


def test_the_topics_choose_between_two_translations():
    source = [[1, 2], [2, 1]] * 60
    target = [
        [word if word == 1 else 2 + number // 60 for word in words] for number, words in enumerate(source)
    ]
    arrays = tiny_text(source, target, [[(0, 0), (1, 1)]] * 120).trained(passes=30).arrays()
    first, second = (
        scores(arrays, [1, 2], [[1, 2], [1, 3]], order=[0, 1], topics=each) for each in np.eye(2)
    )
    assert (first[0] > first[1] + 1).all()
    assert (second[1] > second[0] + 1).all()


@pytest.mark.parametrize("length", [8, 700])
def test_a_score_does_not_depend_on_the_other_candidates(arrays, length):
    random = np.random.default_rng(1)
    source, candidates = random.integers(1, 9, length), random.integers(1, 3, (20, length)).tolist()
    alone = np.concatenate([scores(arrays, source, [words]) for words in candidates])
    assert np.array_equal(scores(arrays, source, candidates), alone)


def test_a_taught_or_unseen_word_is_excused(arrays):
    wrong, unseen, new = scores(arrays, [3], [[9], [WORDS + 1], [10**6]])
    (taught,) = scores(arrays, [3], [[9]], trusted=[(0, 9)])
    (taught_otherwise,) = scores(arrays, [3], [[9]], trusted=[(0, 8)])
    assert (np.array([taught, unseen, new]) > wrong + 2).all()
    assert np.array_equal(taught_otherwise, wrong)


def test_a_guess_at_an_unknown_word_scores_as_its_copy_does(arrays):
    found = scores(arrays, [1, 0], [[word, 1] for word in (10**6, *range(1, WORDS + 1))])
    assert found[1:] == pytest.approx(np.tile(found[0], (WORDS, 1)), abs=1e-6)


def test_arrays_or_leaves_that_do_not_fit_are_refused(arrays):
    unread = {"shape", "source_units", "target_units", "target_words", "output", "distances", "swap"}
    for name in arrays.keys() - unread:
        with pytest.raises(ValueError, match="do not fit"):
            _target.Scorer(arrays | {name: arrays[name].ravel()[: arrays[name].size // 2 - 1]})
    for name in ("source_units", "target_units"):
        for change in (-1, 1):
            with pytest.raises(ValueError, match="do not fit"):
                _target.Scorer(arrays | {name: arrays[name] + change})
    with pytest.raises(ValueError, match="do not fit"):
        scores(arrays, [1], [[1]], order=[1])
    with pytest.raises(ValueError, match="other topics"):
        scores(arrays, [1], [[1]], topics=[1])
    with pytest.raises(ValueError, match="finite"):
        scores(arrays | {"target.biases": arrays["target.biases"] * np.nan}, [1], [[1]])
