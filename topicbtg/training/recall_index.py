"""The stage that makes the training text a translation memory: it keeps the translations, and indexes the sources."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from topicbtg.data.files.line_blocks import LineBlocks, lines_of
from topicbtg.data.progress import Advance
from topicbtg.data.text.word_ids import offsets_of
from topicbtg.learning.training_memory import ENTRY, PART, text_hash, text_hashes
from topicbtg.models.store.disk_arrays import appending_rows
from topicbtg.models.store.part import Part, save_arrays
from topicbtg.training.parts import Report
from topicbtg.training.raw_text import RawText
from topicbtg.training.stages import Stages

_MOST_POSTINGS = 1000
"""A word keeps this many of the latest pairs that have it, which is as many as csrc/recall/matches.hh visits."""
_PIECE_TOKENS = 1 << 18


def recall_index(stages: Stages, raw: RawText) -> Part:
    def make(folder: Path, advance: Advance) -> Report:
        is_used = np.zeros(raw.source.lines, bool)
        is_used[stages.text.array("line_numbers")] = True
        sources = np.concatenate([text_hashes(lines) for lines in _used_lines(raw.source, is_used)])
        contexts = np.frombuffer(text_hash(""), "<u8").repeat(len(sources))
        if raw.contexts:
            contexts = np.concatenate([text_hashes(lines) for lines in _used_lines(raw.contexts, is_used)])
        advance(1 / 3)
        entries = _entries(sources, contexts, _write_targets(folder, raw.target, is_used))
        advance(1 / 3)
        save_arrays(folder, entries | _postings(stages))
        return {"entries": len(entries["entries"])}

    inputs: list[Part | str] = [stages.text, raw.contexts.checksum if raw.contexts else ""]
    return stages.store.build(PART, "Translation memory", 1, inputs, {}, make)


def _used_lines(text: LineBlocks, is_used: NDArray[np.bool_]) -> Iterator[list[str]]:
    first = 0
    for lines in map(lines_of, text):
        yield [line for line, keeps in zip(lines, is_used[first : first + len(lines)], strict=True) if keeps]
        first += len(lines)


def _write_targets(folder: Path, text: LineBlocks, is_used: NDArray[np.bool_]) -> NDArray[np.uint64]:
    """Returns their hashes."""
    hashes = []
    with appending_rows(folder / "written_targets.npy", folder / "written_offsets.npy", np.uint8) as rows:
        for lines in _used_lines(text, is_used):
            encoded = [line.strip().encode() for line in lines]
            rows.append(np.frombuffer(b"".join(encoded), np.uint8), offsets_of(list(map(len, encoded))))
            hashes.append(text_hashes(lines))
    return np.concatenate(hashes)


def _entries(
    sources: NDArray[np.uint64], contexts: NDArray[np.uint64], targets: NDArray[np.uint64]
) -> dict[str, NDArray[np.generic]]:
    """One entry for each distinct source, context and target, in the order of the sources' hashes."""
    order = np.lexsort((targets, contexts, sources))
    is_last = np.ones(len(order), bool)
    is_last[:-1] = np.logical_or.reduce(
        [np.diff(hashes[order]) != 0 for hashes in (sources, contexts, targets)]
    )
    pairs = order[is_last]
    entries = np.empty(len(pairs), ENTRY)
    entries["context"], entries["pair"] = contexts[pairs], pairs
    entries["count"] = np.diff(np.flatnonzero(is_last), prepend=-1)
    return {"sources": sources[pairs], "entries": entries}


def _postings(stages: Stages) -> dict[str, NDArray[np.generic]]:
    """For each source word, the latest pairs that have it, in order."""
    size = stages.vocabulary_sizes[0]
    totals = np.zeros(size, np.int64)
    for words, _ in _word_places(stages):
        totals += np.bincount(words, minlength=size)
    offsets = offsets_of(np.minimum(totals, _MOST_POSTINGS))
    postings, next_place = np.zeros(offsets[-1], np.uint32), offsets[1:] - totals
    for words, pairs in _word_places(stages):
        counts = np.bincount(words, minlength=size)
        places = next_place[words] + np.arange(len(words)) - offsets_of(counts)[words]
        is_kept = places >= offsets[words]
        postings[places[is_kept]] = pairs[is_kept]
        next_place += counts
    return {"postings": postings, "posting_offsets": offsets}


def _word_places(stages: Stages) -> Iterator[tuple[NDArray[np.int64], NDArray[np.int64]]]:
    """Piece by piece, each source word with each pair that has it, sorted by word and then by pair."""
    source = stages.sentences("source")
    for lines in source.shards(_PIECE_TOKENS):
        words, offsets = source.read(lines)
        pairs = np.repeat(np.arange(lines.start, lines.stop), np.diff(offsets))
        keys = np.sort(words.astype(np.int64) << 32 | pairs)
        keys = keys[np.diff(keys, prepend=-1) > 0]
        yield keys >> 32, keys & 0xFFFFFFFF
