"""The phrase table in Moses's text format:

source ||| target ||| p(s|t) lex(s|t) p(t|s) lex(t|s) ||| links ||| count(t) count(s) count(s,t)
"""

import math
import re
from array import array
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from topicbtg.data.corpus import Sentences, offsets_of
from topicbtg.data.errors import InputError
from topicbtg.data.text_files import read_lines
from topicbtg.data.tokenizer import Tokenizer
from topicbtg.data.vocabulary import Numbering, Vocabulary
from topicbtg.models.moses_words import from_moses, to_moses
from topicbtg.models.ngrams import index_ngrams
from topicbtg.models.phrase_table import (
    COSTS_PER_NAT,
    LITERAL,
    OPTION,
    ORIENTATION_COSTS_PER_NAT,
    PhraseSettings,
    PhraseTable,
    build_trie,
    word_kinds,
)

_MOSES_ORDER = [1, 3, 0, 2]
"""Which of an option's costs each of Moses's scores is."""
_OUR_ORDER = [2, 0, 3, 1, 2, 0]
"""The other way round. Moses's table is smoothed or not as it was built, so it serves for both."""
_RANKING = np.array([4, 1, 1, 1, 0, 0])  # as in csrc/phrases/score.cc
_USUAL_ORIENTATIONS = [0.6, 0.1, 0.3]
_HIGHEST_PROBABILITY = 1.01  # Moses prints rounded sums
_SEPARATOR = re.compile(r"(?<!\S)\|\|\|(?!\S)", re.ASCII)
_WORD = re.compile(r"\S+", re.ASCII)
_NONTERMINAL = re.compile(r"\[\w+\]\[\w+\]")
_FACTORED = re.compile(r"[^|]+\|[^|]")
_EXAMPLE = "`la maison ||| the house ||| 0.6 0.4 0.7 0.5`"


@dataclass(frozen=True)
class MosesTable:
    """A file's entries, under its own numbering of words."""

    source_words: list[str]
    target_words: list[str]
    source: Sentences
    target: Sentences
    scores: NDArray[np.float32]
    counts: NDArray[np.uint8]


def read_moses_table(path: Path, tokenizers: tuple[Tokenizer, Tokenizer], encoding: str) -> MosesTable:
    numberings = Numbering(), Numbering()
    words, lengths = (array("I"), array("I")), (array("I"), array("I"))
    scores, counts = array("f"), array("B")
    for number, line in enumerate(read_lines(path, encoding), 1):
        if not line.strip():
            continue
        try:
            phrases, probabilities, count = _parse_entry(line)
        except ValueError as error:
            raise InputError(f"{path}, line {number}: {error} An entry looks like {_EXAMPLE}.") from None
        for side, phrase in enumerate(phrases):
            words[side].extend(map(numberings[side].__getitem__, phrase))
            lengths[side].append(len(phrase))
        scores.extend(probabilities)
        counts.append(count)
    if not counts:
        raise InputError(f"{path} holds no phrase pair. An entry looks like {_EXAMPLE}.")
    for numbering in numberings:
        _require_plain_words(path, list(numbering)[1:])
    # Pretokenized text is taken as Moses had it, escapes and all, and so is the table that goes with it.
    source_words, target_words = (
        list(numbering) if tokenizer.pretokenized else tokenizer.fold(list(map(from_moses, numbering)))
        for tokenizer, numbering in zip(tokenizers, numberings, strict=True)
    )
    source, target = (Sentences(np.asarray(words[side]), offsets_of(lengths[side])) for side in (0, 1))
    return MosesTable(
        source_words, target_words, source, target, np.asarray(scores).reshape(-1, 4), np.asarray(counts)
    )


def _parse_entry(line: str) -> tuple[list[list[str]], list[float], int]:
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
    if nonterminal := next(filter(_NONTERMINAL.fullmatch, words), None):
        raise InputError(f"{path} holds hierarchical rules, with {nonterminal}. Give a phrase-based table.")
    if 2 * len(factored := list(filter(_FACTORED.match, words))) > len(words):
        raise InputError(
            f"{path} has factored words, such as {factored[0]}. Give a table of surface words alone."
        )


