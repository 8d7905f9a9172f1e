"""Word alignment of a text on disk, by equal shards. Each direction of each shard is a task."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import pairwise
from pathlib import Path

from topicbtg.data.progress import Advance
from topicbtg.data.text.vocabulary import Vocabulary
from topicbtg.data.text.word_ids import Sentences
from topicbtg.models.alignment._alignment import Grid
from topicbtg.models.alignment.aligner import AlignmentSettings, grid_of, stem_ids, voted_links, write_votes
from topicbtg.models.alignment.links import Links
from topicbtg.models.store.disk_arrays import StoredArray, StoredRows
from topicbtg.models.store.workspace import Job, Result, TaskProgress, Workspace, new_file

BUFFER_BYTES = 50_000_000
_SENTENCE_BYTES, _TOKEN_BYTES, _STEM_BYTES, _WORD_PAIR_BYTES = 48, 10, 48, 4


@dataclass(frozen=True)
class Shards:
    runs: list[range]
    task_bytes: int
    """The most memory that one task takes."""


@dataclass(frozen=True)
class _StemmedText:
    sides: tuple[StoredRows, StoredRows]
    stems: list[StoredArray]

    def grid(self, run: range) -> Grid:
        source, target = (
            Sentences(*side.read(run)).renumbered(stems.read())
            for side, stems in zip(self.sides, self.stems, strict=True)
        )
        return grid_of(source, target)

    def sampler_bytes(self, run: range) -> int:
        grid = self.grid(run)
        return _WORD_PAIR_BYTES * grid.pair_count + _STEM_BYTES * grid.vocabulary_size

    def vote(
        self, folder: Path, settings: AlignmentSettings, seed: int, job: tuple[range, bool, Advance]
    ) -> Path:
        run, backward, advance = job
        return write_votes(folder, self.grid(run), backward, settings, seed, advance)


@dataclass(frozen=True)
class ShardAligner:
    sides: tuple[StoredRows, StoredRows]
    vocabularies: Sequence[Vocabulary]
    settings: AlignmentSettings
    workspace: Workspace
    scratch: Path

    @cached_property
    def text(self) -> _StemmedText:
        """Made when first needed, so that planning for links that are already there writes nothing."""
        stems = stem_ids(self.vocabularies, self.settings.stem_length)
        return _StemmedText(self.sides, [StoredArray.save(new_file(self.scratch), ids) for ids in stems])

    @property
    def fewest_shards(self) -> int:
        return math.ceil(len(self.sides[0]) / self.settings.shard_pairs)

    def plan(self) -> Shards:
        """Cuts the text into shards: as many as the settings ask for, or more if one would not fit in memory."""
        count, total = self.fewest_shards, len(self.sides[0])
        while True:
            runs = [range(*ends) for ends in pairwise(total * n // count for n in range(count + 1))]
            needed = self._task_bytes(runs)
            if needed <= self.workspace.memory or count == total:
                return Shards(runs, needed)
            count = min(math.ceil(count * needed / self.workspace.memory), total)

    def links(self, shards: Shards, seed: int, advance: Advance) -> Iterator[Links]:
        """Aligns every shard, and yields the links in order, a block of sentences at a time."""
        share = 1 / (2 * len(shards.runs))
        jobs = [(run, back, TaskProgress(advance, share)) for run in shards.runs for back in (False, True)]
        task = partial(self.text.vote, self.scratch, self.settings, seed)
        files: list[Path] = []
        for (run, backward, progress), file in zip(
            jobs, self._map(task, jobs, shards.task_bytes), strict=True
        ):
            progress.finish()
            files.append(file)
            if backward:
                source, target = (side.lengths(run) for side in self.sides)
                yield from voted_links(files, source, target, self.settings)
                while files:
                    files.pop().unlink()

    def _task_bytes(self, runs: list[range]) -> int:
        texts = list(map(self._text_bytes, runs))
        if max(texts) > self.workspace.memory:
            return max(texts)
        # Counting the word pairs takes time, and is needless if there is room for the worst case.
        most = max(texts) + max(map(self._most_sampler_bytes, runs))
        if most * self.workspace.threads <= self.workspace.memory:
            return most
        return max(texts) + max(self._map(self.text.sampler_bytes, runs, max(texts)))

    def _text_bytes(self, run: range) -> int:
        """The memory that a task takes for its text, and for counting its word pairs."""
        words = sum(map(len, self.vocabularies))
        return BUFFER_BYTES + _SENTENCE_BYTES * len(run) + _TOKEN_BYTES * (self._tokens(run) + words)

    def _most_sampler_bytes(self, run: range) -> int:
        """An upper bound on the sampler's memory: what it would take if every token were a new word."""
        cells = int(self.sides[0].lengths(run) @ self.sides[1].lengths(run))
        return _WORD_PAIR_BYTES * cells + _STEM_BYTES * self._tokens(run)

    def _tokens(self, run: range) -> int:
        return sum(int(side.lengths(run).sum()) for side in self.sides)

    def _map(self, task: Callable[[Job], Result], jobs: Sequence[Job], task_bytes: int) -> Iterator[Result]:
        """Leaves some workers idle if the memory does not hold a task for each."""
        room, threads = self.workspace.memory // task_bytes, self.workspace.threads
        at_once = len(jobs) if room >= threads else max(self.workspace.slots * room // threads, 1)
        for first in range(0, len(jobs), at_once):
            yield from self.workspace.map(task, jobs[first : first + at_once])
