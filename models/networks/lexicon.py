"""What the networks know of words before they are trained: their units, and which translate each other.

A unit is a row of the networks' tables. A common word has its own, and rare words share one for each ending. Both
languages are numbered together, the source first.
"""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from topicbtg.data.text.vocabulary import Numbering, Vocabulary
from topicbtg.data.text.word_ids import ParallelCorpus
from topicbtg.models.alignment.links import Links
from topicbtg.models.target.settings import BOUNDARY, SPECIAL_UNITS

_FEWEST_FOR_A_WORD, _FEWEST_FOR_AN_ENDING = 3, 10
_STEM_LETTERS, _ENDING_LETTERS = 5, 2
_WEAKEST_LINK = 0.02


@dataclass(frozen=True)
class UnitLexicon:
    source_units: NDArray[np.int32]
    target_units: NDArray[np.int32]
    """For each word id. A word that the parallel text lacks has the unknown unit."""
    first_target_unit: int
    pieces: NDArray[np.int64]
    """[units, 3]: the numbers of a unit itself, its stem and its ending. Its vector is the sum of theirs, so the
    forms of one word learn from each other, and so do the words of one case or tense. Both languages
    share their stems, so a name or a borrowed word starts out like its translation."""
    counts: NDArray[np.int64]
    """How often each unit occurs."""
    strengths: sparse.csr_array
    """[source words, target words]: the geometric mean of the link probabilities in both directions."""

    @classmethod
    def of(
        cls,
        corpus: ParallelCorpus,
        links: Links,
        vocabularies: tuple[Vocabulary, Vocabulary],
        most_words: tuple[int, int],
    ) -> Self:
        counts = [
            np.bincount(side.words, minlength=len(vocabulary))
            for side, vocabulary in zip((corpus.source, corpus.target), vocabularies, strict=True)
        ]
        names = [(f"special {unit}",) * 3 for unit in SPECIAL_UNITS]
        source_units = _add_units(names, "source", vocabularies[0].words, counts[0], most_words[0])
        first_target_unit = len(names)
        target_units = _add_units(names, "target", vocabularies[1].words, counts[1], most_words[1])
        pieces = Numbering().encode(name for unit in names for name in unit).reshape(-1, 3).astype(np.int64)
        uses = np.zeros(len(pieces), np.int64)
        np.add.at(uses, np.concatenate([source_units, target_units]), np.concatenate(counts))
        uses[BOUNDARY] = len(corpus)
        return cls(
            source_units, target_units, first_target_unit, pieces, uses, _strengths(corpus, links, counts)
        )

    def __len__(self) -> int:
        return len(self.pieces)

    @property
    def target_rows(self) -> NDArray[np.int64]:
        """The units of a table for the target language alone, which starts with the special ones."""
        return np.concatenate([SPECIAL_UNITS, np.arange(self.first_target_unit, len(self))])

    def in_target_rows(self, units: NDArray[np.int32]) -> NDArray[np.int32]:
        return self.target_rows.searchsorted(units).astype(np.int32)

    def partner_arrays(self) -> dict[str, NDArray[Any]]:
        """The strengths, for Lexicon in csrc/target/events.hh."""
        return {
            "partner_offsets": self.strengths.indptr.astype(np.int32),
            "partners": self.strengths.indices.astype(np.uint32),
            "strengths": np.ceil(255 * self.strengths.data.clip(max=1)).astype(np.uint8),
        }

    def unit_strengths(self) -> sparse.csr_array:
        """[source units, units]: the strengths, summed over the words of each unit and capped at 1."""
        pairs = self.strengths.tocoo()
        units = self.source_units[pairs.row], self.target_units[pairs.col]
        return sparse.csr_array((pairs.data, units), (self.first_target_unit, len(self))).minimum(1)


def _add_units(
    names: list[tuple[str, str, str]],
    side: str,
    words: Sequence[str],
    counts: NDArray[np.int64],
    most_words: int,
) -> NDArray[np.int32]:
    """Appends the names of the pieces of one language's units, and returns each word's unit."""
    units = np.zeros(len(words), np.int32)
    by_count = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)].tolist()
    common = min(int((counts >= _FEWEST_FOR_A_WORD).sum()), most_words)
    for word in by_count[:common]:
        units[word] = len(names)
        stem, ending = _stem_and_ending(words[word])
        names.append((f"{side} word {word}", f"stem {stem}", f"{side} ending {ending}"))
    endings = {word: _stem_and_ending(words[word])[1] for word in by_count[common:]}
    uses: Counter[str] = Counter()
    for word, ending in endings.items():
        uses[ending] += counts[word]
    shared: dict[str, int] = {}
    for word, own in endings.items():
        ending = own if uses[own] >= _FEWEST_FOR_AN_ENDING else ""
        if ending not in shared:
            shared[ending] = len(names)
            names.append((f"{side} rare {ending}", f"{side} rare", f"{side} ending {ending}"))
        units[word] = shared[ending]
    return units


def _stem_and_ending(word: str) -> tuple[str, str]:
    if any(map(str.isdigit, word)):
        return "0", "0"
    # A Chinese, Japanese or Korean character says as much as several letters.
    if unicodedata.east_asian_width(word[-1]) == "W":
        return word[0], word[-1]
    return word[:_STEM_LETTERS], word[-_ENDING_LETTERS:]


def _strengths(corpus: ParallelCorpus, links: Links, counts: Sequence[NDArray[np.int64]]) -> sparse.csr_array:
    sources, targets = links.in_corpus(corpus)
    linked = corpus.source.words[sources], corpus.target.words[targets]
    shape = len(counts[0]), len(counts[1])
    pairs = sparse.csr_array((np.ones(len(sources), np.float32), linked), shape).tocoo()
    strengths = pairs.data / np.sqrt(counts[0][pairs.row] * counts[1][pairs.col])
    is_kept = strengths >= _WEAKEST_LINK
    return sparse.csr_array((strengths[is_kept], (pairs.row[is_kept], pairs.col[is_kept])), shape)
