import numpy as np
from numpy.typing import NDArray

from topicbtg.data.text.word_ids import Sentences
from topicbtg.models.store.external_sort import Records

ENTRY: np.dtype[np.void]

def make_rows(sentences: Sentences, shape: dict[str, int]) -> Records: ...
def count_rows(rows: Records, shape: dict[str, int]) -> tuple[NDArray[np.int64], NDArray[np.uint32]]: ...
def estimate_rows(
    rows: Records,
    shape: dict[str, int],
    discounts: NDArray[np.float64],
    minimum_counts: NDArray[np.int64],
    unigrams: NDArray[np.float64],
) -> Records: ...
def join_entries(entries: Records) -> Records: ...
def format_entries(
    entries: Records, length: int, spelling_text: NDArray[np.uint8], spelling_starts: NDArray[np.int64]
) -> tuple[int, bytes]: ...
