"""`experiment`: builds the chosen rows' parts, runs them, and reports all that the results folder holds."""

import json
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, suppress
from dataclasses import asdict, dataclass, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

from topicbtg.cluster.checks import model_workers
from topicbtg.cluster.workers import require_cluster
from topicbtg.data.errors import InputError, ModelError
from topicbtg.data.progress import Advance, Reporter
from topicbtg.experiment.catalogue import BASELINE, GAP, Row, Table, all_tables, choose
from topicbtg.experiment.design import Design
from topicbtg.experiment.findings import Findings, Json
from topicbtg.experiment.paper_parts import OWN_SYSTEMS, PaperParts
from topicbtg.experiment.paper_settings import PaperSettings
from topicbtg.experiment.rendering import as_html, as_text
from topicbtg.experiment.runs import Runner
from topicbtg.experiment.score_tables import scores_csv, scores_latex
from topicbtg.experiment.search import Trial, checked_grid, search
from topicbtg.experiment.sections import sections
from topicbtg.experiment.similarity_gap import SimilarityGaps
from topicbtg.experiment.store import ResultStore
from topicbtg.experiment.texts import NamedText, read_texts
from topicbtg.model_folder import ModelFolder
from topicbtg.models.store.model_files import require_outside_models
from topicbtg.options import thread_count, thread_pool
from topicbtg.scoring.evaluation import metric_names
from topicbtg.scoring.overlap import count_overlap
from topicbtg.training.memory import memory_bytes, open_workspace
from topicbtg.training.parts import building
from topicbtg.translation.loaded_system import LoadedSystem, available_systems
from topicbtg.translation.pipeline import choose_pruning
from topicbtg.tuning.loop import TuningSettings


@dataclass(frozen=True)
class Report:
    data: Json
    text: str


class _Recorder(Reporter):
    """Keeps the notices for the report as it passes them on."""

    def __init__(self, reporter: Reporter) -> None:
        self._reporter = reporter
        self.notices: list[str] = []

    def task(self, name: str) -> AbstractContextManager[Advance]:  # type: ignore[override]
        return self._reporter.task(name)

    def notice(self, message: str) -> None:
        if message not in self.notices:
            self.notices.append(message)
            self._reporter.notice(message)


def run_experiment(
    model: Path,
    results: Path,
    options: Mapping[str, Any],
    *,
    tables: Sequence[str] = (),
    systems: Sequence[str] = (),
    report_only: bool = False,
    device: str = "cpu",
    memory_limit: int | str | None = None,
    cluster: str | None = None,
    threads: int | None = None,
    reporter: Reporter | None = None,
) -> Report:
    """`options` are fields of `Design`. One that is None takes its default or, with `report_only`, its stored value."""
    recorder, threads = _Recorder(reporter or Reporter()), thread_count(threads)
    require_outside_models("--dir", results, model)
    stored = _stored_options(results) if report_only else None
    if report_only and not stored and options.get("source") is None:
        raise InputError(f"{results} holds no report. Give --report-only the --dir of an earlier experiment.")
    design = Design.of(options, stored)
    design = replace(design, metrics=metric_names(design.metrics))
    require_cluster(cluster)
    limit, seed, runs = memory_bytes(memory_limit), design.seed, design.runs
    tuning_settings = TuningSettings(optimizer=design.optimizer, rounds=design.rounds)
    pruning = choose_pruning(design.beam, design.span_limit, design.all_bracketings)
    catalogue = all_tables(design.topic_counts, design.dimensions)
    chosen = choose(catalogue, tables, systems)
    if report_only:
        chosen, cluster = [], None
    every_row = list(dict.fromkeys(row for table in catalogue for row in table.rows))
    folder = ModelFolder.open(model)
    folder.require_unpacked("what an experiment trains from")
    if "embeddings" not in folder.parts and any(row != BASELINE for _, rows in chosen for row in rows):
        raise InputError(
            f"{model} was trained for baseline alone. Rerun its `topicbtg train` without --system."
        )
    paper = PaperSettings.for_model(folder, design.settings)
    for row in every_row:
        paper.of(row)  # A bad setting is refused now, not hours from now.
    grid = None if design.grid is None else checked_grid(design.grid, paper)
    if device != "cpu":
        from topicbtg.models.tbrae.training import require_device

        require_device(device)
    tuning_text, *test_texts = read_texts(design.sets, design.encoding, recorder)
    overlaps = {tuning_text.name: count_overlap(folder, tuning_text.text)}
    overlaps |= {text.name: count_overlap(folder, text.text, tuning_text.text) for text in test_texts}
    for name, overlap in overlaps.items():
        if notice := overlap.notice(f"the set {name}"):
            recorder.notice(notice)
    store = ResultStore(results)

    with thread_pool(threads) as executor, ExitStack() as stack:
        # All building comes first, so that the model is not locked during the hours of tuning.
        with building(model), open_workspace(model, limit, threads, cluster) as workspace:
            parts = PaperParts(ModelFolder.open(model), device, threads, workspace, recorder)
            _explain_limits(parts.folder, paper, chosen, runs, test_texts, recorder)
            trials: list[Trial] = []
            if grid is not None:
                paper, trials = search(grid, paper, parts, store, not report_only, recorder)
            for _, rows in chosen:
                for row in rows:
                    parts.build(row, paper)
            views = {row: view for row in every_row if (view := parts.find(row, paper))}

        folder, seeds = parts.folder, range(seed, seed + runs)
        spread = (
            stack.enter_context(model_workers(cluster, threads, folder)).executor if cluster else executor
        )
        runner = Runner(store, tuning_text, seeds, tuning_settings, pruning, threads, spread, recorder)
        gaps = SimilarityGaps(store, folder, test_texts or [tuning_text], seed, executor, recorder)
        by_documents = design.resample == "documents"
        findings = Findings(
            folder, catalogue, views, test_texts, runner, gaps, overlaps, design.metrics, by_documents, seed
        )
        heading = {
            "version": version("topicbtg"),
            "model": str(model),
            "languages": [folder.source_language, folder.target_language],
            "options": design.as_dict(),
            "model_settings": folder.settings,
            "paper_settings": paper.by_name(),
            "changed_settings": paper.changed_by_name(),
            "parts": {name: part.folder.name for name, part in folder.parts.items()},
            "search": [asdict(trial) for trial in trials],
            "notices": recorder.notices,
        }
        if not report_only and not _stored_options(results):
            # --report-only can then find the options of a first run that was killed.
            _write_report(store, heading | findings.gather())
        if cluster:
            runner.tune_side_by_side(
                {row: views[row] for table, rows in chosen for row in rows if table.name != GAP}
            )
        for number, (table, rows) in enumerate(chosen):
            if number:
                _write_report(store, heading | findings.gather())
            for row in rows:
                if table.name == GAP:
                    gaps.complete(row, views[row])
                else:
                    runner.complete(row, views[row], findings.texts_of(table))
        found = findings.gather()
        if report_only and not found["tables"]:
            raise InputError(
                f"{results} holds no finished row for this model and these options, so its report is left as it "
                "is. Give only --model and --dir with --report-only, or run the experiment."
            )
        _explain_model_weights(folder, views, runner, recorder)
        return _write_report(store, heading | found)


