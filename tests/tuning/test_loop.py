from contextlib import contextmanager
from dataclasses import replace

import numpy as np
import pytest

from support.slot_task import SlotTask
from topicbtg.data.errors import InputError
from topicbtg.data.progress import Reporter
from topicbtg.tuning.loop import TuningSettings, tune_weights

both_optimizers = pytest.mark.parametrize("optimizer", ["mert", "mira"])
START = np.full(6, 0.5)


class Recorder(Reporter):
    def __init__(self):
        self.notices, self.progress = [], {}

    @contextmanager
    def task(self, name):
        yield self.progress.setdefault(name, []).append

    def notice(self, message):
        self.notices.append(message)


def tune(task, start=START, *, decode=None, runs=1, seed=0, threads=1, reporter=None, **settings):
    return tune_weights(
        decode or task.decode,
        task.references,
        start,
        settings=TuningSettings(**{"rounds": 4, **settings}),
        runs=runs,
        seed=seed,
        threads=threads,
        reporter=reporter or Reporter(),
    )


def scripted(task, bleus):
    """A decoder whose real BLEU, call by call, is not what its n-best lists promise."""
    remaining = iter(bleus)
    return lambda weights: replace(task.decode(weights), bleu=(bleu := next(remaining)), score=bleu)


@both_optimizers
def test_planted_weights_are_recovered(optimizer):
    task, planted = SlotTask(150, 6), np.array([0.9, -0.6, 0.3, 0.0, 0.8, -0.4])
    task.plant(planted)
    result = tune(task, optimizer=optimizer, rounds=16)
    assert result.start_bleu < 40
    assert result.bleu > 95
    assert result.weights == pytest.approx(planted, abs=0.1)
    assert np.abs(result.weights).sum() == pytest.approx(np.abs(START).sum())
    assert result.bleu == task.bleu(result.weights)


def test_after_a_collapse_a_run_goes_on_from_its_best_weights_with_shorter_steps():
    task = SlotTask(150, 6)
    task.plant(np.array([0.9, -0.6, 0.3, 0.0, 0.8, -0.4]))
    _, collapsed, next_round = tune(task, decode=scripted(task, [30, 5, 31]), rounds=2).history
    distances = [np.abs(trial.weights - START).sum() for trial in (collapsed, next_round)]
    assert 0 < distances[1] < 0.8 * distances[0]
    assert next_round.moved == pytest.approx(distances[1] / np.abs(START).sum())


def test_smoothing_and_averaging_generalise_better_than_the_exact_optimum():
    gains = []
    for world in range(4):
        dev, unseen = SlotTask(60, 16, world=world, nbest=20), SlotTask(1000, 16, world=world, seed=1)
        smooth = tune(dev, np.full(16, 0.2))
        exact = tune(dev, np.full(16, 0.2), smoothing=0, average_restarts=False)
        gains.append(unseen.bleu(smooth.weights) - unseen.bleu(exact.weights))
    assert np.mean(gains) > 0.3


def test_the_seed_decides_the_result_and_the_thread_count_does_not():
    task = SlotTask(40, 6)
    weights = tune(task, runs=2).weights
    assert np.array_equal(tune(task, runs=2, threads=3).weights, weights)
    assert not np.array_equal(tune(task, runs=2, seed=1).weights, weights)


@both_optimizers
def test_a_feature_that_never_varies_keeps_its_weight(optimizer):
    task = SlotTask(40, 6)
    task.features[..., 2] = np.arange(40)[:, None, None]
    result = tune(task, optimizer=optimizer, runs=2)
    assert result.bleu > result.start_bleu
    assert all(trial.weights[2] == START[2] for trial in result.history)
    assert np.abs(result.weights).sum() == pytest.approx(np.abs(START).sum())


def test_a_feature_that_hardly_varies_does_not_wipe_out_the_others():
    task = SlotTask(40, 6)
    task.features[..., 5] = 0
    task.features[0, :, 0, 5] = 1e-3  # marks the right phrases, so its weight can never be too high
    weights = tune(task).weights
    assert abs(weights[5]) < 0.5 * np.abs(weights).sum()


