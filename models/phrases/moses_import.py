"""Builds the phrase table from the entries of a Moses one."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from topicbtg.data.progress import Advance, ignore_progress, tracked
from topicbtg.data.text.vocabulary import Vocabulary
from topicbtg.data.text.word_ids import offsets_of
from topicbtg.models.phrases.moses_table import MosesTable
from topicbtg.models.phrases.scoring import LITERAL, word_kinds
from topicbtg.models.phrases.table import OPTION, ORIENTATION_COSTS_PER_NAT, PhraseSettings, write_offsets
from topicbtg.models.phrases.table_writer import Entries, write_table
from topicbtg.models.store import external_sort
from topicbtg.models.store.disk_arrays import StoredArray, appending
from topicbtg.models.store.workspace import Workspace, new_file

_RANKING = np.array([4, 1, 1, 1, 0, 0])  # as in csrc/phrases/score.cc
_USUAL_ORIENTATIONS = [0.6, 0.1, 0.3]
"""The probabilities of monotone, swapped and discontinuous given to every pair, since the file has none."""
_COPIES = 6
"""How many copies of its entries a task may hold at once."""


def import_table(
    folder: Path,
    given: MosesTable,
    vocabularies: tuple[Vocabulary, Vocabulary],
    settings: PhraseSettings,
    workspace: Workspace,
    literals: bool = True,
    advance: Advance = ignore_progress,
) -> tuple[int, int]:
    """Write the phrase table's arrays into `folder`.

    Returns how many options were kept, and how many entries were dropped as too long or as changing a literal (a URL, a
    tag or the like, which must be copied).
    """
    total, bytes_each = len(given.entries), _COPIES * given.entries.map().itemsize
    size = workspace.portion(total, bytes_each)
    with workspace.folder() as scratch, appending(folder / "target_text.npy", np.uint32) as target_text:
        literal_ids: dict[str, int] = {}
        sides = [
            StoredArray.save(new_file(scratch), _word_table(words, vocabulary, literals, literal_ids))
            for words, vocabulary in zip((given.source_words, given.target_words), vocabularies, strict=True)
        ]
        renumber = partial(_renumber, given.entries, sides, size, scratch)
        runs = list(workspace.map(renumber, tracked(range(0, total, size), advance, 0.4)))
        ranges = tracked(external_sort.key_ranges(runs, workspace, bytes_each), advance, 0.6)

        def stream() -> Iterator[Entries]:
            for stored in workspace.map(partial(_choose, settings.options, scratch), ranges):
                entries, words = _laid_out(stored.consume(), target_text.length)
                target_text.append(words)
                yield entries

        options = write_table(folder, stream(), len(vocabularies[0]), settings.longest, scratch)
    return options, given.too_long + total - external_sort.record_count(runs)


def _word_table(
    words: list[str], vocabulary: Vocabulary, literals: bool, literal_ids: dict[str, int]
) -> NDArray[np.uint32]:
    """Return [2, words]: the vocabulary id of each of the file's words, and its literal id, or 0 if it is no literal.

    Both languages share `literal_ids`, so the same literal has the same id on either side.
    """
    table = np.zeros((2, len(words)), np.uint32)
    table[0] = vocabulary.encode(words)
    for word in np.flatnonzero(word_kinds(Vocabulary(words), literals) == LITERAL).tolist():
        table[1, word] = literal_ids.setdefault(words[word], len(literal_ids) + 1)
    return table


def _renumber(
    entries: StoredArray, sides: list[StoredArray], size: int, folder: Path, first: int
) -> external_sort.Run:
    """Convert `size` entries from `first` on to vocabulary ids, as a run sorted by the first two source words.

    An entry is dropped unless both sides hold the same literals, as in our own phrase extraction.
    """
    given = entries.read(first, first + size)
    (source, source_literals), (target, target_literals) = (
        words.mapped[:, given["phrases"][:, side]] for side, words in enumerate(sides)
    )
    records = np.empty(len(given), [("key", "u8"), ("number", "i8"), *given.dtype.descr])
    records["key"] = source[:, 0].astype(np.uint64) << np.uint64(32) | source[:, 1:2].sum(axis=1)
    records["number"] = first + np.arange(len(given))
    records["phrases"] = np.stack([source, target], axis=1)
    records["costs"], records["count"] = given["costs"], given["count"]
    is_faithful = (np.sort(source_literals) == np.sort(target_literals)).all(axis=1)
    # A word that normalisation reduces to "" gets id 0, which would read as padding inside its phrase.
    is_whole = ((records["phrases"] == 0) == (given["phrases"] == 0)).all(axis=(1, 2))
    return external_sort.save_run(folder, external_sort.sorted_by_key(records[is_faithful & is_whole]))


def _choose(limit: int, folder: Path, sources: external_sort.KeyRange) -> StoredArray:
    """Keep the best `limit` entries of each source phrase, sorted by source phrase and then best first."""
    records = sources.read()
    # As big-endian byte strings, phrases sort in the order of their word ids.
    spelt = records["phrases"].astype(">u4").reshape(len(records), -1)
    pairs, phrases = spelt.view(f"S{spelt[0].nbytes}")[:, 0], spelt.view(f"S{spelt[0].nbytes // 2}")[:, 0]
    ranked = np.lexsort((records["number"], records["costs"] @ _RANKING, phrases))
    # Entries that differed only in case are now one pair, which keeps its best scores.
    ranked = ranked[np.sort(np.unique(pairs[ranked], return_index=True)[1])]
    ranks = np.arange(len(ranked)) - np.searchsorted(phrases[ranked], phrases[ranked])
    return StoredArray.save(new_file(folder), records[ranked[ranks < limit]])


def _laid_out(records: external_sort.Records, text_length: int) -> tuple[Entries, NDArray[np.uint32]]:
    """Convert sorted records to table entries, and return with them the words to append to the target text."""
    source, target = records["phrases"][:, 0], records["phrases"][:, 1]
    options = np.zeros(len(records), OPTION)
    options["length"] = np.count_nonzero(target, axis=1)
    write_offsets(options["target"], text_length + offsets_of(options["length"])[:-1])
    options["count"], options["costs"] = records["count"], records["costs"]
    options["orientation"] = np.round(-ORIENTATION_COSTS_PER_NAT * np.log(_USUAL_ORIENTATIONS))
    starts = np.flatnonzero(np.append(True, (source[1:] != source[:-1]).any(axis=1)))
    option_counts = np.diff(starts, append=len(records)).astype(np.uint16)
    return Entries(source[starts], option_counts, options), target[target != 0]
