import numpy as np
import pytest
from sacrebleu.metrics import BLEU

from topicbtg.experiment.control import derangement
from topicbtg.experiment.significance import bleu, compare, resample

LINES, LENGTH = 120, 20
TOTALS = np.array([LENGTH - order for order in range(4)])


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
        significant += compare(resample(one, None, trial, 100), resample(other, None, trial, 100)).p < 0.05
    return significant / trials


@pytest.mark.parametrize("tuning_noise", [0, 0.005, 0.03])
def test_equal_systems_seldom_differ_however_noisy_the_tuning(tuning_noise):
    assert 0.01 <= share_significant(tuning_noise) <= 0.09


def test_a_real_gain_is_found():
    assert share_significant(0.002, gain=0.03, trials=30) > 0.9


def test_a_system_does_not_differ_from_itself():
    runs = simulated_runs(np.random.default_rng(2), np.full((LINES, 1), 0.4), 0.01)
    difference = compare(*(resample(runs, [0, 30, 50, 90], 1) for _ in range(2)))
    assert (difference.gain, difference.p) == (0, 1)


@pytest.mark.parametrize("matches", [[50, 30, 9, 2], [50, 30, 0, 0], [0, 0, 0, 0]])
@pytest.mark.parametrize("reference_length", [70, 99])
def test_bleu_is_sacrebleus(matches, reference_length):
    totals = [80, 76, 72, 68]
    expected = BLEU.compute_bleu(matches, totals, 80, reference_length, smooth_method="exp").score
    assert bleu(np.array([80.0, reference_length, *matches, *totals])) == pytest.approx(expected)


@pytest.mark.parametrize("count", [2, 3, 17])
def test_the_control_gives_no_document_its_own_topics(count):
    others = derangement(count, seed=count)
    assert sorted(others) == list(range(count))
    assert (others != np.arange(count)).all()
