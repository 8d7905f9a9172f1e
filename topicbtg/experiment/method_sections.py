"""The report's account of how its figures were made: the sets, the method and every setting."""

from collections.abc import Iterator

from topicbtg.experiment.findings import SAMPLES, Json
from topicbtg.experiment.section import MISSING, Section
from topicbtg.reports.text import METRIC_TITLES, counted


def method(report: Json) -> str:
    """The options behind every score, in a few sentences that can stand under a table."""
    options = report["options"]
    last_seed = options["seed"] + options["runs"] - 1
    seeds = f"seed {last_seed}" if options["runs"] == 1 else f"seeds {options['seed']} to {last_seed}"
    changed = ", ".join(f"{name}={value}" for name, value in report["changed_settings"].items())
    return (
        f"Each row is tuned for BLEU by {options['optimizer'].upper()} in {counted(options['runs'], 'run')} "
        f"({seeds}) of up to {counted(options['rounds'], 'round')}, with beam {options['beam']} and span limit "
        f"{options['span_limit']}{', over all bracketings' * options['all_bracketings']}. "
        "A score ignores case, and is the mean of the runs ± their standard deviation. "
        f"p is two-sided, from a paired bootstrap of {SAMPLES:,} samples. It allows for the test sample and, with "
        "two runs or more, for tuning noise. * and ** mark a gain over baseline at p < 0.05 and p < 0.01."
        + f" Changed settings: {changed}."
        * bool(changed)
    )


def setup(report: Json) -> Section:
    text = report["training_text"]
    note = (
        f"Trained on {text['pairs']:,} pairs in {text['documents']:,} documents. {method(report)}\n"
        "The last three columns count overlap: lines whose source is in the training text, lines with a "
        "reference there, and lines whose source is in the tuning set."
    )
    header = (
        "Set",
        "Lines",
        "Documents",
        "References",
        "p resamples",
        "In training",
        "Ref. in training",
        "In tuning",
    )
    rows = []
    for name, each in report["sets"].items():
        sizes = (f"{each[key]:,}" for key in ("lines", "documents", "references"))
        shared = (each["overlap"][key] for key in ("in_training", "references_in_training", "in_tuning"))
        rows.append([name, *sizes, each["resampled"], *(MISSING if n is None else f"{n:,}" for n in shared)])
    return Section("Data and method", note, header, rows)


def settings(report: Json) -> Iterator[Section]:
    rows = [["topicbtg", report["version"]], ["model", report["model"]]]
    rows += [[name, _shown(value)] for name, value in report["options"].items()]
    for name, each in report["sets"].items():
        rows += [
            [f"{METRIC_TITLES[metric]} on {name}", value] for metric, value in each["signatures"].items()
        ]
    yield Section("Options and signatures", "", ("Option", "Value"), rows)

    own = report["model_settings"] | {
        name: value for name, value in report["changed_settings"].items() if name.startswith("reordering.")
    }
    paper = own | report["paper_settings"]
    yield Section(
        "Training settings",
        "The second column is for the rows that the model was trained for, and the third for the papers' rows, "
        "where it differs. A reordering setting applies to every row. A control differs from its system only in "
        "having one topic.",
        ("Setting", "baseline, topics, full", "Other rows"),
        [
            [name, _shown(own.get(name)), _shown(value) * (value != own.get(name))]
            for name, value in paper.items()
        ],
    )


def _shown(value: object) -> str:
    if isinstance(value, dict):
        value = [f"{name}={_shown(each)}" for name, each in value.items()]
    if isinstance(value, list | tuple):
        return ", ".join(map(str, value)) or MISSING
    return MISSING if value is None else str(value)
