"""The words by which a topic is shown."""

from collections.abc import Sequence

import numpy as np

from topicbtg.model_folder import ModelFolder
from topicbtg.models.topics.model import TopicModel

_USUAL_COUNT = 10


def commonest_words(model: TopicModel, words: Sequence[str], count: int) -> list[list[str]]:
    """Each topic's `count` commonest words, or all that it has if those are fewer."""
    sizes = np.count_nonzero(model.counts, axis=0).tolist()
    tops = zip(model.top_words(count).tolist(), sizes, strict=True)
    return [[words[word] for word in top[:size]] for top, size in tops]


def source_topic_words(folder: ModelFolder, part: str) -> list[list[str]]:
    return commonest_words(
        folder.part(part).load(TopicModel), folder.words("source_vocabulary"), _USUAL_COUNT
    )
