"""What translating a line gives back."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from topicbtg.data.markup.segment import Segment

if TYPE_CHECKING:
    from topicbtg.translation.details import Details


@dataclass(frozen=True)
class Translation:
    text: str
    score: float
    features: Mapping[str, float]
    """The feature values. Their sum under the translator's weights is the score."""
    details: "Details | None" = None
    """Tokens, word links, topics, phrase pairs and trees, if they were asked for."""
    _segment: Segment | None = field(default=None, repr=False)
    """For our own file formats: the text with its markup, if the line was given as a segment."""
