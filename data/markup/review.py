"""What a reviewer should know about a translated segment: its origin, its confidence and its warnings."""

from dataclasses import dataclass, field
from typing import Final, Literal

from topicbtg.data.records import record

DECODER: Final = "decoder"
MEMORY: Final = "memory"
CORRECTION: Final = "correction"
TRAINING: Final = "training"

Origin = Literal["decoder", "memory", "correction", "training"]
WarningKind = Literal["unknown", "dropped", "negation", "number", "glossary"]

NOTE_PREFIX = "topicbtg: "
"""Starts each comment or note that we write into a file, so that a later run can find and replace it."""

_WARNING_NAMES = {
    "unknown": "unknown word",
    "dropped": "dropped word",
    "negation": "changed negation",
    "number": "changed number",
    "glossary": "glossary term missed",
}
_ORIGIN_NAMES = {MEMORY: "the memory", CORRECTION: "a correction", TRAINING: "the training text"}


@dataclass(frozen=True)
class TranslationWarning:
    """One reason to check a translation."""

    kind: WarningKind
    words: tuple[str, ...]
    """The words concerned, as the source writes them. For an invented negation or number they are the target's."""

    def __str__(self) -> str:
        return f"{_WARNING_NAMES[self.kind]}: {', '.join(self.words)}"


@record
class Review:
    confidence: float
    """From 0 to 1."""
    warnings: tuple[TranslationWarning, ...] = ()
    origin: Origin = DECODER
    match: float | None = None
    """How close the stored source was, from 0 to 1, unless the decoder made the whole translation."""
    matched: str = field(default="", compare=False)
    """The stored translation of a close match, for a person to compare with."""

    def notes(self) -> list[str]:
        """Lines for a comment in the translated file. Each starts with `NOTE_PREFIX` and has no line break."""
        if self is CONFIRMED:
            return []
        lines = [f"confidence {self.confidence:.2f}"]
        if self.match is not None:
            lines.append(f"{int(100 * self.match)}% match from {_ORIGIN_NAMES[self.origin]}")
        lines += map(str, self.warnings)
        return [NOTE_PREFIX + " ".join(line.split()) for line in lines]


CONFIRMED: Final = Review(1.0, origin=CORRECTION)
"""Stands for a person's approval, and is told by identity. A format writes such a segment as finished."""


def worst(reviews: list[Review]) -> Review:
    """The review of a message that was translated in parts: its least sure part's, with every part's warnings."""
    reviews = [review for review in reviews if review is not CONFIRMED]
    if not reviews:
        return CONFIRMED
    least = min(reviews, key=lambda review: review.confidence)
    warnings = dict.fromkeys(warning for review in reviews for warning in review.warnings)
    return Review(least.confidence, tuple(warnings), least.origin, least.match)
