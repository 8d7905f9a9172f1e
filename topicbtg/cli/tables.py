"""Plain-text tables for standard output."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from topicbtg.reports.text import METRIC_TITLES, aligned, counted, printable

if TYPE_CHECKING:
    from topicbtg.reports.evaluation import Evaluation


def format_table(rows: Sequence[Sequence[str]]) -> str:
    return "\n".join(aligned(rows))


def format_evaluation(evaluation: "Evaluation", names: Sequence[str] | None = None) -> str:
    rows = [
        [
            "System",
            *(title for metric in evaluation.signatures for title in (METRIC_TITLES[metric], "95% CI", "p")),
        ]
    ]
    for number, system in enumerate(evaluation.systems):
        rows.append([names[number] if names else printable(system.name)])
        for estimate in system.scores.values():
            p = "-" if estimate.p is None else f"{estimate.p:.3f}"
            rows[-1] += [f"{estimate.score:.2f}", "{:.1f}-{:.1f}".format(*estimate.ci), p]
    method = (
        f"p: against the first system, by a two-sided paired bootstrap of {evaluation.samples:,} samples "
        f"of {counted(evaluation.units, evaluation.unit)}."
    )
    signatures = [
        f"{METRIC_TITLES[metric]}: {signature}" for metric, signature in evaluation.signatures.items()
    ]
    return "\n".join([format_table(rows), "", method, *signatures])
