"""Translates each line before the next is read, under the topics of the lines so far."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from topicbtg.models.topics.model import TopicModel
from topicbtg.translation.given_topics import under_topics
from topicbtg.translation.pipeline import Pipeline
from topicbtg.translation.request import Request
from topicbtg.translation.result import Translation


class RunningTopics:
    """The topics of a growing text. Only word counts are kept, so a long text costs no more memory."""

    def __init__(self, model: TopicModel, window: int | None = None) -> None:
        """With a `window`, only that many earlier lines count."""
        self._model, self._window = model, window
        self._counts = np.zeros(len(model.content_words) + 1, np.int64)  # the last is for all other words
        self._recent: deque[NDArray[np.int64]] = deque()

    def after(self, words: NDArray[np.uint32]) -> NDArray[np.float32]:
        """Adds a line's word ids, and returns the share of each topic."""
        added = self._model.rows(words)
        np.add.at(self._counts, added, 1)
        if self._window is not None:
            self._recent.append(added)
            if len(self._recent) > self._window + 1:
                np.subtract.at(self._counts, self._recent.popleft(), 1)
        rows = np.flatnonzero(self._counts[:-1])
        return self._model.fit(rows, self._counts[rows])[0]


def translate_line_by_line(
    lines: Iterable[tuple[str, str]], current: Callable[[], Pipeline], request: Request, window: int | None
) -> Iterator[list[Translation]]:
    """Yields the translations of each (document id, line). A new id starts the topics afresh.

    `current` gives the pipeline for the next line, so a correction counts as soon as it is learnt.
    """
    model = current().text.reader.topic_model
    topics, last_id = RunningTopics(model, window), None
    for document_id, line in lines:
        if document_id != last_id:
            topics, last_id = RunningTopics(model, window), document_id
        pipeline = current()
        (document,) = pipeline.prepare([line], request)
        document = under_topics(document, topics.after(document.encoded.tokens["word"]), model)
        for batch in document.batches():
            yield from pipeline.translate(batch, request)
