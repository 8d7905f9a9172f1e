"""The sections of the report, in order."""

from collections.abc import Iterator, Sequence

from topicbtg.experiment.catalogue import GAP
from topicbtg.experiment.findings import Json
from topicbtg.experiment.method_sections import settings, setup
from topicbtg.experiment.plots import Mark, Plot
from topicbtg.experiment.score_tables import score_section
from topicbtg.experiment.section import MISSING, Section
from topicbtg.experiment.senses import LEAST_PROBABILITY, STEM_LETTERS
from topicbtg.reports.text import p_value

_TOPIC_NAME_WORDS = 3


def sections(report: Json) -> Iterator[Section]:
    yield setup(report)
    for name, table in report["tables"].items():
        if name == GAP:
            yield _gap(table)
        else:
            yield from (score_section(report, table, metric) for metric in report["options"]["metrics"])
    if report["senses"]:
        yield _senses(report["senses"])
    if report["search"]:
        yield _search(report["search"])
    yield _reordering(report["reordering"])
    if report["ranking"]:
        yield _ranking(report["ranking"], report["forced_decoding"])
    for system, effects in report["changing_translations"].items():
        yield _translations(system, effects)
    for system, effects in report["changing_orders"].items():
        yield _orders(system, effects)
    for system, topics in report["topic_words"].items():
        rows = [[str(number), " ".join(words)] for number, words in enumerate(topics)]
        yield Section(f"Source topics of {system}", "Each topic's commonest words.", ("Topic", "Words"), rows)
    yield from settings(report)
    if report["notices"]:
        yield Section("Notices", "\n".join(report["notices"]))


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
            cells = [MISSING if value is None else f"{value:.4f}" for value in values]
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


def _senses(sets: Json) -> Section:
    rows = []
    for name, found in sets.items():
        for row in found["rows"]:
            tests = [
                [rival, f"{test['gain']:+.1f}", p_value(test["p"])] for rival, test in row["against"].items()
            ]
            cells = [name, row["system"], f"{found['words']:,}", f"{row['right']:.1f}%"]
            rows.append(cells + (tests[0] if tests else [MISSING] * 3))
    note = (
        "How often an ambiguous word gets its reference's sense. A sense is a content word that translates it with "
        f"a probability of {LEAST_PROBABILITY} or more in the phrase table; words with the same first {STEM_LETTERS} "
        "letters are one sense, but synonyms are two. A word counts if the references have some of its senses and "
        "lack others, and is right if the output has only senses that they have."
    )
    return Section("Ambiguous words", note, ("Set", "System", "Words", "Right", "Against", "Gain", "p"), rows)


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


def _figure(report: Json, key: str, form: str) -> str:
    return format(report[key], form) if key in report else MISSING
