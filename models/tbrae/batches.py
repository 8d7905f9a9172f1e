"""Builds training batches from the phrase pairs of forced decoding, encoding each distinct phrase only once.

A row is one use of a phrase pair. Its candidates are the commonest translations of its source phrase, and its rivals
are the candidates other than its own target.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from topicbtg.models.tbrae.examples import Integers, Side, TrainingPairs

Indices = NDArray[np.int64]

_MIN_DOCUMENTS_TO_HOLD_OUT = 10
_HELD_OUT_SHARE = 0.1
_HELD_OUT_ROWS = 100_000
_MIN_HELD_OUT_DOCUMENTS = 100


@dataclass(frozen=True)
class Phrases:
    """Phrases sorted from longest to shortest, so that each level of all their trees is computed as one tensor."""

    vocabulary: Tensor
    """The distinct rows of the word-vector matrix that the phrases use."""
    words: Tensor
    """The words of all the phrases, end to end, as indices into `vocabulary`."""
    counts: list[int]
    """counts[i] phrases have len(counts) - i words."""

    @classmethod
    def pack(cls, words: Indices, lengths: Indices, device: torch.device) -> tuple["Phrases", Tensor]:
        """Pack a padded [phrases, longest] matrix of words. Also returns each phrase's index after sorting."""
        order = np.argsort(-lengths, kind="stable")
        vocabulary, places = np.unique(_unpad(words[order], lengths[order]), return_inverse=True)
        counts = np.bincount(lengths)[:0:-1].tolist()
        phrases = cls(torch.from_numpy(vocabulary).to(device), torch.from_numpy(places).to(device), counts)
        return phrases, torch.from_numpy(np.argsort(order)).to(device)


@dataclass(frozen=True)
class BatchSide:
    """One language's half of a batch."""

    phrases: Phrases
    own: Tensor
    """[rows]: each row's phrase, as an index into `phrases`."""
    rivals: Tensor
    """[rivals]: the competing translations. The source side has none."""
    noise: Tensor
    """[rows]: each row's phrase with one word replaced by a random one."""
    tokens: Tensor
    """The word-vector row of every word in the rows' own phrases."""
    topics: Tensor
    """[rows, topics]: p(topic | document)."""


@dataclass(frozen=True)
class Batch:
    source: BatchSide
    target: BatchSide
    rival_row: Tensor
    """[rivals]: the row with which each rival competes."""
    rival_cell: Tensor
    """[rivals]: each rival's index in the flattened `log_probability`."""
    log_probability: Tensor
    """[rows, 1 + most rivals]: the table's log p(target | source), own target first, padded with 0."""
    present: Tensor
    """A mask of the cells of `log_probability` that are not padding."""

    def table(self, own: Tensor, rivals: Tensor) -> Tensor:
        """Arrange [rows, ...] and [rivals, ...] values in the layout of `log_probability`."""
        rows, columns = self.present.shape
        cells = torch.cat([torch.arange(rows, device=own.device) * columns, self.rival_cell])
        table = own.new_zeros(rows * columns, *own.shape[1:]).index_copy(0, cells, torch.cat([own, rivals]))
        return table.view(rows, columns, *own.shape[1:])


