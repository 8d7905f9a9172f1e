import numpy as np
import pytest

from topicbtg.tuning.significance import compare_runs, resample

LINES, LENGTH = 120, 20
TOTALS = np.array([LENGTH - order for order in range(4)])


def resampled(runs, starts, seed):
    return resample(
        runs, lambda sums: sums[2:6].sum() / sums[6:].sum(), samples=100, seed=seed, starts=starts
    )


def simulated_runs(random, difficulty, tuning_noise, gain=0.0):
    """Three runs of a system whose n-grams match by chance."""
    runs = []
    for luck in random.normal(gain, tuning_noise, 3):
        matches = random.binomial(TOTALS, np.clip(difficulty + luck, 0, 1))
        runs.append(np.column_stack([np.full((LINES, 2), LENGTH), matches, np.tile(TOTALS, (LINES, 1))]))
    return [run.astype(float) for run in runs]


def share_significant(tuning_noise, gain=0.0, trials=200):
    random, significant = np.random.default_rng(1), 0
    for trial in range(trials):
        difficulty = random.uniform(0.2, 0.6, (LINES, 1))
        one, other = (simulated_runs(random, difficulty, tuning_noise, each) for each in (gain, 0))
        significant += compare_runs(resampled(one, None, trial), resampled(other, None, trial)).p < 0.05
    return significant / trials


@pytest.mark.parametrize("tuning_noise", [0, 0.005, 0.03])
def test_equal_systems_seldom_differ_however_noisy_the_tuning(tuning_noise):
    assert 0.01 <= share_significant(tuning_noise) <= 0.09


def test_a_real_gain_is_found():
    assert share_significant(0.002, gain=0.03, trials=30) > 0.9


def test_a_system_does_not_differ_from_itself():
    runs = simulated_runs(np.random.default_rng(2), np.full((LINES, 1), 0.4), 0.01)
    difference = compare_runs(*(resampled(runs, [0, 30, 50, 90], 1) for _ in range(2)))
    assert (difference.gain, difference.p) == (0, 1)
