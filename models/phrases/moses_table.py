"""The phrase table in Moses's text format:

source ||| target ||| p(s|t) lex(s|t) p(t|s) lex(t|s) ||| links ||| count(t) count(s) count(s,t)
"""

import math
import re
from array import array
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from topicbtg.data.errors import InputError
from topicbtg.data.files.lines import read_lines
from topicbtg.data.text.tokenizer import Tokenizer
from topicbtg.data.text.vocabulary import Numbering, Vocabulary, pack_words
from topicbtg.models.phrases import _phrases
from topicbtg.models.phrases.moses_words import from_moses, to_moses
from topicbtg.models.phrases.table import COSTS_PER_NAT, PhraseTable
from topicbtg.models.store.disk_arrays import StoredArray, appending
from topicbtg.models.store.workspace import new_file

_OUR_ORDER = [2, 0, 3, 1, 2, 0]
"""For each of an option's six costs, the index of Moses's score.

Moses has one pair of phrase probabilities, which fills both our plain and our smoothed costs.
"""
_LINES_A_BLOCK = 100_000
_HIGHEST_PROBABILITY = 1.01  # Moses prints rounded sums
_SEPARATOR = re.compile(r"(?<!\S)\|\|\|(?!\S)", re.ASCII)
_WORD = re.compile(r"\S+", re.ASCII)
_NONTERMINAL = re.compile(r"\[\w+\]\[\w+\]")
_FACTORED = re.compile(r"[^|]+\|[^|]")
_EXAMPLE = "`la maison ||| the house ||| 0.6 0.4 0.7 0.5`"


@dataclass(frozen=True)
class MosesTable:
    """A parsed Moses phrase table. Its word ids index `source_words` and `target_words`, not our vocabularies."""

    source_words: list[str]
    target_words: list[str]
    entries: StoredArray
    """One record for each entry: both phrases, padded with 0, the costs and the count."""
    too_long: int
    """How many entries were skipped for exceeding the maximum phrase length."""


def read_moses_table(
    path: Path, tokenizers: tuple[Tokenizer, Tokenizer], encoding: str, longest: int, folder: Path
) -> MosesTable:
    """Parse a Moses phrase table into a scratch file in `folder`. Raises `InputError` for a malformed one."""
    numberings, stored = (Numbering(), Numbering()), StoredArray(new_file(folder))
    kind = np.dtype([("phrases", "u4", (2, longest)), ("costs", "u2", 6), ("count", "u1")])
    lines = ((number, line) for number, line in enumerate(read_lines(path, encoding), 1) if line.strip())
    total = 0
    with appending(stored.path, kind) as entries:
        while block := list(islice(lines, _LINES_A_BLOCK)):
            entries.append(_read_block(path, block, numberings, kind, longest))
            total += len(block)
    if not total:
        raise InputError(f"{path} holds no phrase pair. An entry looks like {_EXAMPLE}.")
    for numbering in numberings:
        _require_plain_words(path, list(numbering)[1:])
    # Pretokenized text is taken as Moses had it, escapes and all, and so is the table that goes with it.
    source_words, target_words = (
        list(numbering) if tokenizer.pretokenized else tokenizer.fold(list(map(from_moses, numbering)))
        for tokenizer, numbering in zip(tokenizers, numberings, strict=True)
    )
    return MosesTable(source_words, target_words, stored, total - entries.length)


def _read_block(
    path: Path,
    lines: Iterable[tuple[int, str]],
    numberings: Sequence[Numbering],
    kind: np.dtype[np.void],
    longest: int,
) -> NDArray[np.void]:
    words, scores, counts = array("I"), array("f"), array("B")
    for number, line in lines:
        try:
            phrases, probabilities, count = _parse_entry(line)
        except ValueError as error:
            raise InputError(f"{path}, line {number}: {error} An entry looks like {_EXAMPLE}.") from None
        source, target = (list(map(numberings[side].__getitem__, phrases[side])) for side in (0, 1))
        if max(len(source), len(target)) <= longest:
            words.extend(source + [0] * (longest - len(source)) + target + [0] * (longest - len(target)))
            scores.extend(probabilities)
            counts.append(count)
    entries = np.empty(len(counts), kind)
    entries["phrases"], entries["count"] = np.reshape(words, (-1, 2, longest)), counts
    nats = -np.log(np.clip(np.reshape(scores, (-1, 4)), 1e-38, 1))
    entries["costs"] = np.round(nats * COSTS_PER_NAT)[:, _OUR_ORDER]
    return entries


def _parse_entry(line: str) -> tuple[list[list[str]], list[float], int]:
    """Return a line's two phrases, its four probabilities, and its pair count clamped to 1..255."""
    fields = [_WORD.findall(field) for field in _SEPARATOR.split(line)]
    if len(fields) < 3 or not all(fields[:3]):
        raise ValueError(f"{line[:60]!r} lacks a source phrase, a target phrase or scores.")
    source, target, scores = fields[:3]
    counts = fields[4] if len(fields) > 4 else []
    try:
        numbers, joint = list(map(float, scores)), float(counts[2]) if len(counts) > 2 else 1
    except ValueError:
        raise ValueError(
            f"{' '.join([*scores, *counts])[:60]!r} should all be numbers. Write a word's | as &#124;."
        ) from None
    if len(numbers) < 4 or not all(0 <= number <= _HIGHEST_PROBABILITY for number in numbers[:4]):
        raise ValueError(
            f"the scores {' '.join(scores)[:60]!r} should start with four probabilities, not logarithms."
        )
    return [source, target], numbers[:4], round(min(joint, 255)) if joint > 1 else 1


def _require_plain_words(path: Path, words: list[str]) -> None:
    """Refuse hierarchical and factored tables, which show in the spelling of their words."""
    if nonterminal := next(filter(_NONTERMINAL.fullmatch, words), None):
        raise InputError(f"{path} holds hierarchical rules, with {nonterminal}. Give a phrase-based table.")
    if 2 * len(factored := list(filter(_FACTORED.match, words))) > len(words):
        raise InputError(
            f"{path} has factored words, such as {factored[0]}. Give a table of surface words alone."
        )


def moses_blocks(table: PhraseTable, source: Vocabulary, target: Vocabulary) -> Iterator[bytes]:
    """Yield the table in Moses's format, in blocks of lines, sorted as `LC_ALL=C sort` and Moses's binarisers do."""
    source_words, target_words = (
        pack_words(to_moses(word) + " " for word in side.words) for side in (source, target)
    )
    probabilities = pack_words(f"{math.exp(-cost / COSTS_PER_NAT):.5g} " for cost in range(1 << 16))
    return _phrases.moses_blocks(table, source_words, target_words, probabilities)