def import_table(
    given: MosesTable,
    source_vocabulary: Vocabulary,
    target_vocabulary: Vocabulary,
    settings: PhraseSettings,
    literals: bool = True,
) -> tuple[PhraseTable, int]:
    """The table, and how many entries were too long or would have changed a literal."""
    source = given.source.renumbered(source_vocabulary.encode(given.source_words))
    target = given.target.renumbered(target_vocabulary.encode(given.target_words))
    is_usable = np.maximum(source.lengths, target.lengths) <= settings.longest
    if literals:
        is_usable &= _copies_literals(source, source_vocabulary, target, target_vocabulary)
    usable = np.flatnonzero(is_usable)

    options = np.zeros(len(usable), OPTION)
    options["target"], options["length"] = target.offsets[usable], target.lengths[usable]
    options["count"] = given.counts[usable]
    options["orientation"] = np.round(-ORIENTATION_COSTS_PER_NAT * np.log(_USUAL_ORIENTATIONS))
    nats = -np.log(np.clip(given.scores[usable], 1e-38, 1))
    options["costs"] = np.round(nats * COSTS_PER_NAT).astype(np.uint16)[:, _OUR_ORDER]

    index = index_ngrams(source, len(source_vocabulary), settings.longest)
    sources = index.ids[source.lengths[usable] - 1, source.offsets[usable]]
    target_ids = index_ngrams(target, len(target_vocabulary), settings.longest).ids
    pairs = sources.astype(np.int64) << 32 | target_ids[options["length"] - 1, options["target"]]
    ranked = np.lexsort((options["costs"] @ _RANKING, sources))
    # Entries that differed only in case are now one pair, which keeps its best scores.
    ranked = ranked[np.sort(np.unique(pairs[ranked], return_index=True)[1])]
    ranks = np.arange(len(ranked)) - np.searchsorted(sources[ranked], sources[ranked])
    kept = ranked[ranks < settings.options]
    return PhraseTable(build_trie(index, sources[kept]), options[kept], target.words), len(source) - len(
        usable
    )


def _copies_literals(
    source: Sentences, source_vocabulary: Vocabulary, target: Sentences, target_vocabulary: Vocabulary
) -> NDArray[np.bool_]:
    """For each entry, whether both sides hold the same literals, as extraction demands of its own pairs."""
    literals: dict[int, tuple[list[str], list[str]]] = {}
    for side, (phrases, vocabulary) in enumerate([(source, source_vocabulary), (target, target_vocabulary)]):
        positions = np.flatnonzero((word_kinds(vocabulary) == LITERAL)[phrases.words])
        entries = np.searchsorted(phrases.offsets, positions, side="right") - 1
        for entry, word in zip(entries.tolist(), phrases.words[positions].tolist(), strict=True):
            literals.setdefault(entry, ([], []))[side].append(vocabulary.words[word])
    copies = np.ones(len(source), bool)
    copies[[entry for entry, (ours, theirs) in literals.items() if sorted(ours) != sorted(theirs)]] = False
    return copies


def moses_entries(table: PhraseTable, source: Vocabulary, target: Vocabulary) -> Iterator[str]:
    """The lines, in the order of `LC_ALL=C sort`, which Moses's binarisers need."""
    source_words, target_words = ([to_moses(word) + " " for word in side.words] for side in (source, target))
    probabilities = [f"{math.exp(-cost / COSTS_PER_NAT):.5g}" for cost in range(1 << 16)]
    words, children, first_options = (table.nodes[name] for name in ("word", "children", "options"))

    def own_entries(phrase: str, node: int) -> list[str]:
        lines = []
        for start, length, count, _, costs in table.options[
            first_options[node] : first_options[node + 1]
        ].tolist():
            translation = "".join(
                target_words[word] for word in table.target_text[start : start + length].tolist()
            )
            chosen = costs[_MOSES_ORDER].tolist()
            scores = " ".join(probabilities[cost] for cost in chosen)
            totals = " ".join(f"{count * math.exp(cost / COSTS_PER_NAT):.0f}" for cost in chosen[::2])
            lines.append(f"{phrase}||| {translation}||| {scores} ||| ||| {totals} {count}\n")
        return sorted(lines)

    def entries(phrase: str, node: int | None, below: Sequence[int]) -> Iterator[str]:
        branches = [(source_words[words[child]], child) for child in below]
        for word, child in sorted(branches if node is None else [*branches, ("||| ", node)]):
            if child == node:
                yield from own_entries(phrase, child)
            else:
                yield from entries(phrase + word, child, range(children[child], children[child + 1]))

    return entries("", None, range(1, len(source)))
