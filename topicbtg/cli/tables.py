"""Plain-text tables for standard output."""

from collections.abc import Sequence

from topicbtg.reports.text import aligned


def format_table(rows: Sequence[Sequence[str]]) -> str:
    return "\n".join(aligned(rows))
