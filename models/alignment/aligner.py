"""Word alignment: Gibbs sampling in both directions, joined by grow-diag-final-and.

A sentence pair has a cell for every two words that could be linked. The cells' word pairs and votes are many times
the size of the text and are only ever read in order, so they stay in files.
"""

import math
import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from topicbtg.data.progress import Advance, ignore_progress
from topicbtg.data.text.vocabulary import Numbering, Vocabulary
from topicbtg.data.text.word_ids import ParallelCorpus, Sentences, offsets_of
from topicbtg.models.alignment import _alignment
from topicbtg.models.alignment.links import Links
from topicbtg.models.store.workspace import new_file

RANDOM, WORDS, JUMPS, FERTILITY = range(4)
VOTING_SWEEPS = 4
BLOCK_CELLS = 1 << 22


@dataclass(frozen=True)
class AlignmentSettings:
    chains: int = 2
    """Independent samples in each direction, whose link probabilities are averaged."""
    stem_length: int = 5
    """Words that share this many first letters are aligned as one, which pools their inflections."""
    link_probability: float = 0.3
    """A link needs this mean probability over the two directions."""
    effort: float = 5000
    """Sweeps of the last model, times the square root of the number of sentences."""
    shard_pairs: int = 500_000
    """A text with more sentence pairs is cut into equal shards, each aligned by itself."""

    @property
    def vote_weight(self) -> int:
        """The weight of one vote, chosen so that all the votes of one direction fit in a byte."""
        return 255 // (self.chains * VOTING_SWEEPS)


def align(
    corpus: ParallelCorpus,
    source_vocabulary: Vocabulary,
    target_vocabulary: Vocabulary,
    settings: AlignmentSettings,
    *,
    seed: int,
    executor: Executor,
    advance: Advance = ignore_progress,
) -> Links:
    """Aligns a text that is in memory, as one shard. The executor's workers are threads."""

    def votes(backward: bool) -> Path:
        return write_votes(Path(folder), grid, backward, settings, seed, lambda share: advance(share / 2))

    stems = stem_ids((source_vocabulary, target_vocabulary), settings.stem_length)
    grid = grid_of(corpus.source.renumbered(stems[0]), corpus.target.renumbered(stems[1]))
    with tempfile.TemporaryDirectory() as folder:
        files = list(executor.map(votes, (False, True)))
        blocks = list(voted_links(files, corpus.source.lengths, corpus.target.lengths, settings))
    counts = np.concatenate([np.diff(links.offsets) for links in blocks])
    return Links(np.concatenate([links.pairs for links in blocks]), offsets_of(counts))


def stem_ids(vocabularies: Sequence[Vocabulary], length: int) -> list[NDArray[np.uint32]]:
    """Gives each word the id of its stem. The vocabularies share the ids, so equal stems match across languages."""
    stems = Numbering()
    return [stems.encode(w[:length] if w.isalpha() else w for w in each.words) for each in vocabularies]


def grid_of(source: Sentences, target: Sentences) -> _alignment.Grid:
    """Renumbers the stems in place, so that those of other shards take no room."""
    is_used = np.zeros(max(source.words.max(), target.words.max()) + 1, bool)
    is_used[source.words] = is_used[target.words] = True
    new_ids = np.cumsum(is_used, dtype=np.uint32) - is_used
    for words in (source.words, target.words):
        words[:] = new_ids[words]
    return _alignment.Grid(source, target, int(is_used.sum()))


def write_votes(
    folder: Path,
    grid: _alignment.Grid,
    backward: bool,
    settings: AlignmentSettings,
    seed: int,
    advance: Advance,
) -> Path:
    """Samples one direction. The file has a byte for each cell, which grows with the probability of its link."""
    sweeps = min(max(round(settings.effort / math.sqrt(len(grid.source))), VOTING_SWEEPS + 2), 60)
    warm_up = max(sweeps // 4, 3)
    schedule = [RANDOM] + [WORDS] * warm_up + [JUMPS] * warm_up + [FERTILITY] * sweeps
    blocks = _blocks(grid.source.lengths, grid.target.lengths)
    largest = max(len(cells) for _, cells in blocks)
    pairs, votes, path = np.zeros(largest, np.uint32), np.zeros(largest, np.uint8), new_file(folder)

    def run_chain(chain: int) -> None:
        sampler = _alignment.Sampler(grid, backward, seed, chain)
        for done, model in enumerate(schedule):
            pair_file.seek(0)
            # Opened for each sweep, so that the work stops once an interrupted run has deleted the folder.
            with path.open("r+b") as vote_file:
                for sentences, cells in blocks:
                    pair_file.readinto(pairs[: len(cells)].data)
                    if done < len(schedule) - VOTING_SWEEPS:
                        sampler.sweep(model, sentences, pairs)
                        continue
                    vote_file.readinto(votes[: len(cells)].data)
                    sampler.sweep(model, sentences, pairs, votes, settings.vote_weight)
                    vote_file.seek(cells.start)
                    vote_file.write(votes[: len(cells)].data)
            advance(1 / (settings.chains * len(schedule)))

    with path.open("wb") as empty:
        empty.truncate(blocks[-1][1].stop)
    with tempfile.TemporaryFile(dir=folder) as pair_file:
        numbering = _alignment.CellNumbering(grid)
        for sentences, cells in blocks:
            numbering.number(sentences, pairs)
            pair_file.write(pairs[: len(cells)].data)
        del numbering  # It is as large as a sampler.
        for chain in range(settings.chains):
            run_chain(chain)
    return path


def voted_links(
    vote_files: Sequence[Path],
    source_lengths: NDArray[np.int64],
    target_lengths: NDArray[np.int64],
    settings: AlignmentSettings,
) -> Iterator[Links]:
    """Turns both directions' votes into links, one block of sentences at a time.

    Each direction chooses by the votes of both, which removes most links that only one of them believes in.
    """
    quorum = round(settings.link_probability * 2 * settings.vote_weight * settings.chains * VOTING_SWEEPS)
    for sentences, cells in _blocks(source_lengths, target_lengths):
        forward, backward = (
            np.fromfile(path, np.uint8, len(cells), offset=cells.start) for path in vote_files
        )
        pooled, part = np.add(forward, backward, dtype=np.uint16), slice(sentences.start, sentences.stop)
        if len(pooled) != len(cells):
            raise OSError("a scratch file is cut short")
        yield Links(*_alignment.symmetrize(pooled, quorum, source_lengths[part], target_lengths[part]))


def _blocks(
    source_lengths: NDArray[np.int64], target_lengths: NDArray[np.int64]
) -> list[tuple[range, range]]:
    """Divides the text into blocks, each as a range of sentences and the range of their cells."""
    cells = offsets_of(source_lengths * target_lengths)
    starts = np.searchsorted(cells, np.arange(0, cells[-1], BLOCK_CELLS)).tolist()
    ends = pairwise(sorted({*starts, len(source_lengths)}))
    return [(range(first, last), range(cells[first], cells[last])) for first, last in ends]
