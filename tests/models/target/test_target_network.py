"""The target network: its events by example, its loss against autograd, and the native scorer against torch."""

from types import SimpleNamespace

import numpy as np
import pytest
import torch

from support.corpora import letters, random_aligned
from topicbtg.data.text.vocabulary import Vocabulary
from topicbtg.data.text.word_ids import ParallelCorpus, Sentences, offsets_of
from topicbtg.models.alignment.links import Links
from topicbtg.models.target import _target
from topicbtg.models.target.examples import Examples
from topicbtg.models.target.lexicon import UnitLexicon
from topicbtg.models.target.settings import BOUNDARY, JUMPS, UNKNOWN_UNIT, TargetSettings
from topicbtg.models.target.softmax import SelfNormalisedLoss
from topicbtg.models.target.training import train_target

WORDS = 12
SMALL = TargetSettings(width=16, passes=20, learning_rate=0.01)


def examples_of(source, target, links, vocabularies=None):
    corpus = ParallelCorpus(
        Sentences.from_lists(source), Sentences.from_lists(target), np.array([0, len(source)])
    )
    links = Links.from_lists(links)
    return Examples(
        corpus, links, UnitLexicon.of(corpus, links, vocabularies or (letters(WORDS + 2),) * 2, 100)
    )


@pytest.fixture(scope="module")
def reversals():
    """Each sentence is translated word for word into the same ids, backwards."""
    source = [words for words, _, _ in random_aligned(1, sentences=150, words=WORDS, longest=12)[2]]
    links = [[(i, len(words) - 1 - i) for i in range(len(words))] for words in source]
    return examples_of(source, [words[::-1] for words in source], links)


@pytest.fixture(scope="module")
def trained(reversals):
    return train_target(reversals, SMALL, seed=1)[0]


def scores(arrays, source, candidates, lanes=16, trusted=(), order=None):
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
    return _target.Scorer(arrays, lanes).values(
        words, np.zeros_like(words), np.array([0, len(words)]), found, rows.reshape(-1, 4), taught
    )


