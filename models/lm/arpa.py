"""Writes an estimated language model as ARPA text. Within an order, n-grams go by their word ids, from the last."""

import shutil
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import BinaryIO

import numpy as np

from topicbtg.data.progress import Advance, ignore_progress, tracked
from topicbtg.data.text.vocabulary import pack_words
from topicbtg.models.lm import _kneser_ney
from topicbtg.models.lm.kneser_ney import Estimate
from topicbtg.models.store import external_sort
from topicbtg.models.store.disk_arrays import StoredArray
from topicbtg.models.store.workspace import Workspace, new_file

_BYTES_AN_ENTRY = 160


def write_arpa(
    model: Estimate,
    spellings: Sequence[str],
    file: BinaryIO,
    workspace: Workspace,
    folder: Path,
    advance: Advance = ignore_progress,
) -> int:
    """Returns the number of n-grams. The estimate's files are used up."""
    packed = pack_words(["<unk>", *spellings[1:], "<s>", "</s>"])
    starts = np.append(0, np.flatnonzero(packed == ord("\n")) + 1)
    stored = [StoredArray.save(new_file(folder), array) for array in (packed, starts)]
    ranges = tracked(external_sort.key_ranges(model.runs, workspace, _BYTES_AN_ENTRY), advance)
    by_order = list(zip(*workspace.map(partial(_format, model.order, stored, folder), ranges), strict=True))
    external_sort.delete(model.runs)

    counts = [sum(count for count, _ in pieces) for pieces in by_order]
    file.write(b"\\data\\\n")
    file.writelines(b"ngram %d=%d\n" % each for each in enumerate(counts, 1))
    for length, pieces in enumerate(by_order, 1):
        file.write(b"\n\\%d-grams:\n" % length)
        for _, path in pieces:
            with path.open("rb") as lines:
                shutil.copyfileobj(lines, file)
            path.unlink()
    file.write(b"\n\\end\\\n")
    return sum(counts)


def _format(
    order: int, spellings: list[StoredArray], folder: Path, last_words: external_sort.KeyRange
) -> list[tuple[int, Path]]:
    """For each order, the number of n-grams and the file of their lines."""
    entries = _kneser_ney.join_entries(last_words.read())
    pieces = []
    for length in range(1, order + 1):
        count, lines = _kneser_ney.format_entries(entries, length, *(array.mapped for array in spellings))
        pieces.append((count, new_file(folder)))
        pieces[-1][1].write_bytes(lines)
    return pieces
