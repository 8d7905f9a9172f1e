"""Gathers the stored results into the data of the report, which is what report.json holds."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property, partial
from typing import Any

import numpy as np

from topicbtg.decoder.systems import SYSTEMS, System
from topicbtg.experiment import topic_effects
from topicbtg.experiment.catalogue import BASELINE, FULL, GAP, TWINS, Row, Table
from topicbtg.experiment.runs import Run, Runner
from topicbtg.experiment.senses import SenseCounter, share_right
from topicbtg.experiment.similarity_gap import SimilarityGaps
from topicbtg.experiment.store import contents_key
from topicbtg.experiment.texts import NamedText
from topicbtg.model_folder import ModelFolder
from topicbtg.scoring.overlap import Overlap
from topicbtg.training.parts import fingerprint
from topicbtg.translation.topic_words import source_topic_words
from topicbtg.tuning.significance import Resampled, compare_runs, interval, resample

Json = dict[str, Any]

SAMPLES = 1000
_EFFECTS_VERSION = 1


@dataclass
class Findings:
    folder: ModelFolder
    tables: Sequence[Table]
    views: Mapping[Row, ModelFolder]
    """The rows whose parts exist."""
    tests: Sequence[NamedText]
    runner: Runner
    gaps: SimilarityGaps
    overlaps: Mapping[str, Overlap]
    metrics: Sequence[str]
    by_documents: bool
    seed: int
    _resampled: dict[tuple[str, ...], Resampled] = field(default_factory=dict)

    def texts_of(self, table: Table) -> Sequence[NamedText]:
        return [self.runner.tuning] if table.on_tuning_set or not self.tests else self.tests

    def gather(self) -> Json:
        tables = {
            table.name: {"title": table.title, "rival": table.rival and table.rival.label}
            | {"paper": table.paper, "paper_columns": list(table.paper_columns)}
            | (self._gap_table(table) if table.name == GAP else self._score_table(table))
            for table in self.tables
        }
        tables = {name: table for name, table in tables.items() if table["rows"]}
        # Tables share rows, so one that has none of its own is left out, unless there is nothing else to show.
        shown = {name: table for name, table in tables.items() if _has_own_rows(name, table)}
        folder = self.folder
        return {
            "sets": {
                text.name: {
                    "lines": len(text.text.source),
                    "documents": text.documents,
                    "references": len(text.text.references),
                    "resampled": "documents" if self._starts(text) else "lines",
                    "signature": text.metric("bleu").signature,
                    "signatures": {metric: text.metric(metric).signature for metric in self.metrics},
                    "overlap": asdict(self.overlaps[text.name])
                    | {"is_worrying": self.overlaps[text.name].is_worrying},
                }
                for text in (self.runner.tuning, *self.tests)
            },
            "tables": shown or dict(list(tables.items())[:1]),
            "senses": self._senses(),
            "training_text": folder.part("text").report,
            "forced_decoding": folder.parts["forced"].report if "forced" in folder.parts else None,
            "reordering": self._part_reports(lambda system: system.reordering),
            "ranking": self._part_reports(lambda system: system.embeddings),
            "topic_words": {
                row.label: source_topic_words(self.views[row], SYSTEMS[row.system].topics)
                for row in self._distinct(
                    lambda system: system.topics, "topics", "dt", "wt", "dt+wt", "tbrae"
                )
            },
            "changing_translations": self._effects(topic_effects.changing_translations, "topics", "tbrae"),
            "changing_orders": self._effects(topic_effects.changing_orders, "topics", "dt"),
        }

    def _score_table(self, table: Table) -> Json:
        texts = self.texts_of(table)
        stored = {
            row: self.runner.stored(row, self.views[row], texts) for row in table.rows if row in self.views
        }
        rows = []
        for row, runs in stored.items():
            others = [BASELINE] * (row != BASELINE)
            if table.rival and table.rows.index(row) > table.rows.index(table.rival):
                others.append(table.rival)
            rivals = {other.label: stored.get(other, []) for other in others}
            scores = {}
            for text in texts:
                if outputs := [run.outputs[text.name].file for run in runs if text.name in run.outputs]:
                    by_metric = {metric: self._score(runs, rivals, text, metric) for metric in self.metrics}
                    scores[text.name] = by_metric.pop("bleu") | {"outputs": outputs, "metrics": by_metric}
            if runs:
                rows.append(
                    {
                        "system": row.label,
                        "tuning": _summary("bleu", [run.tuning_bleu for run in runs]),
                        "weights": [f"{run.folder}/weights.txt" for run in runs],
                        "scores": scores,
                        "paper": list(table.paper_figures.get(row.label, ())),
                    }
                )
        has_rival = table.rival and stored.get(table.rival)
        return {"sets": [text.name for text in texts], "rows": rows} | ({} if has_rival else {"rival": None})

    def _score(
        self, runs: Sequence[Run], rivals: Mapping[str, Sequence[Run]], text: NamedText, metric: str
    ) -> Json:
        own = self._resample(runs, text, metric)
        assert own
        return _summary(metric, own.observed.tolist()) | {
            "ci": interval(own.scores.mean(axis=0), own.units),
            "against": {
                label: asdict(compare_runs(own, theirs))
                for label, other in rivals.items()
                if (theirs := self._resample(other, text, metric))
            },
        }

    def _senses(self) -> Json:
        """For each set, the share of its ambiguous words that each system gets right."""
        found = {}
        for text in self.tests or [self.runner.tuning]:
            if not (cases := self._sense_counter.cases(text)):
                continue
            drawn = {
                row: resampled
                for row in self.views
                if row == Row(row.name) and (resampled := self._resample_senses(row, text))
            }
            rows = []
            for row, own in drawn.items():
                rival = Row(TWINS.get(row.name, BASELINE.name))
                is_tested = rival != row and rival in drawn
                against = {rival.label: asdict(compare_runs(own, drawn[rival]))} if is_tested else {}
                rows.append(
                    {"system": row.label, **_summary("right", own.observed.tolist()), "against": against}
                )
            if rows:
                found[text.name] = {"words": cases, "rows": rows}
        return found

    @cached_property
    def _sense_counter(self) -> SenseCounter:
        return SenseCounter(self.folder)

    def _resample_senses(self, row: Row, text: NamedText) -> Resampled | None:
        runs = self.runner.stored(row, self.views[row], [text])
        paths = [self.runner.store.folder / run.outputs[text.name].file for run in runs if run.outputs]
        paths = [path for path in paths if path.exists()]
        key = ("senses", *map(str, paths))
        if paths and key not in self._resampled:
            statistics = [self._sense_counter.statistics(text, path) for path in paths]
            self._resampled[key] = resample(
                statistics, share_right, samples=SAMPLES, seed=self.seed, starts=self._starts(text)
            )
        return self._resampled.get(key)

    def _gap_table(self, table: Table) -> Json:
        names = [text.name for text in self.gaps.texts]
        rows = [
            {
                "system": row.label,
                "gaps": dict(zip(names, gaps, strict=True)),
                "paper": list(table.paper_figures[row.label]),
            }
            for row in table.rows
            if row in self.views and (gaps := self.gaps.stored(row, self.views[row]))
        ]
        return {"sets": names, "rows": rows}

    def _starts(self, text: NamedText) -> list[int] | None:
        return text.text.document_starts if self.by_documents and text.can_resample_documents else None

    def _resample(self, runs: Sequence[Run], text: NamedText, metric: str) -> Resampled | None:
        outputs = [run.outputs[text.name] for run in runs if text.name in run.outputs]
        key = (metric, *(output.file for output in outputs))
        if outputs and key not in self._resampled:
            statistics = [self.runner.statistics(output, text, metric) for output in outputs]
            self._resampled[key] = resample(
                statistics,
                text.metric(metric).score_sums,
                samples=SAMPLES,
                seed=self.seed,
                starts=self._starts(text),
            )
        return self._resampled.get(key)

    def _distinct(self, part_of: Callable[[System], str | None], *names: str) -> list[Row]:
        """One row for each different part, of the named systems or else of all."""
        rows = [Row(name) for name in names] or sorted(self.views, key=lambda row: row != Row(row.name))
        first: dict[str, Row] = {}
        for row in rows:
            part = part_of(SYSTEMS[row.system])
            if part and row in self.views and row.name not in ("tbrae-ss", "tbrae-ts"):
                first.setdefault(self.views[row].part(part).folder.name, row)
        return list(first.values())

    def _part_reports(self, part_of: Callable[[System], str | None]) -> Json:
        return {
            row.label: self.views[row].part(str(part_of(SYSTEMS[row.system]))).report
            for row in self._distinct(part_of)
        }

    def _effects(self, find: Callable[[ModelFolder, System], list[Json]], *names: str) -> Json:
        effects = {}
        for name in names:
            if view := self.views.get(Row(name)):
                system = SYSTEMS[name]
                key = fingerprint(
                    [_EFFECTS_VERSION, [contents_key(view.part(p)) for p in ("forced", *system.parts)]]
                )
                found = self.runner.store.remember(
                    f"effects/{find.__name__}-{key}", partial(find, view, system)
                )
                effects[name] = {"topics": source_topic_words(view, system.topics), "entries": found}
        return effects


def _has_own_rows(name: str, table: Json) -> bool:
    labels = [row["system"] for row in table["rows"]]
    return name in labels if name in (FULL, *TWINS) else labels != [BASELINE.label]


def _summary(metric: str, scores: list[float]) -> Json:
    spread = float(np.std(scores, ddof=1)) if len(scores) > 1 else None
    return {metric: float(np.mean(scores)), "spread": spread, "runs": scores}
