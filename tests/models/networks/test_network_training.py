"""What both networks share: their units, their optimiser, and training that repeats."""

import numpy as np
import pytest
import torch

from support.corpora import letters
from support.networks import reversals, tiny_text
from topicbtg.data.text.vocabulary import Vocabulary
from topicbtg.models.networks.optimiser import orthogonalised
from topicbtg.models.target.settings import UNKNOWN_UNIT
from topicbtg.training.context import sized_for_target
from topicbtg.training.settings import TrainingSettings


def test_rare_words_share_a_unit_by_their_ending_and_forms_share_a_stem():
    rare = [f"{letter}ungen" for letter in "abcdefghijkl"]
    words = Vocabulary(["", "kleine", "kleinen", *rare, "unseen"])
    target = [[1, 2]] * 3 + [[3 + number] for number in range(len(rare))]
    lexicon = tiny_text([[1]] * len(target), target, [[(0, 0)]] * len(target), (letters(2), words)).lexicon
    kleine, kleinen, *others, unseen = lexicon.target_units[1:]
    assert len({kleine, kleinen, *others}) == 3
    assert unseen == UNKNOWN_UNIT
    assert (lexicon.pieces[kleine] == lexicon.pieces[kleinen]).tolist() == [False, True, False]
    assert (lexicon.pieces[kleinen] == lexicon.pieces[others[0]]).tolist() == [False, False, True]


@pytest.mark.parametrize("shape", [(64, 200), (200, 64)])
def test_orthogonalising_keeps_the_singular_vectors_and_evens_out_their_values(shape):
    matrix = torch.randn(shape, generator=torch.Generator().manual_seed(1))
    left, _, right = torch.linalg.svd(matrix, full_matrices=False)
    uneven = left * torch.logspace(0, -1.5, 64) @ right
    values = left.T @ orthogonalised(uneven) @ right.T
    torch.testing.assert_close(values, values.diag().diag(), atol=1e-3, rtol=0)
    assert values.diag().min() > 0.2
    assert (abs(values.diag() - 1.2) < 0.7).float().mean() > 0.8


def test_training_repeats_from_its_seed_on_any_number_of_threads(monkeypatch):
    monkeypatch.setattr("topicbtg.models.networks.training._BATCH_TOKENS", 32)
    text = reversals(60, 5)
    once, again, other = (
        text.trained(seed, threads, width=32, passes=2).arrays() for seed, threads in ((1, 1), (1, 3), (2, 1))
    )
    assert all(np.array_equal(array, again[name]) for name, array in once.items())
    assert not np.array_equal(once["target.vectors"], other["target.vectors"])


@pytest.mark.parametrize(
    ("given", "tokens", "expected"),
    [
        ({}, 99_999, (64, 2, 20_000_000)),
        ({"target.passes": 0}, 10**6, (64, 2, 20_000_000)),
        ({"target.passes": 5}, 10**6, (128, 5, 50_000_000)),
        ({"context.width": 32, "context.passes": 3}, 10**6, (32, 3, 30_000_000)),
        ({"context.max_tokens": 500}, 10**6, (128, 2, 500)),
    ],
)
def test_the_target_network_enlarges_only_the_settings_that_the_user_left_alone(given, tokens, expected):
    context = sized_for_target(TrainingSettings().changed(given), given, tokens).context
    assert (context.width, context.passes, context.max_tokens) == expected
