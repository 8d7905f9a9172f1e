"""The decoder as Python sees it: how wide it searches, and what it returns."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from topicbtg.data.text.word_ids import offsets_of
from topicbtg.decoder import _chart
from topicbtg.decoder.defaults import DEFAULT_BEAM, DEFAULT_SPAN_LIMIT
from topicbtg.decoder.document import Document

_UNLIMITED = 2**30
_DISTANCES = ("threshold", "reach", "narrowing", "doubt")
_LEAF_FIELDS = 8
_EDGE_FIELDS = 7
CACHE_BYTES = 24 << 20
"""A thread forgets its scored options when they outgrow this."""


@dataclass(frozen=True)
class Pruning:
    """Thresholds are distances below the best score, in factors of ten of language-model probability."""

    beam: int
    """Hypotheses in a cell on the first pass's best derivation."""
    threshold: float
    """How far below the best derivation a hypothesis may seem to lead."""
    reach: float
    """A cell that seems to lead this much lower is skipped."""
    narrowing: float
    """A cell that seems to lead this much lower has a beam smaller by a factor of e."""
    doubt: float
    """How much the language model may improve on a quick guess. An option or a join that needs more is not scored."""
    span_limit: int
    """The widest span that gets every rule; wider ones only grow from the sentence's start.
    0 is full BTG: it lifts this limit and the two below."""
    walls: bool = True
    """Never invert across clause punctuation."""
    normal_form: bool = True
    """Of the bracketings of a run of straight merges, search only the left-branching one. The others give the same
    words, but the reordering model scores them differently, so this can change the translation."""

    @classmethod
    def for_beam(cls, beam: int = DEFAULT_BEAM, span_limit: int = DEFAULT_SPAN_LIMIT) -> Self:
        threshold = 3 + math.log2(beam) / 2
        return cls(beam, threshold, reach=threshold - 1.3, narrowing=2.0, doubt=2.0, span_limit=span_limit)

    @classmethod
    def none(cls, span_limit: int = 0) -> Self:
        return replace(cls.for_beam(1, span_limit).without_beam(), walls=False, normal_form=False)

    def without_beam(self) -> Self:
        """The same grammar, searched without pruning."""
        return replace(
            self, beam=_UNLIMITED, threshold=math.inf, reach=math.inf, narrowing=math.inf, doubt=math.inf
        )


@dataclass(frozen=True)
class PhraseOptions:
    """Translations of phrases. Group i owns the rows `group_offsets[i]:group_offsets[i + 1]`, in no order."""

    group_offsets: NDArray[np.int64]
    word_offsets: NDArray[np.int64]
    words: NDArray[np.uint32]
    features: NDArray[np.float32]
    """[rows, features]"""


@dataclass(frozen=True)
class Candidates:
    """Line i owns the candidates `line_offsets[i]:line_offsets[i + 1]`, best first, and has at least one."""

    line_offsets: NDArray[np.int64]
    word_offsets: NDArray[np.int64]
    words: NDArray[np.uint32]
    scores: NDArray[np.float32]
    features: NDArray[np.float32]
    """[candidates, features], or no columns if they were not asked for."""
    leaf_offsets: NDArray[np.int64]
    leaves: NDArray[np.uint32]
    """If asked for, a row for each phrase pair, in target order: a Leaf of csrc/decoder/candidates.hh."""
    alternatives: PhraseOptions | None = None
    """If asked for, a group for each leaf, with the change that each row would make to the features."""

    def words_of(self, index: int) -> list[int]:
        words: list[int] = self.words[self.word_offsets[index] : self.word_offsets[index + 1]].tolist()
        return words

    def leaves_of(self, index: int) -> list[list[int]]:
        """For each phrase pair: `begin`, `end`, `length`, `opened` and `alternatives`."""
        rows: list[list[int]] = self._leaf_rows(index)[:, :5].tolist()
        return rows

    def verdicts_of(self, index: int) -> list[list[int]]:
        """For each phrase pair: `begin`, `end`, `count`, `dropped` and `negation`."""
        rows: list[list[int]] = self._leaf_rows(index)[:, [0, 1, 5, 6, 7]].tolist()
        return rows

    def _leaf_rows(self, index: int) -> NDArray[np.uint32]:
        return self.leaves[self.leaf_offsets[index] : self.leaf_offsets[index + 1]]

    def without_leaves(self) -> Self:
        return replace(self, leaf_offsets=np.zeros_like(self.leaf_offsets), leaves=self.leaves[:0])

    def in_order(self, order: NDArray[np.intp]) -> Self:
        """These candidates in this order, which must keep the lines in theirs and leave none without any."""
        word_offsets, words = _gathered(self.word_offsets, order)
        leaf_offsets, leaves = _gathered(self.leaf_offsets, order)
        return replace(
            self,
            line_offsets=offsets_of(np.bincount(self.line_offsets.searchsorted(order, "right") - 1)),
            word_offsets=word_offsets,
            words=self.words[words],
            scores=self.scores[order],
            features=self.features[order],
            leaf_offsets=leaf_offsets,
            leaves=self.leaves[leaves],
        )


