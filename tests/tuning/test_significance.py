import numpy as np
import pytest

from topicbtg.tuning.significance import paired_bootstrap

TRIALS = 400


def precision(sums):
    return sums[0] / sums[1]


def draw_system(random, lengths, rates):
    return np.column_stack([random.binomial(lengths, rates), lengths]).astype(float)


def test_outputs_shuffled_between_two_systems_differ_as_often_as_p_says():
    random = np.random.default_rng(0)
    lengths = random.integers(5, 40, 100)
    good, bad = draw_system(random, lengths, 0.6), draw_system(random, lengths, 0.5)
    assert paired_bootstrap([good, bad], precision, samples=199, seed=0)[1].p < 0.01
    ps = []
    for trial in range(TRIALS):
        swap = random.random((100, 1)) < 0.5
        shuffled = [np.where(swap, good, bad), np.where(swap, bad, good)]
        ps.append(paired_bootstrap(shuffled, precision, samples=199, seed=trial)[1].p)
    assert np.mean(np.less(ps, 0.05)) == pytest.approx(0.05, abs=0.025)
    assert np.mean(np.less(ps, 0.5)) == pytest.approx(0.5, abs=0.07)


def test_resampling_documents_stays_calibrated_where_resampling_lines_does_not():
    random = np.random.default_rng(1)
    lengths, starts = np.full(200, 20), range(0, 200, 20)
    by_line, by_document, covered = [], [], []
    for trial in range(TRIALS):
        pair = [draw_system(random, lengths, random.normal(0.5, 0.07, 10).repeat(20)) for _ in range(2)]
        by_line.append(paired_bootstrap(pair, precision, samples=39, seed=trial)[1].p < 0.05)
        estimate = paired_bootstrap(pair, precision, samples=199, seed=trial, starts=starts)[1]
        by_document.append(estimate.p < 0.05)
        covered.append(estimate.ci[0] <= 0.5 <= estimate.ci[1])
    assert np.mean(by_line) > 0.2
    assert np.mean(by_document) == pytest.approx(0.05, abs=0.025)
    assert np.mean(covered) == pytest.approx(0.95, abs=0.035)


def test_the_interval_is_the_binomial_one_for_independent_words():
    system = draw_system(np.random.default_rng(2), np.full(500, 20), 0.5)
    (estimate,) = paired_bootstrap([system], precision, samples=2000, seed=0)
    half_width = 1.96 * 0.5 / np.sqrt(500 * 20)
    assert np.subtract(estimate.ci, estimate.score) == pytest.approx([-half_width, half_width], rel=0.15)
    assert estimate.p is None


def test_p_depends_neither_on_the_order_of_a_pair_nor_on_other_systems():
    random = np.random.default_rng(3)
    a, b, c = (draw_system(random, np.full(50, 20), 0.5) for _ in range(3))
    ps = {paired_bootstrap(s, precision, samples=200, seed=0)[-1].p for s in ([a, b], [b, a], [a, c, b])}
    assert len(ps) == 1


def test_one_line_is_no_evidence():
    systems = [np.array([[1.0, 9]]), np.array([[8.0, 9]])]
    assert paired_bootstrap(systems, precision, samples=100, seed=0)[1].p == 1
