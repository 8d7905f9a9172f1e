"""Leave-one-out forced decoding, which picks the phrase pairs that the embeddings are trained on."""

from dataclasses import asdict, dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from topicbtg.data.progress import Advance, ignore_progress, share_of, tracked
from topicbtg.decoder import _forced
from topicbtg.decoder.unpruned_table import UnprunedTable, index_pairs
from topicbtg.models.alignment.aligned_text import AlignedText
from topicbtg.models.phrases.table import read_offsets
from topicbtg.models.store.workspace import Workspace
from topicbtg.models.tbrae.examples import TrainingPairs

BYTES_A_TOKEN = 250
"""The memory that forced decoding takes for each source token, mostly for the unpruned table."""

_CANDIDATES = 10
_SHARD_TOKENS = 100_000


@dataclass(frozen=True)
class ForcedSettings:
    token_limit: int = 10_000_000
    """Source tokens. Of a longer text, random documents are decoded, under their own counts."""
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
    text: AlignedText,
    vocabulary_sizes: tuple[int, int],
    longest: int,
    settings: ForcedSettings,
    workspace: Workspace,
    advance: Advance = ignore_progress,
) -> tuple[TrainingPairs, NDArray[np.uint32], float]:
    """The pairs that the derivations used, where in the source each was used, and the share of sentences derived."""
    with workspace.folder() as folder:
        table = index_pairs(text, vocabulary_sizes, longest, workspace, folder, share_of(advance, 0.15))
        shards = tracked(text.source.shards(_SHARD_TOKENS), advance, 0.85)
        derived, used = zip(*workspace.map(partial(_derive, text, table, settings), shards), strict=True)
        positions, sources, translations = np.concatenate(used).T
        del used
        pairs = _training_pairs(text, table, positions, sources, translations)
    return pairs, positions.astype(np.uint32), sum(derived) / len(text)


def _derive(
    text: AlignedText, table: UnprunedTable, settings: ForcedSettings, sentences: range
) -> tuple[int, NDArray[np.int64]]:
    derived, used = _forced.derive(*text.shard(sentences), table, asdict(settings))
    used[:, 0] += text.source.offsets.map()[sentences.start]
    return derived, used


def _training_pairs(
    text: AlignedText,
    table: UnprunedTable,
    positions: NDArray[np.int64],
    sources: NDArray[np.int64],
    translations: NDArray[np.int64],
) -> TrainingPairs:
    numbers, groups = np.unique(sources, return_inverse=True)
    offsets, commonest = _forced.commonest_translations(table, text.target.values.map(), numbers, _CANDIDATES)
    phrases = table.sources.mapped[numbers]
    targets, candidates = table.translations.mapped[translations], table.translations.mapped[commonest]
    document_starts = text.source.offsets.map()[text.document_offsets.map()]
    probabilities = candidates["count"] / np.repeat(phrases["count"], np.diff(offsets))
    return TrainingPairs(
        source_start=_starts(phrases)[groups],
        source_length=phrases["length"][groups],
        target_start=_starts(targets),
        target_length=targets["length"].copy(),
        document=(np.searchsorted(document_starts, positions, side="right") - 1).astype(np.uint32),
        group=groups.astype(np.uint32),
        candidate_offsets=offsets,
        candidate_start=_starts(candidates),
        candidate_length=candidates["length"].copy(),
        candidate_log_probability=np.log(probabilities),
    )


def _starts(phrases: NDArray[np.void]) -> NDArray[np.uint32]:
    """The phrases' start offsets. Even the highest `token_limit` keeps them within 32 bits."""
    return read_offsets(phrases["start"]).astype(np.uint32)
