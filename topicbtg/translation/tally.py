"""What became of the segments of a file or a folder."""

from collections import Counter
from dataclasses import dataclass, field

from topicbtg.data.markup.review import Review


@dataclass
class Tally:
    translated: int = 0
    """Segments that the decoder translated."""
    from_memory: int = 0
    """Segments taken whole from a memory or a correction."""
    flagged: int = 0
    """Segments of either kind that have a warning."""
    skipped: Counter[str] = field(default_factory=Counter)
    """Segments that were left out, by reason."""

    def count(self, review: Review | None) -> None:
        if review and review.match == 1:
            self.from_memory += 1
        else:
            self.translated += 1
        self.flagged += bool(review and review.warnings)

    def add(self, other: "Tally") -> None:
        self.translated += other.translated
        self.from_memory += other.from_memory
        self.flagged += other.flagged
        self.skipped += other.skipped

    def __str__(self) -> str:
        reasons = ", ".join(f"{count:,} {reason}" for reason, count in self.skipped.most_common() if count)
        skipped = f"{self.skipped.total():,} skipped" + (f" ({reasons})" if reasons else "")
        done = f"{self.translated:,} translated, {self.from_memory:,} from memory"
        return f"Segments: {done}, {skipped}, {self.flagged:,} flagged."
