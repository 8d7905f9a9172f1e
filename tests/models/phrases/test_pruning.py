"""The table of a pack, against the rules applied to the whole table one pair at a time."""

import numpy as np
import pytest

from support.table_reader import read_table, saved_table
from topicbtg.model_folder import ModelFolder
from topicbtg.models.phrases import pruning
from topicbtg.models.phrases.pruning import TablePruning, write_pruned


def pairs_of(table):
    """[(source, target, count, scores)], with each source's options in their stored order."""
    return [
        (source, target, int(option["count"]), option["costs"].tolist() + option["orientation"].tolist())
        for source, options in sorted(read_table(table).items())
        for target, option in options
    ]


@pytest.fixture(scope="module")
def table(sample_model):
    return ModelFolder.open(sample_model).phrase_table()


@pytest.fixture(scope="module")
def pairs(table):
    return pairs_of(table)


@pytest.fixture
def pruned(table, tmp_path, monkeypatch):
    monkeypatch.setattr(pruning, "_NODES_AT_ONCE", 1000)

    def prune(settings):
        assert write_pruned(table, tmp_path, settings) == len(saved_table(tmp_path).options)
        return saved_table(tmp_path)

    return prune


def is_safe(pair):
    return len(pair[0]) == 1 or pair[2] > 1


def test_without_pruning_every_pair_stays(pruned, pairs):
    assert pairs_of(pruned(None)) == pairs


def test_only_long_pairs_that_were_seen_once_go(pruned, pairs):
    expected = [pair for pair in pairs if is_safe(pair) or (len(pair[0]) <= 3 and len(pair[1]) <= 4)]
    small = pruned(TablePruning())
    assert pairs_of(small) == expected and len(expected) < len(pairs)
    prefixes = {source[:end] for source, *_ in expected for end in range(2, len(source) + 1)}
    assert len(small.nodes) == small.children(0).start + len(prefixes) + 1


@pytest.mark.parametrize("most", [0, 100])
def test_the_short_ones_are_cut_to_a_number(pruned, pairs, most):
    kept = pairs_of(pruned(TablePruning(most=most)))
    assert list(filter(is_safe, kept)) == list(filter(is_safe, pairs))
    assert sum(not is_safe(pair) for pair in kept) == most


def test_the_target_text_is_the_sorted_phrases_and_nothing_else(pruned):
    small = pruned(TablePruning())
    targets = {target for _, target, *_ in pairs_of(small)}
    longest = targets - {target[:end] for target in targets for end in range(len(target))}
    assert np.array_equal(small.target_text, np.concatenate(sorted(longest)))
