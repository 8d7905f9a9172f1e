"""The report's tables of scores: as sections, in LaTeX and as CSV."""

import re
from collections.abc import Iterator

from topicbtg.experiment.catalogue import BASELINE, GAP
from topicbtg.experiment.findings import Json
from topicbtg.experiment.method_sections import method
from topicbtg.experiment.plots import Mark, Plot
from topicbtg.experiment.section import MISSING, Section
from topicbtg.experiment.texts import TUNING
from topicbtg.reports.paper import csv_table, latex_table
from topicbtg.reports.text import METRIC_TITLES, p_value


def score_section(report: Json, table: Json, metric: str) -> Section:
    rival, names, is_bleu = table["rival"], table["sets"], metric == "bleu"
    with_tuning = is_bleu and names != [TUNING]
    paper_columns = table["paper_columns"] if is_bleu else []
    header = ["System", "Runs", *[TUNING] * with_tuning]
    for name in names:
        header += [name, "Gain" if metric != "ter" else "Change", "p", *[f"p vs {rival}"] * bool(rival)]
    header += [f"Paper {column}" for column in paper_columns]
    rows = []
    for row in table["rows"]:
        runs = min(len(each["runs"]) for each in (row["tuning"], *row["scores"].values()))
        cells = [row["system"], str(runs), *[_mean(row["tuning"], "bleu")] * with_tuning]
        for name in names:
            score = _score(row, name, metric)
            against = score["against"] if score else {}
            gain = against.get(BASELINE.label)
            if score:
                cells.append(_mean(score, metric) + _marks(score, metric, rival))
            else:
                cells.append(_mean(row["tuning"], metric) if is_bleu and name == TUNING else MISSING)
            cells += [
                f"{gain['gain']:+.2f}" if gain else MISSING,
                _p(gain),
                *[_p(against.get(rival))] * bool(rival),
            ]
        rows.append(cells + ((is_bleu and row["paper"]) or [MISSING] * len(paper_columns)))
    notes = _notes(report, table, metric, names)
    if table["paper"] and is_bleu:
        notes.append(f"Paper: {table['paper']}. Compare gains, not scores.")
    title = table["title"] + ("" if is_bleu else f": {METRIC_TITLES[metric]}")
    return Section(title, " ".join(notes), header, rows, _plot(table, metric))


def scores_latex(report: Json) -> str:
    """A table for each of the report's tables and test sets, with a row for each system and metric."""
    tables = []
    for table, name in _tables_by_set(report):
        rival, metrics = table["rival"], report["sets"][name]["signatures"]
        header = [
            "System",
            "Metric",
            "Score",
            "95% CI",
            "Difference",
            "95% CI",
            "p",
            *[f"p vs {rival}"] * bool(rival),
        ]
        rows = []
        for metric, row, score in _scores(report, table, name):
            gain = score["against"].get(BASELINE.label)
            cells = [
                row["system"],
                METRIC_TITLES[metric],
                _mean(score, metric) + _marks(score, metric, rival),
            ]
            cells += ["{:.1f}–{:.1f}".format(*score["ci"]), _signed(gain["gain"]) if gain else MISSING]
            cells.append("[{}, {}]".format(*map(_signed, gain["ci"])) if gain and gain["ci"] else MISSING)
            rows.append([*cells, _p(gain), *[_p(score["against"].get(rival))] * bool(rival)])
        caption = [f"{table['title']}, on the set {name}, resampled by {report['sets'][name]['resampled']}."]
        caption += [method(report), *_notes(report, table, "ter" if "ter" in metrics else "bleu", [name])]
        caption += [f"{METRIC_TITLES[metric]}: {signature}" for metric, signature in metrics.items()]
        tables.append(latex_table(" ".join(caption), header, rows))
    return "\n".join(tables)


