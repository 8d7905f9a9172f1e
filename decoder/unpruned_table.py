"""Every phrase pair of a text with its raw counts, in files that forced decoding maps. See csrc/forced/table.hh."""

from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from topicbtg.data.progress import Advance, share_of, tracked
from topicbtg.decoder import _forced
from topicbtg.models.alignment.aligned_text import AlignedText
from topicbtg.models.phrases.counts import count_pairs
from topicbtg.models.phrases.table import OFFSET
from topicbtg.models.store import external_sort
from topicbtg.models.store.disk_arrays import StoredArray, appending
from topicbtg.models.store.workspace import Workspace, new_file

_PLACE = [("start", OFFSET), ("length", "u1")]
SOURCE_PHRASE = np.dtype([("first_pair", "i8"), *_PLACE, ("count", "f4")])
TRANSLATION = np.dtype([*_PLACE, ("lexical", "u2", 2), ("count", "f4"), ("target_count", "f4")])

_PHRASES_A_BUCKET = 4


@dataclass(frozen=True)
class UnprunedTable:
    source_hashes: StoredArray
    target_hashes: StoredArray
    sources: StoredArray
    translations: StoredArray
    directory: StoredArray
    longest: int


def index_pairs(
    text: AlignedText,
    vocabulary_sizes: tuple[int, int],
    longest: int,
    workspace: Workspace,
    folder: Path,
    advance: Advance,
) -> UnprunedTable:
    counts = count_pairs(
        text, vocabulary_sizes, longest, workspace, folder, share_of(advance, 0.7), in_word_order=False
    )
    kinds = (np.dtype(np.uint64), np.dtype(np.uint64), SOURCE_PHRASE, TRANSLATION)
    source_hashes, target_hashes, sources, translations = arrays = [
        StoredArray(new_file(folder)) for _ in kinds
    ]
    ranges = tracked(counts.by_source(workspace), advance, 0.3)
    with ExitStack() as files:
        writers = [
            files.enter_context(appending(a.path, kind)) for a, kind in zip(arrays, kinds, strict=True)
        ]
        source_writer, translation_writer = writers[2:]
        for stored in workspace.map(partial(_index, text.target.values, folder), ranges):
            part = [array.consume() for array in stored]
            part[2]["first_pair"] += translation_writer.length
            for writer, array in zip(writers, part, strict=True):
                writer.append(array)
        end_marker = np.zeros(1, SOURCE_PHRASE)
        end_marker["first_pair"] = translation_writer.length
        source_writer.append(end_marker)
    external_sort.delete(counts.runs)

    bits = max((len(source_hashes) // _PHRASES_A_BUCKET).bit_length(), 1)
    firsts = np.searchsorted(
        source_hashes.map(), np.arange(1 << bits, dtype=np.uint64) << np.uint64(64 - bits)
    )
    directory = StoredArray.save(new_file(folder), np.append(firsts, len(source_hashes)))
    return UnprunedTable(source_hashes, target_hashes, sources, translations, directory, longest)


def _index(target_text: StoredArray, folder: Path, pairs: external_sort.KeyRange) -> list[StoredArray]:
    part = _forced.index_pairs(pairs.read(), target_text.mapped, SOURCE_PHRASE, TRANSLATION)
    return [StoredArray.save(new_file(folder), array) for array in part]
