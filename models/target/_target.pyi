from collections.abc import Mapping
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from topicbtg.data.text.word_ids import ParallelCorpus
from topicbtg.models.alignment.links import Links

class _Candidates(Protocol):
    @property
    def line_offsets(self) -> NDArray[np.int64]: ...
    @property
    def word_offsets(self) -> NDArray[np.int64]: ...
    @property
    def words(self) -> NDArray[np.uint32]: ...
    @property
    def scores(self) -> NDArray[np.float32]: ...
    @property
    def leaf_offsets(self) -> NDArray[np.int64]: ...
    @property
    def leaves(self) -> NDArray[np.uint32]: ...

class EventReader:
    def __init__(self, arrays: Mapping[str, NDArray[Any]], units: int) -> None: ...
    def events(
        self, corpus: ParallelCorpus, links: Links, sentences: NDArray[np.int64]
    ) -> list[NDArray[np.int32]]:
        """For each head, the sentences' events, a row for each: an Event of csrc/target/events.hh."""

class Scorer:
    """Threads may share one."""

    def __init__(self, arrays: Mapping[str, NDArray[Any]], max_lanes: int = 16) -> None: ...
    def values(
        self,
        topics: NDArray[np.float32],
        words: NDArray[np.uint32],
        copies: NDArray[np.uint32],
        token_offsets: NDArray[np.int64],
        found: _Candidates,
        trusted: NDArray[np.int64],
        trusted_words: NDArray[np.uint32],
    ) -> NDArray[np.float32]:
        """[candidates, heads]

        `token_offsets` says where each line starts in `words` and `copies`. `trusted` has a row for each phrase
        pair that the user has taught, in order: its start and end in `words`, and then in `trusted_words`.
        """
