from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from topicbtg.data.text.word_ids import ParallelCorpus
from topicbtg.models.alignment.links import Links
from topicbtg.models.phrases.scoring import PhraseSide
from topicbtg.models.phrases.table import PhraseTable
from topicbtg.models.store.external_sort import Records

PAIR_COUNT: np.dtype[np.void]

def extract_pairs(
    shard: ParallelCorpus,
    links: Links,
    starts: Sequence[int],
    word_costs: Sequence[NDArray[np.float32]],
    longest: int,
    first: int,
    enough: int,
) -> tuple[Records, int]: ...
def combine_sightings(sightings: Records) -> Records: ...
def sum_sightings(
    sightings: Records, source_text: NDArray[np.uint32] | None
) -> tuple[Records, NDArray[np.int64]]: ...
def score_pairs(
    pairs: Records,
    totals: NDArray[np.int64],
    source_side: PhraseSide,
    target_side: PhraseSide,
    limits: dict[str, int],
    option_type: np.dtype[np.void],
) -> tuple[NDArray[np.uint32], NDArray[np.uint16], Records]: ...
def moses_blocks(
    table: PhraseTable,
    source_words: NDArray[np.uint8],
    target_words: NDArray[np.uint8],
    probabilities: NDArray[np.uint8],
) -> Iterator[bytes]: ...
