import numpy as np
import pytest

from support.workspaces import workspace
from topicbtg.models.store import external_sort

RECORD = np.dtype([("key", "u8"), ("number", "u4"), ("odd", "u1")])


def shuffled(folder, keys, runs, records_a_task):
    records = np.zeros(len(keys), RECORD)
    records["key"], records["number"] = keys, np.arange(len(keys))
    saved = [
        external_sort.save_run(folder, external_sort.sorted_by_key(part))
        for part in np.array_split(records, runs)
    ]
    return [each.read() for each in external_sort.key_ranges(saved, workspace(folder, records_a_task, 1), 1)]


@pytest.mark.parametrize("choices", [[0], [2**64 - 1], [0, 0, 0, 5, 2**63, 2**63 + 1, 2**64 - 1], range(300)])
@pytest.mark.parametrize(("size", "runs"), [(1, 3), (7, 9), (2000, 5)])
def test_every_record_comes_once_in_order_and_no_key_is_parted(tmp_path, choices, size, runs):
    keys = np.random.default_rng(0).choice(np.array(choices, np.uint64), size)
    ranges = shuffled(tmp_path, keys, runs, 100)
    joined = np.concatenate(ranges)
    assert sorted(joined["number"]) == list(range(size))
    assert joined["key"].tolist() == keys[joined["number"]].tolist() == sorted(keys.tolist())
    assert sum(len(set(each["key"])) for each in ranges) == len(set(keys))
    assert all(len(each) for each in ranges)


def test_ranges_stay_near_a_tasks_share(tmp_path):
    keys = np.random.default_rng(0).integers(0, 2**64, 200_000, np.uint64)
    assert max(map(len, shuffled(tmp_path, keys, 20, 5000))) < 5500


def test_no_records_give_no_ranges(tmp_path):
    assert shuffled(tmp_path, np.empty(0, np.uint64), 2, 10) == []
