import numpy as np
import pytest

from support.slot_task import bleu_of_sums
from topicbtg.tuning._kernels import PoolKernels
from topicbtg.tuning.mert import choose_step


def random_pool(random, draw, lines=8):
    offsets = np.append(0, np.cumsum(random.integers(1, 25, lines)))
    lengths = random.integers(5, 15, (offsets[-1], 2))
    totals = lengths[:, :1] - np.arange(4)
    statistics = np.hstack([lengths, random.integers(0, totals + 1), totals]).astype(np.int32)
    return offsets, draw((2, offsets[-1])).astype(np.float32), statistics


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("values", ["real", "whole"])
def test_the_surface_equals_a_dense_scan(seed, values):
    random = np.random.default_rng(seed)
    # Small whole numbers give equal slopes, equal lines, and many lines through one point.
    draw = random.standard_normal if values == "real" else lambda shape: random.integers(-3, 4, shape)
    offsets, features, statistics = random_pool(random, draw)
    edges, bleus = PoolKernels(offsets, features, statistics).surface(*features, -4, 3)

    assert (edges[0], edges[-1]) == (-4, 3)
    assert (np.diff(edges) > 0).all()
    steps = np.append(random.uniform(-4, 3, 400), (edges[:-1] + edges[1:]) / 2)
    scores = features[0] + steps[:, None] * features[1]
    by_line = np.split(scores, offsets[1:-1], axis=1)
    winners = np.column_stack([line.argmax(axis=1) for line in by_line]) + offsets[:-1]
    scanned = [bleu_of_sums(sums) for sums in statistics[winners].sum(axis=1)]
    assert bleus[np.searchsorted(edges, steps) - 1] == pytest.approx(scanned)


def test_every_tangent_of_a_parabola_leads_in_turn():
    random = np.random.default_rng(0)
    points = random.permutation(201) - 100
    features = np.array([-(points**2), 2 * points], np.float32)
    kernels = PoolKernels(np.array([0, 201]), features, np.ones((201, 10), np.int32))
    edges, _ = kernels.surface(*features, -200, 200)
    assert edges[1:-1] == pytest.approx(np.arange(-99.5, 100))


def test_without_smoothing_the_step_is_the_middle_of_the_best_interval():
    assert choose_step(np.array([-1, 0.2, 0.4, 1]), np.array([10.0, 12, 11]), 0) == pytest.approx(0.3)


def test_smoothing_prefers_a_plateau_to_a_higher_spike():
    edges, bleus = np.array([-1, -0.51, -0.5, 0.3, 0.9, 1]), np.array([10.0, 13, 10, 12, 10])
    assert choose_step(edges, bleus, 0) == pytest.approx(-0.505)
    assert choose_step(edges, bleus, 0.1) == pytest.approx(0.6)


@pytest.mark.parametrize("smoothing", [0, 0.1])
def test_no_step_is_taken_without_a_gain(smoothing):
    assert choose_step(np.array([-1, 0.5, 1]), np.array([10.0, 10]), smoothing) == 0


def test_arrays_that_do_not_fit_are_refused_before_native_code_reads_them():
    features, statistics = np.zeros((2, 3), np.float32), np.zeros((3, 10), np.int32)
    for offsets in ([0, 4], [0, 0, 3], [1, 3], []):
        with pytest.raises(ValueError, match="offsets"):
            PoolKernels(np.array(offsets, np.int64), features, statistics)
    with pytest.raises(ValueError, match="a weight for each feature"):
        PoolKernels(np.array([0, 3]), features, statistics).score(np.zeros(1))
