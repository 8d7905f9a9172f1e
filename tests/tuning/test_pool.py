import numpy as np
import pytest

from topicbtg.data.errors import ModelError
from topicbtg.tuning.nbest import NbestLists
from topicbtg.tuning.pool import CandidatePool

GOOD, BAD = [1, 2, 3, 4], [9, 9, 9, 9]


def nbest(*lines):
    flat = [candidate for line in lines for candidate in line]
    return NbestLists(
        np.cumsum([0, *map(len, lines)]),
        np.cumsum([0, *(len(words) for words, _ in flat)]),
        np.array([word for words, _ in flat for word in words], np.uint32),
        np.array([features for _, features in flat], np.float32),
        0.0,
        0.0,
    )


def new_pool(lines):
    return CandidatePool([[np.array(GOOD, np.uint32)]] * lines, 2)


def test_rounds_merge_by_line_and_only_new_candidates_count():
    pool = new_pool(2)
    assert pool.add(nbest([(BAD, [0, 5]), (BAD, [0, 5])], [(BAD, [0, 5])])) == 2
    second = nbest([(GOOD, [2, 5]), (BAD, [0, 5]), (BAD, [1, 5])], [(GOOD, [3, 5])])
    assert pool.add(second) == 3
    assert pool.add(second) == 0
    assert pool.line_offsets.tolist() == [0, 3, 5]
    assert pool.features[0].tolist() == [0, 2, 1, 0, 3]
    assert pool.kernels.score(np.array([1.0, 0])) == pytest.approx(100)
    assert pool.kernels.score(np.array([-1.0, 0])) == 0


def test_a_feature_does_not_vary_by_differing_between_lines_or_by_rounding():
    pool = new_pool(2)
    pool.add(nbest([(BAD, [0, 100]), (GOOD, [1, 100.00001])], [(BAD, [0, 7]), (GOOD, [0, 7])]))
    assert pool.varying.tolist() == [True, False]


def test_a_feature_that_is_not_finite_is_refused():
    with pytest.raises(ModelError, match="not finite"):
        new_pool(1).add(nbest([(BAD, [0, -np.inf])]))
