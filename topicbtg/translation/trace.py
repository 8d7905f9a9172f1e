"""A line's translation with the origin of each of its words."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from topicbtg.data.markup.words import Word
from topicbtg.data.records import record

if TYPE_CHECKING:
    from topicbtg.translation.details import Candidate


@record
class Leaf:
    """A phrase pair of a derivation."""

    source: range
    target: range
    """Both count words: the line's and its translation's."""
    opened: int
    """How many merges begin with this pair in the translation."""
    alternatives: tuple["Candidate", ...]


@record
class Trace:
    text: str
    """The translation. Tags that the line has as marks are not yet placed, while those in its text are."""
    words: Sequence[Word] = ()
    links: Sequence[Sequence[int]] = ()
    """For each of those words, the positions of the source words that it translates."""
    unknown: Sequence[int] = ()
    """The positions of the source words that the model could not translate."""
    leaves: Sequence[Leaf] = ()
