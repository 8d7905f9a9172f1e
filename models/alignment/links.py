"""Word links, and their usual text form: one line a sentence pair, such as `0-0 1-2 2-1`."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, compress, islice
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from topicbtg.data.errors import InputError
from topicbtg.data.files.lines import read_lines
from topicbtg.data.text.word_ids import ParallelCorpus, offsets_of
from topicbtg.models.store.disk_arrays import StoredArray, StoredRows

PIECE_TOKENS = 1 << 17

_LINK = re.compile(r"(\d{1,9})-(\d{1,9})")
_PLAIN_LINKS = re.compile(r"[ \t]*+(?:[0-9]{1,9}+-[0-9]{1,9}+(?:[ \t]++|\Z))*+")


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


def read_links(
    path: Path, source: StoredRows, target: StoredRows, line_numbers: StoredArray, encoding: str
) -> Iterator[Links]:
    """Yields the links of a shard of sentences at a time. `line_numbers` gives each one's line in the file, from 0."""
    lines, lines_read, found = read_lines(path, encoding), 0, 0
    for sentences in source.shards(PIECE_TOKENS):
        numbers = line_numbers.read(sentences.start, sentences.stop)
        is_used = np.bincount(numbers - lines_read).tolist()
        texts = list(compress(islice(lines, len(is_used)), is_used))
        if len(texts) < len(numbers):
            raise InputError(f"{path} ends before line {numbers[-1] + 1}. Give one line for each pair.")
        lines_read = numbers[-1] + 1
        sizes = np.stack([source.lengths(sentences), target.lengths(sentences)], axis=1)
        links = _parse_sound_lines(texts, sizes) or Links.from_lists(
            [
                sorted({_parse_link(link, n, m, f"{path}, line {number + 1}") for link in text.split()})
                for text, (n, m), number in zip(texts, sizes.tolist(), numbers.tolist(), strict=True)
            ]
        )
        found += len(links.pairs)
        yield links
    if not found:
        raise InputError(f"{path} holds no links. Each line should look like `0-0 1-2 2-1`.")


def _parse_sound_lines(lines: list[str], sizes: NDArray[np.int64]) -> Links | None:
    """Parses the lines all at once. Returns None if one has a fault or an unusual character, for the slow parser."""
    text = " ".join(lines)
    if not _PLAIN_LINKS.fullmatch(text):
        return None
    sentence = np.repeat(np.arange(len(lines)), [line.count("-") for line in lines])
    pairs = np.fromstring(text.replace("-", " "), np.int64, 2 * len(sentence), sep=" ").reshape(-1, 2)
    if (pairs >= sizes[sentence]).any():
        return None
    keys = np.sort(sentence << 32 | pairs[:, 0] << 16 | pairs[:, 1])
    keys = keys[np.diff(keys, prepend=-1) > 0]
    positions = np.stack([keys >> 16, keys], axis=1).astype(np.uint16)
    return Links(positions, offsets_of(np.bincount(keys >> 32, minlength=len(lines))))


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
