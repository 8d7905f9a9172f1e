"""What preparing a document found out about one of its lines, for the line's review."""

from topicbtg.data.markup.review import DECODER, Origin
from topicbtg.data.records import record


@record
class LineNotes:
    origin: Origin = DECODER
    match: float | None = None
    """Where the closest stored translation came from, and how close its source is."""
    terms: tuple[tuple[str, str], ...] = ()
    """The glossary's terms in the line, each with its translation."""
