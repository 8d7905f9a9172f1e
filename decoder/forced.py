"""Leave-one-out forced decoding, which picks the phrase pairs that the embeddings are trained on."""

from concurrent.futures import Executor
from dataclasses import asdict, dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from topicbtg.data.corpus import ParallelCorpus, offsets_of
from topicbtg.data.progress import Advance, ignore_progress
from topicbtg.decoder import _forced
from topicbtg.models.links import Links
from topicbtg.models.phrase_counts import PhraseCounts
from topicbtg.models.tbrae.examples import TrainingPairs

_CANDIDATES = 10
_SHARD_SENTENCES = 5000


@dataclass(frozen=True)
class ForcedSettings:
    beam: int = 12
    """Target spans kept for each source span."""
    span_limit: int = 20
    direct: float = 0.5
    inverse: float = 0.5
    direct_lexical: float = 0.3
    inverse_lexical: float = 0.3
    phrase: float = 0.5
    inversion: float = -1.0


def force_decode(
    corpus: ParallelCorpus,
    links: Links,
    counts: PhraseCounts,
    settings: ForcedSettings,
    *,
    executor: Executor,
    advance: Advance = ignore_progress,
) -> tuple[TrainingPairs, NDArray[np.uint32], float]:
    """The pairs that the derivations used, where in the source each was used, and the share of sentences derived."""
    first_pair = offsets_of(counts.source.partners)
    shards = corpus.shards(_SHARD_SENTENCES)
    derive = partial(
        _forced.derive, corpus, links, counts, counts.pairs["target"].copy(), first_pair, asdict(settings)
    )
    derived, used = 0, []
    for shard_derived, shard_used in executor.map(derive, shards):
        derived += shard_derived
        used.append(shard_used)
        advance(1 / len(shards))
    positions, sources, targets = np.concatenate(used).T
    sentences = np.searchsorted(corpus.source.offsets, positions, side="right") - 1

    phrases, groups = np.unique(sources, return_inverse=True)
    candidate_offsets, candidates = _commonest_translations(counts, first_pair, phrases)
    source_index, target_index = counts.source.index, counts.target.index
    pairs = TrainingPairs(
        source_start=source_index.positions[sources],
        source_length=source_index.lengths(sources),
        target_start=target_index.positions[targets],
        target_length=target_index.lengths(targets),
        document=corpus.document_of(sentences).astype(np.uint32),
        group=groups.astype(np.uint32),
        candidate_offsets=candidate_offsets,
        candidate_start=target_index.positions[candidates["target"]],
        candidate_length=target_index.lengths(candidates["target"]),
        candidate_log_probability=np.log(
            candidates["count"] / counts.source.counts[candidates["source"]]
        ).astype(np.float32),
    )
    return pairs, positions.copy(), derived / len(corpus)


def _commonest_translations(
    counts: PhraseCounts, first_pair: NDArray[np.int64], phrases: NDArray[np.uint32]
) -> tuple[NDArray[np.int64], NDArray[np.void]]:
    sizes = counts.source.partners[phrases].astype(np.int64)
    owners = np.repeat(np.arange(len(phrases)), sizes)
    ranks = np.arange(len(owners)) - offsets_of(sizes)[owners]
    rows = first_pair[phrases][owners] + ranks
    by_count = rows[np.lexsort((-counts.pairs["count"][rows].astype(np.int64), owners))]
    return offsets_of(np.minimum(sizes, _CANDIDATES)), counts.pairs[by_count[ranks < _CANDIDATES]]
