from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from topicbtg.data.corpus import ParallelCorpus
from topicbtg.models.links import Links
from topicbtg.models.ngrams import NgramIndex
from topicbtg.models.phrase_counts import PhraseCounts

def count_pairs(
    corpus: ParallelCorpus,
    links: Links,
    source_index: NgramIndex,
    target_index: NgramIndex,
    source_word_costs: NDArray[np.float32],
    target_word_costs: NDArray[np.float32],
    shard: range,
) -> NDArray[np.void]: ...
def merge_pairs(shards: Sequence[NDArray[np.void]]) -> NDArray[np.void]: ...
def score_pairs(
    counts: PhraseCounts,
    kinds: Sequence[NDArray[np.uint8]],
    twins: Sequence[NDArray[np.uint32]],
    option_limit: int,
    singleton_length: int,
    option_type: np.dtype[np.void],
) -> tuple[NDArray[np.void], NDArray[np.uint32]]: ...
