"""`experiment`: builds the chosen rows' parts, runs them, and reports all that the results folder holds."""

import json
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from topicbtg.cluster.checks import model_workers
from topicbtg.cluster.workers import require_cluster
from topicbtg.data.errors import InputError
from topicbtg.data.progress import Advance, Reporter
from topicbtg.decoder.defaults import DEFAULT_BEAM, DEFAULT_SPAN_LIMIT
from topicbtg.experiment.catalogue import (
    CONTROL,
    DIMENSIONS,
    GAP,
    TOPIC_COUNTS,
    Row,
    Table,
    all_tables,
    choose,
)
from topicbtg.experiment.findings import Findings, Json
from topicbtg.experiment.paper_parts import OWN_SYSTEMS, PaperParts
from topicbtg.experiment.paper_settings import PaperSettings
from topicbtg.experiment.rendering import as_html, as_text
from topicbtg.experiment.runs import Runner
from topicbtg.experiment.search import Grid, Trial, checked_grid, search
from topicbtg.experiment.sections import sections
from topicbtg.experiment.similarity_gap import SimilarityGaps
from topicbtg.experiment.store import ResultStore
from topicbtg.experiment.texts import NamedText, TextFiles, read_texts
from topicbtg.model_folder import ModelFolder
from topicbtg.options import require_range, require_seed, thread_count, thread_pool
from topicbtg.training.memory import memory_bytes, open_workspace
from topicbtg.training.parts import building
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
    tuning: TextFiles,
    tests: Sequence[TextFiles] = (),
    *,
    tables: Sequence[str] = (),
    systems: Sequence[str] = (),
    settings: Mapping[str, Any] | None = None,
    topic_counts: Sequence[int] = TOPIC_COUNTS,
    dimensions: Sequence[int] = DIMENSIONS,
    grid: Grid | None = None,
    runs: int = 3,
    optimizer: str = "mert",
    rounds: int = TuningSettings.rounds,
    beam: int = DEFAULT_BEAM,
    span_limit: int = DEFAULT_SPAN_LIMIT,
    resample: str = "documents",
    report_only: bool = False,
    device: str = "cpu",
    encoding: str = "utf-8",
    memory_limit: int | str | None = None,
    cluster: str | None = None,
    threads: int | None = None,
    seed: int = 1,
    reporter: Reporter | None = None,
) -> Report:
    """`grid` asks for the hyper-parameter search; an empty one means the paper's."""
    recorder, threads = _Recorder(reporter or Reporter()), thread_count(threads)
    require_seed(seed)
    require_cluster(cluster)
    limit = memory_bytes(memory_limit)
    require_range("--runs", runs, 1, 100)
    if resample not in ("documents", "lines"):
        raise InputError(f"--resample is {resample!r}; use documents or lines.")
    tuning_settings, pruning = (
        TuningSettings(optimizer=optimizer, rounds=rounds),
        choose_pruning(beam, span_limit),
    )
    catalogue = all_tables(topic_counts, dimensions)
    chosen = choose(catalogue, tables, systems)
    if report_only:
        chosen, cluster = [], None
    every_row = list(dict.fromkeys(row for table in catalogue for row in table.rows))
    paper = PaperSettings.for_model(ModelFolder.open(model), settings or {})
    for row in every_row:
        paper.of(row)  # A bad setting is refused now, not hours from now.
    grid = None if grid is None else checked_grid(grid, paper)
    if device != "cpu":
        from topicbtg.models.tbrae.training import require_device

        require_device(device)
    tuning_text, *test_texts = read_texts([tuning, *tests], encoding, recorder)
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
        findings = Findings(catalogue, views, test_texts, runner, gaps, resample == "documents", seed)
        heading = {
            "languages": [folder.source_language, folder.target_language],
            "options": {"runs": runs, "seed": seed, "beam": beam, "span_limit": span_limit}
            | {"optimizer": optimizer, "rounds": rounds},
            "model_settings": folder.settings,
            "paper_settings": paper.by_name(),
            "search": [asdict(trial) for trial in trials],
            "notices": recorder.notices,
        }
        if cluster:
            runner.tune_side_by_side(
                {
                    row: views[row]
                    for table, rows in chosen
                    for row in rows
                    if table.name != GAP
                    and _usable_texts(row, tuning_text, findings.texts_of(table), recorder)
                }
            )
        for number, (table, rows) in enumerate(chosen):
            if number:
                _write_report(store, heading | findings.gather())
            for row in rows:
                if table.name == GAP:
                    gaps.complete(row, views[row])
                elif texts := _usable_texts(row, tuning_text, findings.texts_of(table), recorder):
                    runner.complete(row, views[row], texts)
        return _write_report(store, heading | findings.gather())


def _usable_texts(
    row: Row, tuning: NamedText, texts: Sequence[NamedText], reporter: Reporter
) -> list[NamedText]:
    single = [text for text in (tuning, *texts) if row.name == CONTROL and text.documents < 2]
    for text in single:
        reporter.notice(
            f"The set {text.name} is one document, with no other to take topics from, so the control "
            + ("is not run." if text is tuning else "leaves it out.")
        )
    return [] if tuning in single else [text for text in texts if text not in single]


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
    store.write("report.json", json.dumps(data, ensure_ascii=False, indent=1) + "\n")
    return Report(data, text)
