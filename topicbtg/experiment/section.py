"""A part of the report: a titled table of text, which the plain and the HTML version both show."""

from collections.abc import Sequence
from dataclasses import dataclass

from topicbtg.experiment.plots import Plot

MISSING = "-"


@dataclass(frozen=True)
class Section:
    title: str
    note: str
    header: Sequence[str] = ()
    rows: Sequence[Sequence[str]] = ()
    plot: Plot | None = None
