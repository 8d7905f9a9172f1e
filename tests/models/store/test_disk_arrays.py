import pickle
import random
from itertools import chain, pairwise

import numpy as np
import pytest

from topicbtg.data.text.word_ids import offsets_of
from topicbtg.models.store import disk_arrays
from topicbtg.models.store.disk_arrays import StoredArray, StoredRows, appending, appending_rows

FAR = 2**32


def save_rows(folder, lists):
    with appending_rows(folder / "values", folder / "offsets", np.uint32) as writer:
        for first in range(0, len(lists), 3):
            some = lists[first : first + 3]
            writer.append(np.array([*chain(*some)]), offsets_of(list(map(len, some))))
    return StoredRows(StoredArray(folder / "values"), StoredArray(folder / "offsets"))


def random_lists(seed):
    rng = random.Random(seed)
    return [rng.sample(range(100), rng.choice([0, 0, 1, 2, 9])) for _ in range(rng.randint(1, 14))]


def listed(values, offsets):
    assert (offsets[0], offsets[-1]) == (0, len(values))
    return [values[start:end].tolist() for start, end in pairwise(offsets)]


@pytest.mark.parametrize(
    "array",
    [
        np.arange(11, dtype=np.uint32),
        np.arange(22, dtype=np.uint16).reshape(-1, 2)[:, ::-1],
        np.array([(1, 0.5)] * 11, [("word", "u4"), ("score", "f4")]),
        np.empty((0, 2), np.int64),
    ],
)
def test_appending_writes_what_numpy_does_and_pieces_read_it_back(tmp_path, array):
    with appending(tmp_path / "ours", array.dtype, array.shape[1:]) as writer:
        for piece in np.split(array, [0, 1, 5]):
            writer.append(piece)
    np.save(tmp_path / "theirs.npy", array)
    assert (tmp_path / "ours").read_bytes() == (tmp_path / "theirs.npy").read_bytes()
    ours = StoredArray(tmp_path / "ours")
    assert len(ours) == len(array)
    assert [row for piece in ours.pieces(4) for row in piece.tolist()] == array.tolist()


def test_a_pickle_holds_the_path_and_not_the_mapping(tmp_path):
    array = StoredArray.save(tmp_path / "array", np.arange(10_000))
    assert array.mapped[-1] == 9999
    assert len(pickled := pickle.dumps(array)) < 1000
    assert pickle.loads(pickled).read(9998).tolist() == [9998, 9999]


@pytest.mark.parametrize("seed", range(8))
def test_rows_are_read_and_taken_as_lists_are(tmp_path, monkeypatch, seed):
    monkeypatch.setattr(disk_arrays, "_ROWS_AT_ONCE", 4)
    lists = random_lists(seed)
    rows, rng = save_rows(tmp_path, lists), random.Random(seed)
    for count in range(len(lists) + 1):
        run = range(start := rng.randint(0, len(lists) - count), start + count)
        assert listed(*rows.read(run)) == lists[run.start : run.stop]
        assert rows.lengths(run).tolist() == [len(lists[row]) for row in run]
        taken = sorted(rng.sample(range(len(lists)), count))
        assert listed(*rows.take(np.array(taken, np.int64))) == [lists[row] for row in taken]


@pytest.mark.parametrize("lists", [[], [[], []], *map(random_lists, range(8))])
def test_shards_cover_the_rows_and_only_their_last_values_pass_the_size(tmp_path, monkeypatch, lists):
    rows = save_rows(tmp_path, lists)
    for size in (1, 5, 1000):
        shards = rows.shards(size)
        assert [*chain(*shards)] == list(range(len(lists)))
        assert len(shards) <= sum(map(len, lists)) // size + 1
        for shard in shards:
            assert len(shard) > 0
            assert sum([len(lists[row]) for row in shard if lists[row]][:-1]) < size
        with monkeypatch.context() as patch:
            patch.setattr(disk_arrays, "_OFFSETS_AT_ONCE", 2)
            assert rows.shards(size) == shards


def test_offsets_may_pass_32_bits(tmp_path):
    """The first row is a hole in a sparse file."""
    with appending_rows(tmp_path / "values", tmp_path / "offsets", np.uint32) as writer:
        writer.values._file.seek(4 * FAR, 1)
        writer.values.length = FAR
        writer.offsets.append(np.array([FAR]))
        writer.append(np.array([7, 8, 9]), np.array([0, 1, 3]))
    rows = StoredRows(StoredArray(tmp_path / "values"), StoredArray(tmp_path / "offsets"))
    assert len(rows.values) == FAR + 3
    assert rows.lengths(range(3)).tolist() == [FAR, 1, 2]
    assert listed(*rows.read(range(1, 3))) == [[7], [8, 9]]
    assert listed(*rows.take(np.array([2]))) == [[8, 9]]
    assert rows.shards(FAR // 2) == [range(1), range(1, 3)]
    (tmp_path / "values").unlink()
