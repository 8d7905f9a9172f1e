import numpy as np
from numpy.typing import NDArray

from topicbtg.data.text.word_ids import ParallelCorpus
from topicbtg.models.alignment.links import Links

def extract_examples(
    corpus: ParallelCorpus, links: Links, extremes: bool, widest: int, draws: int, seed: int, shard: range
) -> NDArray[np.void]: ...
