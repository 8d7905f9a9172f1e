"""An evaluation as tables: for the terminal, in LaTeX and as CSV."""

from collections.abc import Sequence

from topicbtg.reports.evaluation import Evaluation
from topicbtg.reports.paper import csv_table, latex_table
from topicbtg.reports.text import METRIC_TITLES, aligned, counted, p_value, printable


def evaluation_text(evaluation: Evaluation, names: Sequence[str] | None = None) -> str:
    names = names or [printable(system.name) for system in evaluation.systems]
    scores, parts = aligned(_score_rows(evaluation, names, "-")), aligned(bleu_part_rows(evaluation, names))
    return "\n".join([*scores, "", *parts, "", *_method(evaluation)])


def evaluation_latex(evaluation: Evaluation) -> str:
    header, *rows = _score_rows(evaluation, [system.name for system in evaluation.systems], "–")
    return latex_table(" ".join(_method(evaluation)), header, rows)


def evaluation_csv(evaluation: Evaluation) -> str:
    """One row for each system, with a group of columns for each metric."""
    header = ["system"]
    for metric in evaluation.signatures:
        header += [metric, *(f"{metric}_{column}" for column in ("ci_low", "ci_high", "p", "signature"))]
    header += [*(f"precision_{order}" for order in range(1, 5)), "brevity_penalty", "length_ratio"]
    header += ["bootstrap_unit", "bootstrap_samples", "seed"]
    rows = []
    for system in evaluation.systems:
        row: list[str | float | None] = [system.name]
        for metric, estimate in system.scores.items():
            row += [estimate.score, *estimate.ci, estimate.p, evaluation.signatures[metric]]
        row += [*system.precisions, system.brevity_penalty, system.length_ratio]
        rows.append([*row, evaluation.unit, evaluation.samples, evaluation.seed])
    return csv_table(header, rows)


def bleu_part_rows(evaluation: Evaluation, names: Sequence[str]) -> list[list[str]]:
    """A header, and what each system's BLEU is made of."""
    rows = [["Parts of BLEU", "1-grams", "2-grams", "3-grams", "4-grams", "Brevity penalty", "Length ratio"]]
    for name, system in zip(names, evaluation.systems, strict=True):
        precisions = (f"{precision:.1f}" for precision in system.precisions)
        rows.append([name, *precisions, f"{system.brevity_penalty:.3f}", f"{system.length_ratio:.3f}"])
    return rows


def _score_rows(evaluation: Evaluation, names: Sequence[str], dash: str) -> list[list[str]]:
    rows = [["System"]]
    for metric in evaluation.signatures:
        rows[0] += [METRIC_TITLES[metric], "95% CI", "p"]
    for name, system in zip(names, evaluation.systems, strict=True):
        rows.append([name])
        for estimate in system.scores.values():
            low, high = estimate.ci
            p = dash if estimate.p is None else p_value(estimate.p)
            rows[-1] += [f"{estimate.score:.2f}", f"{low:.1f}{dash}{high:.1f}", p]
    return rows


def _method(evaluation: Evaluation) -> list[str]:
    return [
        f"p: against the first system, by a two-sided paired bootstrap of {evaluation.samples:,} samples "
        f"of {counted(evaluation.units, evaluation.unit)}, with seed {evaluation.seed}.",
        *(f"{METRIC_TITLES[metric]}: {signature}" for metric, signature in evaluation.signatures.items()),
    ]