def _stored_options(results: Path) -> Json | None:
    report = ResultStore(results).load("report") if results.is_dir() else None
    return report.get("options") if isinstance(report, dict) else None


def _explain_model_weights(
    folder: ModelFolder, views: Mapping[Row, ModelFolder], runner: Runner, reporter: Reporter
) -> None:
    """Warns when a comparison through `translate` would set a system of the report against one that is not."""
    as_reported, otherwise = [], []
    for name in available_systems(folder):
        view = views.get(Row(name))
        runs = runner.stored(Row(name), view, []) if view else []
        if not runs and name != BASELINE.name:
            continue
        loaded, stored = LoadedSystem(folder, name), None
        with suppress(ModelError):
            stored = loaded.stored_weights()
        has_same_parts = view and all(view.parts[part] == folder.parts[part] for part in loaded.system.parts)
        if stored and has_same_parts and any(stored.weights == run.weights for run in runs):
            as_reported.append(name)
        else:
            otherwise.append(name if stored else f"{name} (untuned)")
    if otherwise:
        reporter.notice(
            f"In `translate`, the weights or settings of {', '.join(otherwise)} are not those of this report"
            + f", unlike those of {', '.join(as_reported)}" * bool(as_reported)
            + f". To compare systems, use the report or the translations under {runner.store.folder / 'runs'}."
        )


def _explain_limits(
    folder: ModelFolder,
    paper: PaperSettings,
    chosen: Sequence[tuple[Table, list[Row]]],
    runs: int,
    tests: Sequence[NamedText],
    reporter: Reporter,
) -> None:
    documents = int(folder.part("text").report["documents"])
    paper_rows = [row for _, rows in chosen for row in rows if row.system not in (*OWN_SYSTEMS, "brae")]
    topics = max((paper.of(row).topics.topics for row in paper_rows), default=0)
    if documents < topics:
        reporter.notice(
            f"The paper rows have up to {topics} topics, and the training text's documents number only "
            f"{documents}, so their topic features can tell little about new ones."
        )
    if runs == 1:
        reporter.notice("With one run, the p-values allow for the test sample but not for tuning noise.")
    if not tests:
        reporter.notice("Without --test, every table is scored on the tuning set.")


def _write_report(store: ResultStore, data: Json) -> Report:
    title, shown = "topicbtg experiment, {}-{}".format(*data["languages"]), list(sections(data))
    text = as_text(title, shown)
    store.write("report.txt", text)
    store.write("report.html", as_html(title, shown))
    store.write("report.tex", scores_latex(data))
    store.write("report.csv", scores_csv(data))
    store.write("report.json", json.dumps(data, ensure_ascii=False, indent=1) + "\n")
    return Report(data, text)
