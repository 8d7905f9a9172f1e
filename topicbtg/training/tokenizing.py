"""Blocks of lines into word ids on disk. Workers tokenise the blocks, and their numberings are merged here."""

import threading
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from operator import itemgetter
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from topicbtg.data.files.line_blocks import LineBlocks, lines_of
from topicbtg.data.progress import Advance
from topicbtg.data.text.casing import CaseCounts, count_cases
from topicbtg.data.text.languages import CAPITALISING_NOUNS
from topicbtg.data.text.tokenizer import Tokenizer
from topicbtg.data.text.vocabulary import Numbering
from topicbtg.data.text.word_ids import Sentences, offsets_of
from topicbtg.models.store.disk_arrays import StoredArray, StoredRows, appending, appending_rows
from topicbtg.models.store.workspace import Workspace, new_file

_ONE_AT_A_TIME = threading.Lock()
"""The segmenter drops the GIL for each few words, and two threads that trade it take twice as long as one."""


@dataclass(frozen=True)
class Tokens:
    lines: StoredRows
    has_capital: StoredArray
    """For each token, if case is learnt."""


@dataclass
class Language:
    """The words of one side, numbered as they first occur, whatever the blocks and the workers."""

    tokenizer: Tokenizer
    learns_case: bool
    ids: Numbering = field(default_factory=Numbering)
    cases: CaseCounts = field(default_factory=CaseCounts)

    def tokenize(
        self, texts: Iterable[LineBlocks], folder: Path, workspace: Workspace, advance: Advance
    ) -> Tokens:
        """Writes the texts' word ids into scratch files in `folder`. `advance` is told of the lines done."""
        paths = new_file(folder), new_file(folder), new_file(folder)
        task = partial(_encode_block, self.tokenizer, self.learns_case)
        with appending_rows(*paths[:2], np.uint32) as lines, appending(paths[2], bool) as capitals:
            for block, words, cases, has_capital in workspace.map(task, chain.from_iterable(texts)):
                lines.append(self.ids.encode(words)[block.words], block.offsets)
                capitals.append(has_capital)
                self.cases.update(cases)
                advance(len(block))
        return Tokens(StoredRows(*map(StoredArray, paths[:2])), StoredArray(paths[2]))


def _encode_block(
    tokenizer: Tokenizer, with_cases: bool, block: bytes
) -> tuple[Sentences, list[str], CaseCounts, NDArray[np.bool_]]:
    """The lines under their own numbering of words, those words, their forms, and which tokens have a capital."""
    ids = Numbering()
    with _ONE_AT_A_TIME:
        surface = list(map(tokenizer.tokenize, lines_of(block)))
        folded = surface if tokenizer.pretokenized else list(map(tokenizer.fold, surface))
        text = Sentences(ids.encode(chain.from_iterable(folded)), offsets_of(list(map(len, folded))))
    if not with_cases:
        return text, list(ids), CaseCounts(), np.empty(0, bool)
    capitals = np.fromiter(map(str.isupper, map(itemgetter(0), chain.from_iterable(surface))), bool)
    cases = count_cases(zip(surface, folded, strict=True), tokenizer.language not in CAPITALISING_NOUNS)
    return text, list(ids), cases, capitals
