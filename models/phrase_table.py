"""The phrase table: a trie of source phrases over scored options, laid out to be memory-mapped."""

import re
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from topicbtg.data.corpus import offsets_of
from topicbtg.data.literals import is_literal
from topicbtg.data.vocabulary import Vocabulary
from topicbtg.models import _phrases
from topicbtg.models.ngrams import NgramIndex
from topicbtg.models.phrase_counts import PhraseCounts

# These mirror csrc/phrases/table.hh.
OPTION = np.dtype(
    [("target", "<u4"), ("length", "u1"), ("count", "u1"), ("orientation", "u1", (2, 3)), ("costs", "<u2", 6)]
)
NODE = np.dtype([("word", "<u4"), ("children", "<u4"), ("options", "<u4")])
COSTS_PER_NAT = 256
ORIENTATION_COSTS_PER_NAT = 16
PLAIN_WORD, NUMBER, LITERAL = range(3)

_NUMBER = re.compile(r"\d[\d.,:]*")


@dataclass(frozen=True)
class PhraseSettings:
    longest: int = 7
    """Words on either side of a pair."""
    options: int = 20
    """Translations kept for a source phrase."""
    singleton_length: int = 7
    """A longer source phrase is kept only if it was extracted twice."""


@dataclass(frozen=True)
class PhraseTable:
    nodes: NDArray[np.void]
    options: NDArray[np.void]
    target_text: NDArray[np.uint32]


def build_table(
    counts: PhraseCounts,
    source: Vocabulary,
    target: Vocabulary,
    settings: PhraseSettings,
    literals: bool = True,
) -> PhraseTable:
    """With `literals`, a URL, a tag or the like is only ever translated as itself."""
    options, sources = _phrases.score_pairs(
        counts,
        [word_kinds(source, literals), word_kinds(target, literals)],
        [target.encode(source.words), source.encode(target.words)],
        settings.options,
        settings.singleton_length,
        OPTION,
    )
    return PhraseTable(build_trie(counts.source.index, sources), options, counts.target.index.ids[0].copy())


def word_kinds(vocabulary: Vocabulary, literals: bool = True) -> NDArray[np.uint8]:
    kinds = (
        LITERAL if literals and is_literal(w) else NUMBER if _NUMBER.fullmatch(w) else PLAIN_WORD
        for w in vocabulary.words
    )
    return np.fromiter(kinds, np.uint8)


def build_trie(index: NgramIndex, option_sources: NDArray[np.uint32]) -> NDArray[np.void]:
    """The n-gram numbers are already in breadth-first order; those that lead to no option are left out."""
    option_counts = np.bincount(option_sources, minlength=len(index)).astype(np.uint32)
    kept = option_counts > 0
    kept[index.level(1)] = True
    child_counts = np.zeros(len(index), np.uint32)
    for length in range(len(index.ids), 1, -1):
        above = index.level(length - 1)
        parents = index.prefixes(length)[kept[index.level(length)]]
        child_counts[above] = np.bincount(parents - above.start, minlength=above.stop - above.start)
        kept[parents] = True

    ngrams = np.flatnonzero(kept).astype(np.uint32)
    vocabulary_size = index.level(1).stop
    nodes = np.zeros(len(ngrams) + 1, NODE)
    nodes["word"][:-1] = index.ids[0][index.positions[ngrams] + index.lengths(ngrams) - 1]
    nodes["word"][:vocabulary_size] = np.arange(vocabulary_size)
    nodes["children"] = offsets_of(child_counts[ngrams]) + vocabulary_size
    nodes["options"] = offsets_of(option_counts[ngrams])
    return nodes