@dataclass(frozen=True)
class ForcedSentence:
    """The stretches of a reference that a sentence can be translated into."""

    found: Candidates
    """The best derivation of each stretch, as a line of its own."""
    spans: NDArray[np.int64]
    """[stretches, 2]: where each starts and ends in the reference."""
    source_matched: NDArray[np.bool_]
    reference_matched: NDArray[np.bool_]
    """For each word, whether it is in a phrase pair that both the sentence and the reference hold."""


@dataclass(frozen=True)
class Forest:
    """The derivations that the search kept for one sentence."""

    edges: NDArray[np.uint32]
    """A row for each: an ExportedEdge of csrc/decoder/forest_export.hh."""
    words: NDArray[np.uint32]
    """Those of the leaves, one after another."""
    features: NDArray[np.float32]
    """[edges, features]: what each edge alone adds."""


def _gathered(
    offsets: NDArray[np.int64], order: NDArray[np.intp]
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """For runs taken in another order: their new offsets, and the old position of each item."""
    lengths = np.diff(offsets)[order]
    moved = offsets_of(lengths)
    return moved, np.repeat(offsets[order] - moved[:-1], lengths) + np.arange(moved[-1])


def _candidates(
    arrays: "_chart._Lines", feature_count: int, alternatives: PhraseOptions | None = None
) -> Candidates:
    line_offsets, word_offsets, words, scores, features, leaf_offsets, leaves = arrays
    features, leaves = features.reshape(len(scores), feature_count), leaves.reshape(-1, _LEAF_FIELDS)
    return Candidates(line_offsets, word_offsets, words, scores, features, leaf_offsets, leaves, alternatives)


class Decoder:
    """Threads may share one. Its results never depend on what it has decoded before."""

    def __init__(
        self,
        arrays: Mapping[str, NDArray[Any]],
        weights: Mapping[str, float],
        pruning: Pruning,
        keeps_meaning: bool = False,
    ) -> None:
        """With `keeps_meaning`, the search obeys the judge in csrc/decoder/meaning/, which needs its `arrays`."""
        # The scale of scores. What a pruned hypothesis might still have gained is mostly the language model's
        # view of its context.
        unit = self.unit = max(abs(weights.get("lm", 0)), sum(map(abs, weights.values())) / 50) or 1
        thresholds = {name: getattr(pruning, name) * unit for name in _DISTANCES}
        self._limits = vars(pruning) | thresholds | {"pairs": keeps_meaning}
        self._model = _chart.Model(arrays, weights, pruning.beam + 4, thresholds["threshold"], keeps_meaning)
        self._feature_count = len(weights)
        self._idle: list[_chart.Searcher] = []

    def decode(
        self,
        document: Document,
        lines: range,
        count: int = 1,
        with_features: bool = True,
        with_leaves: bool = False,
        with_alternatives: bool = False,
        with_verdicts: bool = False,
    ) -> Candidates:
        """Up to `count` distinct translations of each of these lines."""
        searcher = self._take_searcher()
        arrays = searcher.decode(
            document.tokens,
            document.sentence_offsets,
            document.line_offsets[lines.start : lines.stop + 1],
            document.arrays,
            count,
            with_features or with_alternatives,
            with_leaves or with_alternatives,
            with_alternatives,
            with_verdicts,
        )
        alternatives = self._read_options(searcher) if with_alternatives else None
        self._idle.append(searcher)
        return _candidates(arrays, self._feature_count * (with_features or with_alternatives), alternatives)

    def force(
        self, document: Document, sentence: int, reference: NDArray[np.uint32], starts: NDArray[np.uint32]
    ) -> ForcedSentence:
        """Finds every stretch of the reference that begins at one of `starts` and translates the sentence."""
        first, last = document.sentence_offsets[sentence : sentence + 2].tolist()
        searcher = self._take_searcher()
        arrays, spans, *matched = searcher.force(
            document.tokens, first, last - first, document.arrays, reference, starts
        )
        self._idle.append(searcher)
        return ForcedSentence(
            _candidates(arrays, self._feature_count), np.array(spans, np.int64).reshape(-1, 2), *matched
        )

    def forest(self, document: Document, sentence: int) -> Forest:
        first, last = document.sentence_offsets[sentence : sentence + 2].tolist()
        searcher = self._take_searcher()
        edges, words, features = searcher.forest(document.tokens, first, last - first, document.arrays)
        self._idle.append(searcher)
        return Forest(edges.reshape(-1, _EDGE_FIELDS), words, features.reshape(-1, self._feature_count))

    def score_phrase(self, phrase: Document) -> PhraseOptions:
        """One group: the options that a search would have for the whole of a one-sentence document."""
        searcher = self._take_searcher()
        searcher.score_phrase(phrase.tokens, phrase.arrays)
        options = self._read_options(searcher)
        self._idle.append(searcher)
        return options

    def _take_searcher(self) -> _chart.Searcher:
        """One that fails is not given back, since its caches may be half filled."""
        try:
            return self._idle.pop()
        except IndexError:
            return _chart.Searcher(self._model, self._limits, CACHE_BYTES)

    def _read_options(self, searcher: _chart.Searcher) -> PhraseOptions:
        group_offsets, word_offsets, words, features = searcher.alternatives()
        return PhraseOptions(group_offsets, word_offsets, words, features.reshape(-1, self._feature_count))
