"""The tables, their rows, and the figures that the papers give for them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from topicbtg.data.errors import InputError

TOPIC_COUNTS = (10, 30, 50)
DIMENSIONS = (25, 50, 75, 100)
CONTROL = "control"
GAP = "gap"
FULL = "full"
FULL_CONTROL = "full-control"
TWINS = {CONTROL: "topics", FULL_CONTROL: FULL}
"""The controls, each with the system whose twin it is: the same system, trained with a single topic."""

_WANG = "Wang et al., on NIST Chinese-English"
_RUAN = "Ruan and Ji, on NIST Chinese-English"


@dataclass(frozen=True)
class Row:
    name: str
    """What --system calls it: a system of the decoder, or a control."""
    topics: int | None = None
    dimension: int | None = None

    @property
    def system(self) -> str:
        return TWINS.get(self.name, self.name)

    @property
    def label(self) -> str:
        if self.topics:
            return f"{self.name} K={self.topics}"
        return f"{self.name} n={self.dimension}" if self.dimension else self.name


BASELINE = Row("baseline")


@dataclass(frozen=True)
class Table:
    name: str
    title: str
    rows: Sequence[Row]
    rival: Row | None = None
    """Later rows are tested against this one as well as against the baseline."""
    on_tuning_set: bool = False
    paper: str = ""
    paper_columns: Sequence[str] = ()
    paper_figures: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """By row label, as printed, with any marks of significance."""


def all_tables(topic_counts: Sequence[int], dimensions: Sequence[int]) -> list[Table]:
    def rows(*names: str) -> list[Row]:
        return [Row(name) for name in names]

    return [
        Table(
            "reordering",
            "Reordering features",
            rows("baseline", "dt", "wt", "dt+wt"),
            paper=f"{_WANG}, table 3",
            paper_columns=("MT02", "MT04"),
            paper_figures={
                "baseline": ("33.90", "34.86"),
                "dt": ("34.11", "35.52"),
                "wt": ("34.09", "35.05"),
                "dt+wt": ("34.40", "35.96"),
            },
        ),
        Table(
            "topic-count",
            "Number of topics",
            [BASELINE, *(Row("dt", topics=count) for count in sorted(set(topic_counts)))],
            on_tuning_set=True,
            paper=f"{_WANG}, table 2",
            paper_columns=("MT03",),
            paper_figures={
                "baseline": ("35.28",),
                "dt K=10": ("35.48",),
                "dt K=30": ("35.76",),
                "dt K=50": ("35.39",),
            },
        ),
        Table(
            "embeddings",
            "Embeddings",
            rows("baseline", "brae", "tbrae-cont", "tbrae-ss", "tbrae-ts", "tbrae"),
            rival=Row("brae"),
            paper=f"{_RUAN}, table 1",
            paper_columns=("MT06", "MT08"),
            paper_figures={
                "baseline": ("29.66", "21.52"),
                "brae": ("30.27", "22.53"),
                "tbrae-cont": ("30.35**", "22.77**"),
                "tbrae-ss": ("30.88**+", "23.34**++"),
                "tbrae-ts": ("30.68**", "23.11**+"),
                "tbrae": ("31.16**++", "23.71**++"),
            },
        ),
        Table(
            "dimension",
            "Dimension",
            [BASELINE, *(Row("tbrae", dimension=size) for size in sorted(set(dimensions)))],
            paper=f"{_RUAN}, tables 1 and 2",
            paper_columns=("MT06", "MT08"),
            paper_figures={
                "baseline": ("29.66", "21.52"),
                "tbrae n=25": ("30.95", "23.54"),
                "tbrae n=50": ("31.16", "23.71"),
                "tbrae n=75": ("30.87", "23.32"),
                "tbrae n=100": ("30.70", "23.43"),
            },
        ),
        Table(
            GAP,
            "Average similarity gap",
            rows("brae", "tbrae-cont", "tbrae"),
            paper=f"{_RUAN}, table 3",
            paper_columns=("ss", "ts"),
            paper_figures={
                "brae": ("0.0196", "0.0147"),
                "tbrae-cont": ("0.0267", "-0.0043"),
                "tbrae": ("0.1521", "0.1109"),
            },
        ),
        Table("both", "Both papers", rows("baseline", "topics")),
        Table(
            CONTROL,
            "Control: the same system with no topic information",
            rows("baseline", "topics", CONTROL),
            rival=Row("topics"),
        ),
        Table(FULL, "The full system", rows("baseline", "topics", FULL), rival=Row("topics")),
        Table(
            FULL_CONTROL,
            "Control: the full system with no topic information",
            rows("baseline", FULL, FULL_CONTROL),
            rival=Row(FULL),
        ),
    ]


def choose(
    tables: Sequence[Table], table_names: Sequence[str], row_names: Sequence[str]
) -> list[tuple[Table, list[Row]]]:
    """The tables to run, each with its rows. With nothing named, these are the papers' tables, without `full`.

    A system that is named without a table runs only in its usual size.
    """
    for option, given, known in (
        ("--table", table_names, [table.name for table in tables]),
        ("--system", row_names, list(dict.fromkeys(row.name for table in tables for row in table.rows))),
    ):
        for name in given:
            if name not in known:
                raise InputError(f"There is no {option} {name!r}. Choose from {', '.join(known)}.")
    if table_names:
        by_name = {table.name: table for table in tables}
        tables = [by_name[name] for name in dict.fromkeys(table_names)]
    elif row_names:
        tables = [table for table in tables if all(row == Row(row.name) for row in table.rows)]
    else:
        tables = [table for table in tables if table.name not in (FULL, FULL_CONTROL)]
    chosen = [
        (table, [row for row in table.rows if not row_names or row.name in row_names]) for table in tables
    ]
    for name in row_names:
        if not any(row.name == name for _, rows in chosen for row in rows):
            raise InputError(f"--system {name} is no row of {' or '.join(table_names)}. Add its --table.")
    return [(table, rows) for table, rows in chosen if rows]
