"""The options that decide an experiment's figures. The report stores them, so `--report-only` needs none."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Any, Self

from topicbtg.data.errors import InputError
from topicbtg.decoder.defaults import DEFAULT_BEAM, DEFAULT_SPAN_LIMIT
from topicbtg.experiment.catalogue import DIMENSIONS, TOPIC_COUNTS
from topicbtg.experiment.search import Grid
from topicbtg.experiment.texts import TUNING, TextFiles, parse_test_set
from topicbtg.options import require_range, require_seed
from topicbtg.tuning.settings import TuningSettings


@dataclass(frozen=True)
class Design:
    """Every field can be written as JSON. Paths are relative to the working directory, as the user gave them."""

    source: str
    references: Sequence[str]
    docs: str | None = None
    tests: Sequence[str] = ()
    """As --test takes them."""
    encoding: str = "utf-8"
    settings: Mapping[str, Any] = field(default_factory=dict)
    topic_counts: Sequence[int] = TOPIC_COUNTS
    dimensions: Sequence[int] = DIMENSIONS
    grid: Grid | None = None
    """Asks for the hyper-parameter search. An empty grid means the paper's."""
    runs: int = 3
    optimizer: str = "mert"
    rounds: int = TuningSettings.rounds
    beam: int = DEFAULT_BEAM
    span_limit: int = DEFAULT_SPAN_LIMIT
    all_bracketings: bool = False
    metrics: Sequence[str] = ("bleu",)
    resample: str = "documents"
    seed: int = 1

    def __post_init__(self) -> None:
        require_seed(self.seed)
        require_range("--runs", self.runs, 1, 100)
        if self.resample not in ("documents", "lines"):
            raise InputError(f"--resample is {self.resample!r}; use documents or lines.")

    @classmethod
    def of(cls, given: Mapping[str, Any], stored: Mapping[str, Any] | None = None) -> Self:
        """The `given` options that are not None, over the `stored` ones, over the defaults."""
        options = {each.name: stored[each.name] for each in fields(cls) if stored and each.name in stored}
        options |= {name: value for name, value in given.items() if value is not None}
        if "source" not in options or "references" not in options:
            raise InputError("Give the tuning set as --source and --reference.")
        return cls(**options)

    @property
    def sets(self) -> list[TextFiles]:
        """The tuning set, and then the test sets."""
        docs = None if self.docs is None else Path(self.docs)
        tuning = TextFiles(TUNING, Path(self.source), [Path(path) for path in self.references], docs)
        return [tuning, *map(parse_test_set, self.tests)]

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)
