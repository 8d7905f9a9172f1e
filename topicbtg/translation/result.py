"""What translating a line gives back."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from topicbtg.data.markup.review import DECODER, Origin, Review, TranslationWarning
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
    confidence: float | None = None
    """From 0 to 1: about the chrF to expect against a good translation. None only if the review was turned off."""
    warnings: list[TranslationWarning] = field(default_factory=list)
    origin: Origin = DECODER
    """Where the text came from, or the close match that it was made from."""
    match: float | None = None
    """How close that match's source was to the line, from 0 to 1. None if the decoder had no close match."""


def reviewed(translation: Translation, review: Review) -> Translation:
    segment = translation._segment and replace(translation._segment, review=review)
    scored = translation.text, translation.score, translation.features, translation.details
    return Translation(
        *scored, segment, review.confidence, list(review.warnings), review.origin, review.match
    )


def review_record(translation: Translation) -> dict[str, Any]:
    """A translation's review as JSON lines and the server give it."""
    confidence, match = (
        None if value is None else round(value, 4) for value in (translation.confidence, translation.match)
    )
    warnings = [{"kind": warning.kind, "words": list(warning.words)} for warning in translation.warnings]
    return {"confidence": confidence, "warnings": warnings, "origin": translation.origin, "match": match}
