"""What a translation tells about how it was made."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Candidate:
    """One way to translate a phrase."""

    text: str
    score: float
    features: Mapping[str, float]
    """Their sum under the translator's weights is the score."""


@dataclass(frozen=True)
class Phrase:
    """A stretch of the source and what it became. Each span is a start and an end, as in a slice."""

    source: str
    target: str
    source_span: tuple[int, int]
    target_span: tuple[int, int]
    """Both count the characters of the line and of its translation."""
    source_token_span: tuple[int, int]
    target_token_span: tuple[int, int]
    """Both count the tokens of `Details`."""
    alternatives: tuple[Candidate, ...]
    """Best first. Each one's score and features are the change in the line's if it alone took this place."""


@dataclass(frozen=True)
class Node:
    """A node of a BTG tree. A run of straight merges that grows to the right is one node."""

    inverted: bool
    children: tuple["Node | Phrase", ...]
    """In source order. The translation has them in the opposite order if the node is inverted."""


@dataclass(frozen=True)
class Details:
    source_tokens: list[str]
    target_tokens: list[str]
    """Both are the tokens of `topicbtg tokenize`, as they are written."""
    links: list[tuple[int, int]]
    """Positions among the source and the target tokens."""
    unknown: list[str]
    """The source words that the model could not translate."""
    topics: list[float]
    """The share of each topic in the line's document."""
    from_memory: bool
    word_topics: list[int | None]
    """The likeliest topic of each source token. A stop word or rare word has none."""
    phrases: list[Phrase]
    """In the order of the translation."""
    trees: list[Node | Phrase]
    """One for each sentence of the line. A line from the memory has neither trees nor phrases."""
