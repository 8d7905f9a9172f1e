from typing import Any

import numpy as np
from numpy.typing import NDArray

from topicbtg.data.text.word_ids import ParallelCorpus
from topicbtg.decoder.unpruned_table import UnprunedTable
from topicbtg.models.alignment.links import Links

def index_pairs(
    pairs: NDArray[np.void],
    target_text: NDArray[np.uint32],
    source_type: np.dtype[np.void],
    translation_type: np.dtype[np.void],
) -> list[NDArray[Any]]: ...
def commonest_translations(
    table: UnprunedTable, target_text: NDArray[np.uint32], sources: NDArray[np.int64], limit: int
) -> tuple[NDArray[np.int64], NDArray[np.int64]]: ...
def derive(
    shard: ParallelCorpus, links: Links, table: UnprunedTable, settings: dict[str, float]
) -> tuple[int, NDArray[np.int64]]: ...
