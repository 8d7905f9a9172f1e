import numpy as np
from numpy.typing import NDArray

from topicbtg.data.corpus import ParallelCorpus
from topicbtg.models.links import Links
from topicbtg.models.phrase_counts import PhraseCounts

def derive(
    corpus: ParallelCorpus,
    links: Links,
    counts: PhraseCounts,
    targets: NDArray[np.uint32],
    first_pair: NDArray[np.int64],
    settings: dict[str, float],
    shard: range,
) -> tuple[int, NDArray[np.uint32]]: ...
