"""The stage that finds the word links, or reads the user's own."""

from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path

import numpy as np

from topicbtg.data.progress import Advance, ignore_progress
from topicbtg.data.text.word_ids import offsets_of
from topicbtg.models.alignment.links import Links, read_links
from topicbtg.models.alignment.shards import ShardAligner
from topicbtg.models.store.disk_arrays import StoredRows, appending_rows
from topicbtg.models.store.part import Part, checksum
from topicbtg.training.parts import Report, unwritable
from topicbtg.training.stages import Stages


def aligned_links(stages: Stages) -> Part:
    def make(folder: Path, advance: Advance) -> Report:
        return _save_links(folder, aligner.links(shards, stages.seed, advance), target, ignore_progress)

    settings, source, target = (
        stages.settings.alignment,
        stages.sentences("source"),
        stages.sentences("target"),
    )
    inputs: list[Part | str] = [stages.text, str(stages.seed)]
    with stages.workspace.folder() as scratch:
        aligner = ShardAligner((source, target), stages.vocabularies, settings, stages.workspace, scratch)
        try:
            shards = aligner.plan()
        except OSError as error:
            raise unwritable(scratch.parent, error) from None
        if (count := len(shards.runs)) > aligner.fewest_shards:
            inputs.append(f"{count} shards")
            stages.reporter.notice(
                f"--memory-limit leaves room to align {max(map(len, shards.runs)):,} pairs at a time, so there "
                f"are {count} shards, not {aligner.fewest_shards}. Smaller shards give worse word links."
            )
        return stages.store.build("links", "Word alignment", 3, inputs, asdict(settings), make)


def given_links(stages: Stages, path: Path, encoding: str) -> Part:
    def make(folder: Path, advance: Advance) -> Report:
        source, target = stages.sentences("source"), stages.sentences("target")
        pieces = read_links(path, source, target, stages.text.stored("line_numbers"), encoding)
        return _save_links(folder, pieces, target, advance)

    return stages.store.build("links", "Reading word links", 1, [stages.text, checksum(path)], {}, make)


def _save_links(folder: Path, pieces: Iterable[Links], target: StoredRows, advance: Advance) -> Report:
    first, unlinked = 0, 0
    with appending_rows(folder / "pairs.npy", folder / "offsets.npy", np.uint16, (2,)) as rows:
        for links in pieces:
            rows.append(links.pairs, links.offsets)
            counts = np.diff(links.offsets)
            starts = offsets_of(target.lengths(range(first, first + len(counts))))
            is_unlinked = np.ones(starts[-1], bool)
            is_unlinked[np.repeat(starts[:-1], counts) + links.pairs[:, 1]] = False
            unlinked += int(is_unlinked.sum())
            first += len(counts)
            advance(len(counts) / len(target))
    return {"links": rows.values.length, "unlinked_target_share": unlinked / len(target.values)}