def test_a_rare_feature_without_evidence_does_not_drift():
    task = SlotTask(100, 6)
    task.features[..., 5] = 0
    task.features[0, 0, :, 5] = np.arange(5) / 10
    task.phrases[0] = task.phrases[0, :, :1]  # the one line where it varies has only one translation
    result = tune(task, np.array([0.5, 0.5, 0.5, 0.5, 0.5, 0]))
    assert result.bleu > result.start_bleu
    assert result.weights[5] == 0


@both_optimizers
def test_copies_of_a_feature_and_weights_of_zero_still_tune(optimizer):
    task = SlotTask(40, 6)
    task.features[..., 1] = task.features[..., 0]
    task.plant(np.array([0, 0, 1, -1, 0, 1.0]))
    result = tune(task, np.zeros(6), optimizer=optimizer)
    assert result.bleu > 80
    assert np.abs(result.weights).sum() == pytest.approx(1)


@both_optimizers
@pytest.mark.parametrize(("lines", "blank"), [(1, 0), (2, 1), (30, 10), (3, 3)])
def test_blank_lines_and_tiny_sets_are_never_made_worse(optimizer, lines, blank):
    task = SlotTask(lines, 6)
    task.phrases[:blank] = task.features[:blank] = 0
    task.references[:blank] = [[np.empty(0, np.uint32)]] * blank
    result = tune(task, optimizer=optimizer, runs=2)
    assert task.bleu(result.weights) == result.bleu >= result.start_bleu == task.bleu(START)
    assert (result.bleu > result.start_bleu) == (blank < lines)


def test_the_best_real_decoding_wins_over_the_last():
    task = SlotTask(40, 6)
    result = tune(task, decode=scripted(task, [10, 11, 14, 12]), rounds=3)
    assert [(trial.run, trial.round) for trial in result.history] == [(0, 0), (1, 1), (1, 2), (1, 3)]
    assert (result.start_bleu, result.bleu) == (10, 14)
    assert np.array_equal(result.weights, result.history[2].weights)


def test_the_start_stays_when_nothing_decodes_better():
    task, reporter = SlotTask(40, 6), Recorder()
    result = tune(task, decode=scripted(task, [10, 9, 10]), rounds=1, runs=2, reporter=reporter)
    assert np.array_equal(result.weights, START)
    assert "starting" in reporter.notices[0]


@pytest.mark.parametrize(("average_bleu", "kept"), [(12, 4), (11.9, 2)])
def test_the_average_of_runs_is_kept_unless_it_is_below_the_median(average_bleu, kept):
    task = SlotTask(40, 6)
    result = tune(task, decode=scripted(task, [10, 11, 15, 12, average_bleu]), rounds=1, runs=3)
    mean = np.mean([trial.weights for trial in result.history[1:4]], axis=0)
    assert result.history[4].weights == pytest.approx(mean * START.sum() / np.abs(mean).sum())
    assert np.array_equal(result.weights, result.history[kept].weights)


def test_a_run_ends_when_decoding_finds_nothing_new_and_its_progress_is_complete():
    task, reporter = SlotTask(40, 6, slots=2, nbest=25), Recorder()
    assert len(tune(task, rounds=20, reporter=reporter).history) == 2
    assert [sum(shares) for shares in reporter.progress.values()] == pytest.approx([1, 1])


@pytest.mark.parametrize(
    ("options", "message"),
    [({"optimizer": "pro"}, "mert or mira"), ({"rounds": 0}, "--rounds"), ({"rounds": 1.5}, "--rounds")],
)
def test_bad_settings_are_named(options, message):
    with pytest.raises(InputError, match=message):
        tune(SlotTask(2, 6), **options)


def test_an_empty_tuning_set_is_refused():
    with pytest.raises(InputError, match="no lines"):
        tune(SlotTask(0, 6))
