"""The report as titled tables of text, which the plain and the HTML version both show."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from topicbtg.experiment.catalogue import BASELINE, GAP
from topicbtg.experiment.findings import Json
from topicbtg.experiment.plots import Mark, Plot
from topicbtg.reports.text import p_value

_MISSING = "-"
_TOPIC_NAME_WORDS = 3


@dataclass(frozen=True)
class Section:
    title: str
    note: str
    header: Sequence[str] = ()
    rows: Sequence[Sequence[str]] = ()
    plot: Plot | None = None


def marks(score: Json, rival: str | None) -> str:
    """The TBRAE paper's: one sign for a gain at p < 0.05, and two at p < 0.01."""
    signs = ""
    for sign, other in (("*", BASELINE.label), ("+", rival)):
        if (difference := score["against"].get(other)) and difference["gain"] > 0:
            signs += sign * ((difference["p"] < 0.05) + (difference["p"] < 0.01))
    return signs


def sections(report: Json) -> Iterator[Section]:
    yield _setup(report)
    for name, table in report["tables"].items():
        yield _gap(table) if name == GAP else _bleu(table)
    if report["search"]:
        yield _search(report["search"])
    yield _reordering(report["reordering"])
    yield _ranking(report["ranking"], report["forced_decoding"])
    for system, effects in report["changing_translations"].items():
        yield _translations(system, effects)
    for system, effects in report["changing_orders"].items():
        yield _orders(system, effects)
    for system, topics in report["topic_words"].items():
        rows = [[str(number), " ".join(words)] for number, words in enumerate(topics)]
        yield Section(f"Source topics of {system}", "Each topic's commonest words.", ("Topic", "Words"), rows)
    if report["notices"]:
        yield Section("Notices", "\n".join(report["notices"]))


def _setup(report: Json) -> Section:
    text = report["training_text"]
    note = (
        f"Trained on {text['pairs']:,} pairs in {text['documents']:,} documents. BLEU is lower-cased: the mean of "
        "the tuning runs ± their standard deviation. A gain is over baseline. Its p is two-sided, and allows for "
        "the test sample and, with two runs or more, for tuning noise. "
        "* and ** mark a gain over baseline at p < 0.05 and p < 0.01."
    )
    rows = [
        [name, *(f"{each[key]:,}" for key in ("lines", "documents", "references")), each["resampled"]]
        for name, each in report["sets"].items()
    ]
    return Section("Data and method", note, ("Set", "Lines", "Documents", "References", "p resamples"), rows)


def _bleu(table: Json) -> Section:
    rival, names = table["rival"], table["sets"]
    with_tuning = names != ["tuning"]
    header = ["System", "Runs", *["tuning"] * with_tuning]
    for name in names:
        header += [name, "Gain", "p", *[f"p vs {rival}"] * bool(rival)]
    header += [f"Paper {column}" for column in table["paper_columns"]]
    rows, plotted = [], []
    baseline_row: Json = next((row for row in table["rows"] if row["system"] == BASELINE.label), {})
    paper_baseline, baseline = baseline_row.get("paper", []), baseline_row.get("scores", {})
    for row in table["rows"]:
        runs = min(len(each["runs"]) for each in (row["tuning"], *row["scores"].values()))
        cells = [row["system"], str(runs), *[_mean(row["tuning"])] * with_tuning]
        for name in names:
            score = row["scores"].get(name)
            against = score["against"] if score else {}
            gain = against.get(BASELINE.label)
            shown = _mean(score) + marks(score, rival) if score else _MISSING
            cells += [
                _mean(row["tuning"]) if not score and not with_tuning else shown,
                f"{gain['gain']:+.2f}" if gain else _MISSING,
                _p(gain),
                *[_p(against.get(rival))] * bool(rival),
            ]
            if score and name in baseline:
                dots = [each - baseline[name]["bleu"] for each in score["runs"]]
                plotted.append(
                    Mark(row["system"], name, gain["gain"] if gain else 0.0, gain and gain["ci"], dots)
                )
        rows.append(cells + (row["paper"] or [_MISSING] * len(table["paper_columns"])))
        if row["system"] != BASELINE.label:
            for column, figure, base in zip(
                table["paper_columns"], row["paper"], paper_baseline, strict=False
            ):
                gained = _number(figure) - _number(base)
                plotted.append(Mark(row["system"], f"Paper {column}", gained, published=True))
    notes = []
    if not with_tuning:
        notes.append("Scored on the tuning set, so these scores flatter every system.")
    if rival:
        notes.append(f"+ and ++ mark a gain over {rival} at p < 0.05 and p < 0.01.")
    if table["paper"]:
        notes.append(f"Paper: {table['paper']}. Compare gains, not scores.")
    axis = "BLEU gain over baseline. Lines are 95% intervals; small dots are single runs."
    return Section(table["title"], " ".join(notes), header, rows, Plot(axis, plotted) if plotted else None)


