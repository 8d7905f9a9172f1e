import numpy as np
import pytest

from support.slot_task import SlotTask
from topicbtg.tuning._kernels import Sequences
from topicbtg.tuning.pool import CandidatePool
from topicbtg.tuning.sequences import pack_sequences


def gain(sums):
    brevity = min(1, np.exp(1 - sums[1] / sums[0]))
    return sums[1] * brevity * np.prod(sums[2:6] / sums[6:]) ** 0.25


@pytest.mark.parametrize("max_step", [0.01, 100])
def test_an_epoch_equals_the_update_rule_written_plainly(max_step):
    task = SlotTask(20, 4, nbest=8)
    lists = task.decode(np.ones(4))
    pool = CandidatePool(task.references, 4)
    pool.add(lists)
    order = np.random.default_rng(0).permutation(20)
    native = np.full(4, 0.1), np.zeros(4), np.ones(10)
    pool.kernels.mira_epoch(order, max_step, 0.9, *native)

    candidates = Sequences(lists.line_offsets, lists.word_offsets, lists.words)
    statistics = candidates.statistics(pack_sequences(task.references), "bleu").reshape(20, 8, 10)
    features = lists.features.reshape(20, 8, 4).astype(float)
    weights, weight_sum, background = np.full(4, 0.1), np.zeros(4), np.ones(10)
    for line in order:
        gains = np.array([gain(sums) for sums in background + statistics[line]])
        scores = features[line] @ weights
        hope, fear = np.argmax(scores + gains), np.argmax(scores - gains)
        difference = features[line, hope] - features[line, fear]
        loss = gains[hope] - gains[fear] - weights @ difference
        if loss > 0:
            weights = weights + min(max_step, loss / (difference @ difference)) * difference
        background = 0.9 * background + statistics[line, hope]
        weight_sum += weights

    assert not np.allclose(weights, 0.1)
    for got, expected in zip(native, (weights, weight_sum, background), strict=True):
        assert got == pytest.approx(expected, rel=1e-4)