class Batcher:
    """Builds batches. `embedded` is the number of word vectors on the source side and on the target side."""

    def __init__(
        self,
        source: Side,
        target: Side,
        pairs: TrainingPairs,
        embedded: tuple[int, int],
        device: torch.device,
    ) -> None:
        self._source, self._target, self._pairs = source, target, pairs
        self._embedded = embedded
        self._device = device
        self._first = pairs.candidate_offsets[:-1].astype(np.int64)
        self._count = np.diff(pairs.candidate_offsets).astype(np.int64)
        self._own_candidate = self._find_own_candidates()

    def contested(self, rows: Indices) -> Indices:
        """Return those of `rows` whose target is one of two or more candidates."""
        return rows[(self._own_candidate[rows] >= 0) & (self._count[self._pairs.group[rows]] > 1)]

    def with_all_rivals(self, rows: Indices, random: np.random.Generator) -> Batch:
        """Build a batch for the ranking objective, in which each row competes with all its other candidates.

        A row whose target is not a candidate gets no rivals, because such a target would only ever be seen to win.
        """
        place, candidate = self._other_candidates(rows)
        listed = self._own_candidate[rows][place] >= 0
        return self._build(rows, place[listed], candidate[listed], random)

    def with_one_rival(self, rows: Indices, random: np.random.Generator) -> Batch:
        """Build a batch for equation 8. A row's rival is a random candidate that its document never uses, if any."""
        place, candidate = self._other_candidates(rows)
        uses = self._use_keys(rows[place], candidate)
        unused = np.flatnonzero(self._uses[np.searchsorted(self._uses, uses)] != uses)
        shuffled = random.permutation(unused)
        chosen = shuffled[np.unique(place[shuffled], return_index=True)[1]]
        return self._build(rows, place[chosen], candidate[chosen], random)

    def _find_own_candidates(self) -> Indices:
        """Return the index of each row's own target among all candidates, or -1 if it is not one."""
        pairs = self._pairs
        own = np.full(len(pairs), -1, dtype=np.int64)
        rows = np.arange(len(pairs))
        for rank in range(self._count.max(initial=0)):
            rows = rows[self._count[pairs.group[rows]] > rank]
            candidate = self._first[pairs.group[rows]] + rank
            same = pairs.candidate_start[candidate] == pairs.target_start[rows]
            same &= pairs.candidate_length[candidate] == pairs.target_length[rows]
            own[rows[same]] = candidate[same]
            rows = rows[~same]
        return own

    def _use_keys(self, rows: Indices, candidate: Indices) -> Indices:
        """Pack each row's document and a candidate into one sortable number."""
        return self._pairs.document[rows].astype(np.int64) * len(self._pairs.candidate_start) + candidate

    @cached_property
    def _uses(self) -> Indices:
        """The sorted keys of every (document, candidate) in the derivations, then a sentinel for `searchsorted`."""
        rows = np.flatnonzero(self._own_candidate >= 0)
        return np.append(np.sort(self._use_keys(rows, self._own_candidate[rows])), np.iinfo(np.int64).max)

    def _other_candidates(self, rows: Indices) -> tuple[Indices, Indices]:
        """List every rival of `rows`, as two arrays: its row's index in `rows`, ascending, and its candidate index."""
        group = self._pairs.group[rows]
        place = np.repeat(np.arange(len(rows)), self._count[group])
        candidate = self._first[group][place] + _rank_among_equals(place)
        other = candidate != self._own_candidate[rows][place]
        return place[other], candidate[other]

    def _build(self, rows: Indices, place: Indices, candidate: Indices, random: np.random.Generator) -> Batch:
        pairs = self._pairs
        column = 1 + _rank_among_equals(place)
        shape = len(rows), 1 + column.max(initial=0)
        present = np.zeros(shape, dtype=bool)
        present[:, 0] = present[place, column] = True
        log_probability = np.zeros(shape, dtype=np.float32)
        log_probability[place, column] = pairs.candidate_log_probability[candidate]
        own = self._own_candidate[rows]
        log_probability[own >= 0, 0] = pairs.candidate_log_probability[own[own >= 0]]
        starts = np.concatenate([pairs.target_start[rows], pairs.candidate_start[candidate]])
        lengths = np.concatenate([pairs.target_length[rows], pairs.candidate_length[candidate]])
        return Batch(
            self._build_side(0, rows, pairs.source_start[rows], pairs.source_length[rows], random),
            self._build_side(1, rows, starts, lengths, random),
            self._tensor(place),
            self._tensor(place * shape[1] + column),
            self._tensor(log_probability),
            self._tensor(present),
        )

    def _build_side(
        self, number: int, rows: Indices, starts: Integers, lengths: Integers, random: np.random.Generator
    ) -> BatchSide:
        """Build side `number` (0 source, 1 target). `starts` and `lengths` list the rows' phrases, then the rivals."""
        side = (self._source, self._target)[number]

        def embedding_rows(positions: Indices) -> Indices:
            words = side.words.take(positions, mode="clip").astype(np.int64)
            return np.where(words < self._embedded[number], words, 0)

        longest = int(lengths.max())
        keys, phrase = np.unique(starts.astype(np.int64) * (longest + 1) + lengths, return_inverse=True)
        distinct_starts, distinct_lengths = np.divmod(keys, longest + 1)
        words = embedding_rows(distinct_starts[:, None] + np.arange(longest))

        own, rivals = phrase[: len(rows)], phrase[len(rows) :]
        own_lengths = distinct_lengths[own]
        noise = words[own]
        noise[np.arange(len(rows)), random.integers(own_lengths)] = embedding_rows(
            random.integers(len(side.words), size=len(rows))
        )
        phrases, places = Phrases.pack(
            np.concatenate([words, noise]), np.concatenate([distinct_lengths, own_lengths]), self._device
        )
        return BatchSide(
            phrases,
            places[self._tensor(own)],
            places[self._tensor(rivals)],
            places[len(words) :],
            self._tensor(_unpad(words[own], own_lengths)),
            self._tensor(side.document_topics[self._pairs.document[rows]]),
        )

    def _tensor(self, array: NDArray[np.generic]) -> Tensor:
        return torch.from_numpy(array).to(self._device)


def split_by_document(document: Integers) -> tuple[Indices, Indices]:
    """Return the training rows and the held-out rows, split by document. With too few documents, none is held out.

    The split ignores the seed, so a TBRAE is never evaluated on documents that its BRAE was trained on.
    """
    documents = np.flatnonzero(np.bincount(document.astype(np.int64, copy=False)))
    count = 0
    if len(documents) >= _MIN_DOCUMENTS_TO_HOLD_OUT:
        enough = max(len(documents) * _HELD_OUT_ROWS / len(document), _MIN_HELD_OUT_DOCUMENTS)
        count = int(min(len(documents) * _HELD_OUT_SHARE, enough))
    held_out = np.isin(document, np.random.default_rng(0).permutation(documents)[:count])
    return np.flatnonzero(~held_out), np.flatnonzero(held_out)


def shuffled_batches(rows: Indices, size: int, random: np.random.Generator) -> Iterator[Indices]:
    """Yield batches of `rows` for ever, reshuffling for each pass. `rows` must not be empty."""
    while True:
        yield from np.array_split(random.permutation(rows), -(-len(rows) // size))


def _rank_among_equals(ascending: Indices) -> Indices:
    """Number the items within each run of equal values: [3, 3, 5, 5, 5] gives [0, 1, 0, 1, 2]."""
    return np.arange(len(ascending)) - np.searchsorted(ascending, ascending)


def _unpad(words: Indices, lengths: Indices) -> Indices:
    return np.asarray(words[np.arange(words.shape[1]) < lengths[:, None]])