def _gap(table: Json) -> Section:
    kinds = [(kind, space) for kind in ("random", "rival") for space in ("source_space", "target_space")]
    header = [
        "Set",
        "System",
        "Pairs",
        "Random ss",
        "Random ts",
        "Rival ss",
        "Rival ts",
        "Paper ss",
        "Paper ts",
    ]
    rows, plotted = [], []
    for name in table["sets"]:
        for row in table["rows"]:
            gaps = row["gaps"][name]
            values = [gaps[kind][space] for kind, space in kinds]
            cells = [_MISSING if value is None else f"{value:.4f}" for value in values]
            rows.append([name, row["system"], f"{gaps['random']['pairs']:,}", *cells, *row["paper"]])
            if name == table["sets"][0]:
                for series, value in zip(header[3:], [*values, *map(float, row["paper"])], strict=True):
                    if value is not None:
                        plotted.append(
                            Mark(row["system"], series, value, published=series.startswith("Paper"))
                        )
    note = (
        "A true phrase pair's cosine less a wrong one's, in the source (ss) and target (ts) spaces. The wrong target "
        f"is random words, or a rival translation from the phrase table. Paper: {table['paper']}, which does not "
        "say how it mixes the two."
    )
    return Section(table["title"], note, header, rows, Plot(f"Gap on {table['sets'][0]}", plotted))


def _search(trials: Sequence[Json]) -> Section:
    rows = [
        [trial["setting"], str(trial["value"]), f"{trial['accuracy']:.2%}", "chosen" * trial["chosen"]]
        for trial in trials
    ]
    note = "Held-out ranking accuracy of a short training. The embedding rows use the chosen values."
    return Section("Hyper-parameter search", note, ("Setting", "Value", "Accuracy", ""), rows)


def _reordering(reports: Json) -> Section:
    rows = [
        [
            system,
            f"{report['examples']:,.0f}",
            f"{report['inverted'] / max(report['examples'], 1):.2%}",
            _figure(report, "held_out_accuracy", ".2%"),
            _figure(report, "held_out_log_loss", ".4f"),
        ]
        for system, report in reports.items()
    ]
    note = "Straight or inverted, on training documents that the classifier did not see."
    if not all("held_out_accuracy" in report for report in reports.values()):
        note += " There are too few documents to hold any out."
    return Section(
        "Held-out reordering", note, ("System", "Examples", "Inverted", "Accuracy", "Log-loss"), rows
    )


def _ranking(reports: Json, forced: Json) -> Section:
    columns = {
        "Cosines": ("cosine_accuracy", ".2%"),
        "Cosines, shuffled": ("shuffled_cosine_accuracy", ".2%"),
        "Table": ("table_accuracy", ".2%"),
        "Both": ("accuracy", ".2%"),
        "Both, shuffled": ("shuffled_accuracy", ".2%"),
        "Table log-loss": ("table_log_loss", ".4f"),
        "Both log-loss": ("log_loss", ".4f"),
        "Collapse": ("topic_collapse", ".2f"),
    }
    rows = [
        [
            system,
            *(_figure(report if report["held_out_pairs"] else {}, *column) for column in columns.values()),
        ]
        for system, report in reports.items()
    ]
    note = (
        f"Forced decoding derived {forced['derived_share']:.1%} of the sentence pairs, and gave "
        f"{forced['pairs']:,} phrase pairs. The table shows how often the translation used comes first among its "
        "phrase's candidates, in held-out documents: by the cosines, by the phrase table, and by both. Shuffled "
        "means under another document's topics. Collapse is 1 when all topic vectors are equal or there are none."
    )
    if not all(report["held_out_pairs"] for report in reports.values()):
        note += " There are too few documents to hold any out."
    return Section("Held-out ranking of translations", note, ("System", *columns), rows)


def _translations(system: str, effects: Json) -> Section:
    rows = []
    for entry in effects["entries"]:
        rows.append([entry["phrase"], f"{entry['bits']:.2f}"])
        for reading in entry["readings"]:
            translation = f"{reading['translation']} ({reading['probability']:.0%})"
            rows[-1] += [translation, _topic(effects, reading["topic"])]
    note = (
        "Bits measure how much the topic tells about the translation, under the phrase table and the cosines."
    )
    return Section(
        f"Translations that change most with the topic: {system}",
        note if rows else "No common phrase changes its best translation.",
        ("Phrase", "Bits", "Translation", "In topic", "Translation", "In topic"),
        rows,
    )


def _orders(system: str, effects: Json) -> Section:
    rows = [
        [
            entry["word"],
            entry["role"],
            f"{entry['odds_ratio']:.2f}",
            *(_topic(effects, entry[key]) for key in ("swaps_most", "swaps_least")),
        ]
        for entry in effects["entries"]
    ]
    note = "The odds that two blocks swap, in one document topic over another, beyond each topic's own bias."
    return Section(
        f"Orders that change most with the topic: {system}",
        note if rows else "No word's order depends on the topic.",
        ("Word", "Where", "Odds ratio", "Swaps most in", "Swaps least in"),
        rows,
    )


def _topic(effects: Json, number: int) -> str:
    return f"{number}: {' '.join(effects['topics'][number][:_TOPIC_NAME_WORDS])}"


def _mean(score: Json) -> str:
    return f"{score['bleu']:.2f}" + ("" if score["spread"] is None else f" ±{score['spread']:.2f}")


def _p(difference: Json | None) -> str:
    return p_value(difference["p"]) if difference else _MISSING


def _figure(report: Json, key: str, form: str) -> str:
    return format(report[key], form) if key in report else _MISSING


def _number(printed: str) -> float:
    return float(re.sub(r"[*+]", "", printed))
