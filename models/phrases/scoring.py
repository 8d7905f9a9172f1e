"""Builds the phrase table from word-aligned text."""

import re
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from topicbtg.data.progress import Advance, ignore_progress, share_of, tracked
from topicbtg.data.text.literals import is_literal
from topicbtg.data.text.vocabulary import Vocabulary
from topicbtg.models.alignment.aligned_text import AlignedText
from topicbtg.models.phrases import _phrases
from topicbtg.models.phrases.counts import count_pairs
from topicbtg.models.phrases.table import OPTION, PhraseSettings
from topicbtg.models.phrases.table_writer import Entries, StoredEntries, write_table
from topicbtg.models.phrases.usefulness import useful_entries
from topicbtg.models.store.disk_arrays import StoredArray
from topicbtg.models.store.external_sort import KeyRange
from topicbtg.models.store.workspace import Workspace, new_file

PLAIN_WORD, NUMBER, LITERAL = range(3)
SMALLEST_PRUNED = 200_000
"""With fewer pairs, a table takes only a few megabytes, and `least_use` is not applied."""

_NUMBER = re.compile(r"\d[\d.,:]*")


@dataclass(frozen=True)
class PhraseSide:
    """One language's text and word properties, as `PhraseSide` in csrc/phrases/score.hh takes them."""

    text: StoredArray
    kinds: StoredArray
    """By word id: `PLAIN_WORD`, `NUMBER` or `LITERAL`."""
    twins: StoredArray
    """By word id: the id of the same spelling in the other language, or 0."""


def build_table(
    folder: Path,
    text: AlignedText,
    vocabularies: tuple[Vocabulary, Vocabulary],
    settings: PhraseSettings,
    workspace: Workspace,
    literals: bool = True,
    advance: Advance = ignore_progress,
) -> tuple[int, int]:
    """Extract, score and prune phrase pairs, and write the table's nodes and options into `folder`.

    Returns how many distinct pairs were extracted, and how many were kept. With `literals`, a URL, a tag or the like is
    only ever translated as itself.
    """
    sizes = len(vocabularies[0]), len(vocabularies[1])
    with workspace.folder() as scratch:
        counts = count_pairs(
            text, sizes, settings.longest, workspace, scratch, share_of(advance, 0.6), in_word_order=True
        )
        source, target = (
            PhraseSide(
                side.values,
                StoredArray.save(new_file(scratch), word_kinds(own, literals)),
                StoredArray.save(new_file(scratch), other.encode(own.words)),
            )
            for side, own, other in ((text.source, *vocabularies), (text.target, *vocabularies[::-1]))
        )
        if len(counts) < SMALLEST_PRUNED:
            settings = replace(settings, least_use=0)
        score = partial(_score, counts.totals, counts.repeat_rate, source, target, settings, scratch)
        scored = workspace.map(score, tracked(counts.by_source(workspace), advance, 0.4))
        options = write_table(folder, map(StoredEntries.consume, scored), sizes[0], settings.longest, scratch)
    return len(counts), options


def word_kinds(vocabulary: Vocabulary, literals: bool = True) -> NDArray[np.uint8]:
    """Classify each word of the vocabulary as `PLAIN_WORD`, `NUMBER` or `LITERAL`."""
    kinds = (
        LITERAL if literals and is_literal(w) else NUMBER if _NUMBER.fullmatch(w) else PLAIN_WORD
        for w in vocabulary.words
    )
    return np.fromiter(kinds, np.uint8)


def _score(
    totals: NDArray[np.int64],
    repeat_rate: float,
    source: PhraseSide,
    target: PhraseSide,
    settings: PhraseSettings,
    folder: Path,
    pairs: KeyRange,
) -> StoredEntries:
    scored = _phrases.score_pairs(pairs.read(), totals, source, target, asdict(settings), OPTION)
    return StoredEntries.save(folder, useful_entries(Entries(*scored), settings.least_use, repeat_rate))