def scores_csv(report: Json) -> str:
    """One row for each table, set, metric and system. A gain is over the baseline."""
    header = ["table", "set", "metric", "system", "runs", "score", "spread", "ci_low", "ci_high"]
    header += ["gain", "gain_ci_low", "gain_ci_high", "p", "rival", "rival_p", "signature"]
    rows = []
    for table, name in _tables_by_set(report):
        for metric, row, score in _scores(report, table, name):
            gain, rival = (score["against"].get(other, {}) for other in (BASELINE.label, table["rival"]))
            cells = [table["title"], name, metric, row["system"], len(score["runs"]), score[metric]]
            cells += [score["spread"], *score["ci"], gain.get("gain"), *(gain.get("ci") or [None, None])]
            rows.append(
                [
                    *cells,
                    gain.get("p"),
                    table["rival"],
                    rival.get("p"),
                    report["sets"][name]["signatures"][metric],
                ]
            )
    return csv_table(header, rows)


def _tables_by_set(report: Json) -> Iterator[tuple[Json, str]]:
    return ((table, name) for key, table in report["tables"].items() if key != GAP for name in table["sets"])


def _scores(report: Json, table: Json, name: str) -> Iterator[tuple[str, Json, Json]]:
    for metric in report["sets"][name]["signatures"]:
        yield from ((metric, row, score) for row in table["rows"] if (score := _score(row, name, metric)))


def _score(row: Json, name: str, metric: str) -> Json | None:
    score: Json | None = row["scores"].get(name)
    return score["metrics"][metric] if score and metric != "bleu" else score


def _notes(report: Json, table: Json, metric: str, names: list[str]) -> list[str]:
    notes = []
    if names == [TUNING]:
        notes.append("Scored on the tuning set, so these scores flatter every system.")
    # Weights that were tuned on training lines spoil the rows on every set.
    for name in dict.fromkeys([TUNING, *names]):
        if report["sets"][name]["overlap"]["is_worrying"]:
            notes.append(
                f"Warning: many lines of the set {name} overlap other data, so these figures are no finding."
            )
    if table["rival"]:
        notes.append(f"+ and ++ mark a gain over {table['rival']} at p < 0.05 and p < 0.01.")
    if metric == "ter":
        notes.append("A lower TER is better.")
    return notes


def _marks(score: Json, metric: str, rival: str | None) -> str:
    """The TBRAE paper's marks: one sign for a gain at p < 0.05, and two at p < 0.01."""
    signs, better = "", -1 if metric == "ter" else 1
    for sign, other in (("*", BASELINE.label), ("+", rival)):
        if (difference := score["against"].get(other)) and difference["gain"] * better > 0:
            signs += sign * ((difference["p"] < 0.05) + (difference["p"] < 0.01))
    return signs


def _plot(table: Json, metric: str) -> Plot | None:
    baseline = next((row for row in table["rows"] if row["system"] == BASELINE.label), None)
    if baseline is None:
        return None
    marks = []
    for row in table["rows"]:
        for name in table["sets"]:
            if (score := _score(row, name, metric)) and (base := _score(baseline, name, metric)):
                gain = score["against"].get(BASELINE.label, {"gain": 0.0, "ci": None})
                dots = [each - base[metric] for each in score["runs"]]
                marks.append(Mark(row["system"], name, gain["gain"], gain["ci"], dots))
        if row is not baseline and metric == "bleu":
            for column, figure, first in zip(
                table["paper_columns"], row["paper"], baseline["paper"], strict=False
            ):
                marks.append(
                    Mark(row["system"], f"Paper {column}", _number(figure) - _number(first), published=True)
                )
    axis = (
        f"{METRIC_TITLES[metric]} less that of baseline. Lines are 95% intervals; small dots are single runs."
    )
    return Plot(axis, marks) if marks else None


def _mean(score: Json, metric: str) -> str:
    return f"{score[metric]:.2f}" + ("" if score["spread"] is None else f" ±{score['spread']:.2f}")


def _p(difference: Json | None) -> str:
    return p_value(difference["p"]) if difference else MISSING


def _signed(value: float) -> str:
    return f"{value:+.2f}".replace("-", "−")


def _number(printed: str) -> float:
    return float(re.sub(r"[*+]", "", printed))
