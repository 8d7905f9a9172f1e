import numpy as np
from numpy.typing import NDArray

from topicbtg.data.corpus import ParallelCorpus
from topicbtg.models.links import Links

def extract_examples(
    corpus: ParallelCorpus, links: Links, extremes: bool, widest: int, draws: int, seed: int, shard: range
) -> NDArray[np.void]: ...
