"""The search over alpha, beta, gamma and the L2 weight, one setting at a time as in the paper."""

import shutil
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from typing import Any

from topicbtg.data.errors import InputError
from topicbtg.data.progress import Reporter
from topicbtg.experiment.paper_parts import NotBuilt, PaperParts
from topicbtg.experiment.paper_settings import PaperSettings
from topicbtg.experiment.store import ResultStore, contents_key
from topicbtg.models.store.part import Part
from topicbtg.training.parts import PartStore, fingerprint
from topicbtg.training.settings import TrainingSettings

Grid = Mapping[str, Sequence[Any]]

PAPER_GRID: Grid = {
    "tbrae.reconstruction_weight": [step / 20 for step in range(1, 7)],
    "tbrae.mapping_weight": [step / 20 for step in range(1, 6)],
    "tbrae.word_topic_weight": [step / 100 for step in range(1, 11)],
    "tbrae.l2_weight": [1e-5, 1e-4, 1e-3, 1e-2],
}
_TRIAL_PAIRS = 250_000
"""A trial stops after this many phrase pairs, the size of the paper's training set for its search."""


@dataclass(frozen=True)
class Trial:
    setting: str
    value: Any
    accuracy: float
    chosen: bool


def checked_grid(grid: Grid, paper: PaperSettings) -> Grid:
    """The values as numbers. With none given, the paper's grid, less the settings that the user has fixed."""
    checked = {}
    for name, values in (grid or {n: v for n, v in PAPER_GRID.items() if n not in paper.changes}).items():
        if not name.startswith("tbrae."):
            raise InputError(f"--grid {name}: only the settings that start with `tbrae.` can be searched.")
        checked[name] = [paper.changed({name: value}).of().by_name()[name] for value in values]
    return checked


def search(
    grid: Grid, paper: PaperSettings, parts: PaperParts, store: ResultStore, build: bool, reporter: Reporter
) -> tuple[PaperSettings, list[Trial]]:
    """The best settings and every trial. A setting moves only for a better held-out ranking accuracy."""
    scratch = store.folder / "search" / "models"
    models = PartStore(scratch, reporter)

    def train(settings: TrainingSettings, topics: tuple[Part, Part]) -> dict[str, float]:
        if not build:
            raise NotBuilt
        return parts.tbrae(settings, parts.brae(settings, models), topics, models).report

    def accuracy(candidate: PaperSettings) -> float | None:
        settings = candidate.of()
        steps = min(settings.tbrae.max_steps, max(_TRIAL_PAIRS // settings.tbrae.batch_size, 1))
        settings = settings.changed({"tbrae.max_steps": steps})
        topics = parts.topic_pair(settings, build)
        inputs = [contents_key(part) for part in (parts.folder.part("forced"), *topics)]
        key = fingerprint([inputs, parts.folder.settings["seed"], asdict(settings.tbrae)])
        report = store.remember(f"search/{key}", partial(train, settings, topics))
        # `ranking` teaches only what the phrase table lacks, so it is judged beside the table.
        figure = "accuracy" if settings.tbrae.objective == "ranking" else "cosine_accuracy"
        return float(report[figure]) if report["held_out_pairs"] else None

    trials: list[Trial] = []
    try:
        if accuracy(paper) is None:
            reporter.notice("The model has too few documents to hold any out, so nothing is searched.")
            grid = {}
        for name, values in grid.items():
            current = paper.of().by_name()[name]
            scores = {value: accuracy(paper.changed({name: value})) or 0.0 for value in [current, *values]}
            best = max(scores, key=scores.__getitem__)
            trials += [Trial(name, value, scores[value], value == best) for value in sorted(scores)]
            paper = paper.changed({name: best})
    except NotBuilt:
        reporter.notice(
            "The search is not finished, so the report shows only the settings that it has chosen."
        )
    else:
        shutil.rmtree(scratch, ignore_errors=True)
    return paper, trials
