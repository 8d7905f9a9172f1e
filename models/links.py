"""Word links, and their usual text form: one line a sentence pair, such as `0-0 1-2 2-1`."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from topicbtg.data.corpus import ParallelCorpus, offsets_of
from topicbtg.data.errors import InputError
from topicbtg.data.text_files import read_lines

_LINK = re.compile(r"(\d{1,9})-(\d{1,9})")


@dataclass(frozen=True)
class Links:
    pairs: NDArray[np.uint16]
    """One row a link: its positions in the source and the target sentence."""
    offsets: NDArray[np.int64]

    @classmethod
    def from_lists(cls, sentences: Sequence[Sequence[tuple[int, int]]]) -> "Links":
        positions = np.fromiter(chain.from_iterable(chain.from_iterable(sentences)), np.uint16)
        return cls(positions.reshape(-1, 2), offsets_of([len(links) for links in sentences]))

    def in_corpus(self, corpus: ParallelCorpus) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """Each link's positions in the whole source and target text."""
        counts = np.diff(self.offsets)
        return (
            np.repeat(corpus.source.offsets[:-1], counts) + self.pairs[:, 0],
            np.repeat(corpus.target.offsets[:-1], counts) + self.pairs[:, 1],
        )


def read_links(path: Path, corpus: ParallelCorpus, line_numbers: NDArray[np.int64], encoding: str) -> Links:
    """Reads the links of the corpus's sentences, which stand on `line_numbers`, counted from 0."""
    sizes = zip(corpus.source.lengths.tolist(), corpus.target.lengths.tolist(), strict=True)
    size_on_line = dict(zip(line_numbers.tolist(), sizes, strict=True))
    positions: list[int] = []
    counts = []
    for number, line in enumerate(read_lines(path, encoding)):
        if number in size_on_line:
            place = f"{path}, line {number + 1}"
            source_length, target_length = size_on_line[number]
            links = {_parse_link(text, source_length, target_length, place) for text in line.split()}
            positions += chain.from_iterable(sorted(links))
            counts.append(len(links))
    if not positions:
        raise InputError(f"{path} holds no links. Each line should look like `0-0 1-2 2-1`.")
    return Links(np.array(positions, np.uint16).reshape(-1, 2), offsets_of(counts))


def _parse_link(text: str, source_length: int, target_length: int, place: str) -> tuple[int, int]:
    match = _LINK.fullmatch(text)
    if not match:
        raise InputError(f"{place}: {text[:40]!r} is not a link. Write links as `0-0 1-2`, source first.")
    source, target = int(match[1]), int(match[2])
    if source >= source_length or target >= target_length:
        raise InputError(
            f"{place}: the link {text} is outside a pair of {source_length} and {target_length} tokens. "
            "Links count from 0, source first. If they refer to your own tokens, add --pretokenized."
        )
    return source, target
