import random
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from support.corpora import letters, random_aligned
from support.workspaces import PLENTY, workspace
from topicbtg.data.progress import ignore_progress
from topicbtg.data.text.vocabulary import Vocabulary
from topicbtg.data.text.word_ids import ParallelCorpus, Sentences
from topicbtg.models.alignment import _alignment, aligner, shards
from topicbtg.models.alignment.aligned_text import AlignedText
from topicbtg.models.alignment.aligner import AlignmentSettings, align, grid_of, write_votes
from topicbtg.models.alignment.links import Links
from topicbtg.models.alignment.shards import ShardAligner


def ciphered(seed):
    """Each target word stands for the source word with the same id. One neighbouring pair is swapped."""
    rng = random.Random(seed)
    source = [rng.sample(range(1, 40), rng.randint(3, 9)) for _ in range(300)]
    target = []
    for words in source:
        at = rng.randrange(len(words) - 1)
        target.append([*words[:at], words[at + 1], words[at], *words[at + 2 :]])
    corpus = ParallelCorpus(Sentences.from_lists(source), Sentences.from_lists(target), np.array([0, 300]))
    return corpus, Links.from_lists(
        [[(i, t.index(w)) for i, w in enumerate(s)] for s, t in zip(source, target, strict=True)]
    )


VOCABULARIES = letters(40), Vocabulary([word.upper() for word in letters(40).words])


def run(corpus, threads=2):
    with ThreadPoolExecutor(threads) as executor:
        return align(corpus, *VOCABULARIES, AlignmentSettings(), seed=1, executor=executor)


def aligner_of(text, scratch, shard_pairs, space):
    settings = AlignmentSettings(shard_pairs=shard_pairs)
    return ShardAligner((text.source, text.target), VOCABULARIES, settings, space, scratch)


def listed(*pieces):
    return [pairs.tolist() for links in pieces for pairs in np.split(links.pairs, links.offsets[1:-1])]


def test_a_planted_alignment_is_found_whatever_the_threads():
    corpus, planted = ciphered(0)
    found = run(corpus)
    ours, true = (set(zip(*links.in_corpus(corpus), strict=True)) for links in (found, planted))
    assert len(ours & true) > 0.99 * len(ours | true)
    assert np.array_equal(run(corpus, threads=1).pairs, found.pairs)


def test_grow_diag_final_and():
    votes = np.zeros((4, 8), np.uint16)
    # Both words choose these.
    votes[0, 0] = votes[2, 3] = 9
    # One word chooses each of these. The first two touch a link, and the third touches none.
    votes[1, 0] = votes[2, 4] = votes[0, 7] = 7
    # These two are too weak.
    votes[1, 1] = votes[3, 6] = 3
    links, _ = _alignment.symmetrize(votes.ravel(), 3, np.array([4]), np.array([8]))
    assert links.tolist() == [[0, 0], [1, 0], [2, 3], [2, 4]]


def test_cells_have_one_number_for_each_word_pair_in_any_blocks():
    corpus, _, rows = random_aligned(0, words=12)
    words = [(i, j) for source, target, _ in rows for i in source for j in target]
    grid = grid_of(corpus.source, corpus.target)
    numbering, numbers = _alignment.CellNumbering(grid), []
    for block in (range(1), range(1, 12), range(12, 30)):
        cells = np.zeros((corpus.source.lengths * corpus.target.lengths)[block].sum(), np.uint32)
        numbering.number(block, cells)
        numbers += cells.tolist()
    assert set(numbers) == set(range(grid.pair_count))
    assert len(set(zip(words, numbers, strict=True))) == len(set(words)) == grid.pair_count


def test_the_blocks_do_not_change_the_links(monkeypatch):
    corpus = random_aligned(1)[0]
    whole = listed(run(corpus))
    for cells in (1, 50):
        monkeypatch.setattr(aligner, "BLOCK_CELLS", cells)
        assert listed(run(corpus)) == whole


@pytest.mark.parametrize(("shard_pairs", "sizes"), [(31, [31]), (30, [15, 16]), (12, [10, 10, 11])])
@pytest.mark.parametrize("pickled", [False, True])
def test_each_shard_is_aligned_as_a_text_of_its_own(tmp_path, shard_pairs, sizes, pickled):
    text, shares = AlignedText.save(tmp_path, *random_aligned(2, sentences=31)[:2]), []
    space = workspace(tmp_path) if pickled else replace(workspace(tmp_path), executor=ThreadPoolExecutor(1))
    aligner = aligner_of(text, tmp_path, shard_pairs, space)
    shards, files = aligner.plan(), {*tmp_path.iterdir(), *(stems.path for stems in aligner.text.stems)}
    found = listed(*aligner.links(shards, 1, shares.append))
    assert list(map(len, shards.runs)) == sizes
    assert found == listed(*(run(text.shard(each)[0]) for each in shards.runs))
    assert sum(shares) == pytest.approx(1)
    assert set(tmp_path.iterdir()) == files


def test_little_memory_idles_workers_before_it_shrinks_shards(tmp_path, monkeypatch):
    def watched(*arguments):
        assert alone.acquire(blocking=False)
        path = write_votes(*arguments)
        alone.release()
        return path

    def planned(memory, threads=2):
        aligner = aligner_of(text, tmp_path, 150, workspace(tmp_path, memory, threads))
        return aligner, aligner.plan()

    monkeypatch.setattr(shards, "BUFFER_BYTES", 0)
    text, alone = AlignedText.save(tmp_path, *ciphered(0)), threading.Lock()
    aligner, roomy = planned(PLENTY)
    expected = listed(*aligner.links(roomy, 1, ignore_progress))
    needed = planned(roomy.task_bytes)[1].task_bytes
    assert needed < roomy.task_bytes
    monkeypatch.setattr(shards, "write_votes", watched)
    aligner, tight = planned(needed)
    assert listed(*aligner.links(tight, 1, ignore_progress)) == expected
    for memory in (needed - 1, needed // 3):
        smaller = planned(memory)[1]
        assert len(smaller.runs) > 2
        assert smaller.task_bytes <= memory
        assert smaller.runs == planned(memory, threads=5)[1].runs


def test_sampling_stops_when_its_folder_is_deleted(tmp_path):
    corpus = ciphered(0)[0]
    (folder := tmp_path / "scratch").mkdir()
    grid = grid_of(corpus.source, corpus.target)
    with pytest.raises(FileNotFoundError, match=r"scratch/\w"):
        write_votes(folder, grid, False, AlignmentSettings(), 1, lambda _: shutil.rmtree(folder))