def test_an_unlinked_word_takes_the_position_of_the_next_linked_one_in_each_direction():
    examples = examples_of([[1, 2, 3]] * 3, [[4, 5, 6]] * 3, [[(2, 0), (0, 2)]] * 3)
    forward, backward = examples.batch(np.array([0])).heads
    a, b, c = examples.lexicon.target_units[[4, 5, 6]]
    assert forward.units.tolist() == backward.units.tolist() == [a, b, c, BOUNDARY]
    assert (forward.positions.tolist(), forward.previous.tolist()) == ([3, 1, 1, 4], [0, 3, 1, 1])
    assert (backward.positions.tolist(), backward.previous.tolist()) == ([3, 3, 1, 0], [3, 1, 4, 3])
    assert (forward.jumps - JUMPS // 2).tolist() == [3, -2, 0, 3]
    assert forward.history[2, :3].tolist() == [b, a, BOUNDARY]
    assert backward.history[0, :3].tolist() == [b, c, BOUNDARY]


def test_rare_words_share_a_unit_by_their_ending_and_forms_share_a_stem():
    rare = [f"{letter}ungen" for letter in "abcdefghijkl"]
    words = Vocabulary(["", "kleine", "kleinen", *rare, "unseen"])
    target = [[1, 2]] * 3 + [[3 + number] for number in range(len(rare))]
    lexicon = examples_of([[1]] * len(target), target, [[(0, 0)]] * len(target), (letters(2), words)).lexicon
    kleine, kleinen, *others, unseen = lexicon.target_units[1:]
    assert len({kleine, kleinen, *others}) == 3
    assert unseen == UNKNOWN_UNIT
    assert (lexicon.pieces[kleine] == lexicon.pieces[kleinen]).tolist() == [False, True, False]
    assert (lexicon.pieces[kleinen] == lexicon.pieces[others[0]]).tolist() == [False, False, True]


def test_the_rivals_estimate_a_sum_over_all_units_without_bias(reversals):
    shortest = reversals.corpus.source.lengths.argmin(keepdims=True)
    batch, random = reversals.batch(shortest), np.random.default_rng(1)
    totals = np.zeros(len(reversals.lexicon))
    for _ in range(1000):
        rivals = reversals.rivals(batch, 8, random)
        assert len(rivals.units) == 8
        totals[rivals.units] += np.exp(-rivals.log_chances) / 1000
    assert totals[reversals.lexicon.first_target_unit :] == pytest.approx(1, abs=0.15)


def test_the_written_gradient_is_that_of_autograd():
    generator = torch.Generator().manual_seed(1)
    inputs = [torch.randn(shape, generator=generator).requires_grad_() for shape in ((9, 4), (6, 4), (6,))]
    chosen = torch.randint(6, (9,), generator=generator)
    logits = inputs[0] @ inputs[1].T + inputs[2]
    plain = torch.nn.functional.cross_entropy(logits, chosen, reduction="sum")
    plain = plain + 0.1 * logits.logsumexp(1).square().sum()
    loss = SelfNormalisedLoss.apply(*inputs, chosen)[0]
    torch.testing.assert_close(loss, plain)
    torch.testing.assert_close(torch.autograd.grad(2 * loss, inputs), torch.autograd.grad(2 * plain, inputs))


@pytest.mark.parametrize("lanes", [4, 8, 16])
def test_the_native_scores_are_those_of_torch(reversals, trained, lanes):
    arrays = trained.arrays()
    outputs = trained.outputs.whole()[:, :-1].numpy()
    for sentence in range(10):
        batch = reversals.batch(np.array([sentence]))
        with torch.no_grad():
            queries = trained.queries(batch).numpy().reshape(2, -1, outputs.shape[1])
        units = batch.heads[0].units
        expected = ((queries * outputs[units]).sum(2) + arrays["biases"][units]).sum(1)
        source, target = reversals.corpus.source[sentence], reversals.corpus.target[sentence]
        # The stored vectors are rounded to bfloat16.
        assert scores(arrays, source, [target], lanes)[0] == pytest.approx(expected, abs=0.02 * len(units))


def test_it_learns_to_translate_and_needs_no_normalising(trained):
    right, wrong = scores(trained.arrays(), [1, 2, 3, 4, 5], [[5, 4, 3, 2, 1], [5, 4, 9, 2, 1]])
    assert (abs(right) < 3).all()
    assert (wrong < right - 3).all()


def test_a_score_does_not_depend_on_the_other_candidates(trained):
    arrays, source = trained.arrays(), list(range(1, 9))
    candidates = np.random.default_rng(1).integers(1, 4, (40, len(source))).tolist()
    alone = np.concatenate([scores(arrays, source, [words]) for words in candidates])
    assert np.array_equal(scores(arrays, source, candidates), alone)


def test_a_taught_or_unseen_word_is_excused(trained):
    arrays, source = trained.arrays(), [3]
    wrong, unseen, new = scores(arrays, source, [[9], [WORDS + 1], [10**6]])
    (taught,) = scores(arrays, source, [[9]], trusted=[(0, 9)])
    (taught_otherwise,) = scores(arrays, source, [[9]], trusted=[(0, 8)])
    assert (np.array([taught, unseen, new]) > wrong + 2).all()
    assert np.array_equal(taught_otherwise, wrong)


def test_training_repeats_from_its_seed(reversals):
    once, again, other = (
        train_target(reversals, TargetSettings(width=10, passes=1), seed=seed)[0].arrays()
        for seed in (1, 1, 2)
    )
    assert all(np.array_equal(array, again[name]) for name, array in once.items())
    assert not np.array_equal(once["inputs"], other["inputs"])


def test_arrays_or_leaves_that_do_not_fit_are_refused(trained):
    arrays = trained.arrays()
    for name in arrays.keys() - {"target_units"}:
        with pytest.raises(ValueError, match="do not fit"):
            _target.Scorer(arrays | {name: arrays[name].ravel()[:-1]})
    with pytest.raises(ValueError, match="do not fit"):
        _target.Scorer(arrays | {"target_units": arrays["target_units"] + 1})
    with pytest.raises(ValueError, match="do not fit"):
        scores(arrays, [1], [[1]], order=[1])
    with pytest.raises(ValueError, match="finite"):
        scores(arrays | {"biases": arrays["biases"] * np.nan}, [1], [[1]])
