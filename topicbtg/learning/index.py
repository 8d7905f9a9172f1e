"""The searchable index of all that can be recalled, over the native code in csrc/recall/."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from topicbtg.data.text.vocabulary import Vocabulary
from topicbtg.decoder import _recall
from topicbtg.decoder.document import ExtraOptions

# These mirror Freedom in csrc/recall/offers.hh.
FREE, MAY_BE_COPIED, MUST_BE_COPIED, HAS_ITS_TRANSLATION = range(4)
_UNSEEN = 1 << 31
"""From here on, an id stands for a word of the document that the index has never met."""


@dataclass(frozen=True)
class Recalled:
    """What the index offers a document. Target words have the index's ids, which `spellings` explains."""

    options: ExtraOptions
    bigrams: NDArray[np.void]
    closest: list[tuple[int, bool, float]]
    """For each line: its closest pair, whether that was learnt and not trained on, and their similarity."""
    unseen: list[str]


def _side(words: Sequence[str], vocabulary: Vocabulary) -> tuple[NDArray[np.uint32], bytes]:
    return vocabulary.encode(words), " ".join(words).encode()


class RecallIndex:
    """One thread at a time may use one, except that any number may `align`, which keeps the GIL."""

    def __init__(self, arrays: Mapping[str, NDArray[Any]], source: Vocabulary, target: Vocabulary) -> None:
        self._kernel, self._source, self._target = _recall.Recaller(arrays), source, target
        self._new_sources: dict[str, int] = {}
        self._new_targets: dict[str, int] = {}
        self._new_spellings: list[str] = []

    def __len__(self) -> int:
        return len(self._kernel)

    def align(self, source: Sequence[str], target: Sequence[str]) -> NDArray[np.uint16]:
        """[links, 2], between folded words."""
        return self._kernel.align(*_side(source, self._source), *_side(target, self._target))

    def align_start(self, source: Sequence[str], begun: Sequence[str]) -> NDArray[np.float32] | None:
        """[3, source words, begun words]: translation probabilities, and each direction's posteriors.

        None if a side is too long to align.
        """
        found = self._kernel.align_start(*_side(source, self._source), *_side(begun, self._target))
        return found.reshape(3, len(source), len(begun)) if len(found) else None

    def add(self, analysed: bytes) -> None:
        """Learns pairs: the `words` of their analyses, a line each, in UTF-8."""
        sources, targets = self._kernel.add(analysed)
        for ids, known, words in (
            (self._new_sources, self._source, sources),
            (self._new_targets, self._target, targets),
        ):
            first = len(known) + len(ids)
            ids.update(zip(words, range(first, first + len(words)), strict=True))
        self._new_spellings += targets

    def has_source(self, words: Sequence[str]) -> bool:
        """Whether a learnt pair has exactly these folded source words."""
        ids = (self._source.ids.get(word) or self._new_sources.get(word, _UNSEEN) for word in words)
        return self._kernel.has_source(np.fromiter(ids, np.uint32))

    def is_sound_training_pair(self, pair: int) -> bool:
        return self._kernel.is_sound_training_pair(pair)

    def recall(
        self,
        words: list[str],
        freedoms: NDArray[np.uint8],
        terms: Mapping[int, str],
        spans: NDArray[np.int64],
        surprise: _recall.Surprise,
    ) -> Recalled:
        """Recalls for the lines that `spans` cut from a document's folded words.

        `terms` gives, by position, the target word that stands for a word which has its translation.
        """
        ids, copies = self._source.encode(words), np.zeros(len(words), np.uint32)
        for at in np.flatnonzero(ids == 0).tolist():
            ids[at] = self._new_sources.get(words[at], _UNSEEN)
        unseen: dict[str, int] = {}
        copied = np.flatnonzero((freedoms == MAY_BE_COPIED) | (freedoms == MUST_BE_COPIED)).tolist()
        for at, word in ({at: words[at] for at in copied} | dict(terms)).items():
            known = self._target.ids.get(word) or self._new_targets.get(word)
            copies[at] = known or unseen.setdefault(word, _UNSEEN + len(unseen))
        records, option_words, values, bigrams, closest = self._kernel.recall(
            ids, copies, freedoms, spans, surprise
        )
        options = ExtraOptions(records, option_words, values.reshape(len(records), -1 if len(records) else 0))
        return Recalled(options, bigrams, closest.tolist(), list(unseen))

    def spellings(self, ids: list[int], recalled: Recalled) -> list[str]:
        known, size = self._target.words, len(self._target)
        return [
            known[each]
            if each < size
            else self._new_spellings[each - size]
            if each < _UNSEEN
            else recalled.unseen[each - _UNSEEN]
            for each in ids
        ]
