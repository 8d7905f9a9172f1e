"""Loading a model's arrays, and the native scorer's edges."""

import subprocess
import sys

import numpy as np
import pytest

from topicbtg.data.errors import ModelError
from topicbtg.models.tbrae._scorer import Scorer
from topicbtg.models.tbrae.parameters import TbraeParameters

WORDS = np.uint32([3, 1, 4, 0, 30, 2**32 - 1])
TOPICS = np.float32([0.4, 0.3, 0.2, 0.1])


def score(parameters):
    scorer = Scorer(parameters)
    spans = [0, 0, 1], [1, 3, 2]
    return scorer.cosines(scorer.source_halves(WORDS, *spans), scorer.target_halves(WORDS, *spans), TOPICS)


def test_mapped_arrays_score_alike_and_their_word_vectors_are_not_copied(make_arrays, tmp_path):
    arrays = make_arrays(8, topical=True)
    for name, array in arrays.items():
        np.save(tmp_path / name, array)
    mapped = {name: np.load(tmp_path / f"{name}.npy", mmap_mode="r") for name in arrays}

    parameters = TbraeParameters.from_arrays(mapped)

    assert np.shares_memory(parameters.source_words, mapped["source_words"])
    assert np.shares_memory(parameters.target_words, mapped["target_words"])
    assert np.array_equal(score(parameters), score(TbraeParameters.from_arrays(arrays)))


@pytest.mark.parametrize("topical", [False, True], ids=["brae", "tbrae"])
def test_any_missing_or_damaged_array_is_named(make_arrays, topical):
    arrays = make_arrays(8, topical)
    for name, array in arrays.items():
        others = {other: arrays[other] for other in arrays if other != name}
        damaged = [array[:0], array[None], array.astype(np.float64)]
        if name not in ("source_words", "target_words", "target_topics"):
            damaged += [array[..., 1:], array * np.float32("nan")]
        for model in [others, *(others | {name: wrong} for wrong in damaged)]:
            with pytest.raises(ModelError, match=name):
                TbraeParameters.from_arrays(model)


def test_a_stray_array_and_too_many_dimensions_are_refused(make_arrays):
    with pytest.raises(ModelError, match="extra"):
        TbraeParameters.from_arrays(make_arrays(8, topical=False) | {"extra": TOPICS})
    with pytest.raises(ModelError, match="257 columns"):
        TbraeParameters.from_arrays(make_arrays(257, topical=False))


def test_words_with_no_vector_and_empty_phrases_count_as_the_unknown_word(make_arrays):
    scorer = Scorer(TbraeParameters.from_arrays(make_arrays(8, topical=True)))
    known, unknown, *others = scorer.target_halves(WORDS, [2, 3, 4, 5, 6], [1, 1, 1, 1, 0])
    assert all(np.array_equal(half, unknown) for half in others)
    assert not np.array_equal(known, unknown)


@pytest.mark.parametrize("topical", [False, True], ids=["brae", "tbrae"])
@pytest.mark.parametrize("value", [0, np.nan, np.inf])
def test_cosines_stay_finite_whatever_the_word_vectors_hold(make_arrays, topical, value):
    arrays = make_arrays(8, topical)
    arrays["source_words"][:] = arrays["target_words"][:] = value
    assert (abs(score(TbraeParameters.from_arrays(arrays))) < 1.001).all()


def test_the_scorer_refuses_to_read_outside_its_arguments(make_arrays):
    scorer = Scorer(TbraeParameters.from_arrays(make_arrays(8, topical=True)))
    halves = scorer.source_halves(WORDS, [0, 1], [1, 1])
    for starts, lengths in ([5], [2]), ([-1], [1]), ([1], [-1]), ([0, 1], [1]):
        with pytest.raises(ValueError, match=r"outside|lengths"):
            scorer.target_halves(WORDS, starts, lengths)
    with pytest.raises(ValueError, match="shape"):
        scorer.cosines(halves, halves[:1], TOPICS)
    with pytest.raises(ValueError, match="3 topics"):
        scorer.cosines(halves, halves, TOPICS[:3])


def test_scoring_loads_neither_torch_nor_scipy():
    modules = ", ".join(f"topicbtg.models.tbrae.{name}" for name in ("_scorer", "examples", "parameters"))
    program = f"import sys, {modules}; print(sorted({{'numpy', 'scipy', 'torch'}} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "['numpy']\n"
