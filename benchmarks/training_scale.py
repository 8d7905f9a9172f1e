"""What each stage of training costs as the corpus grows, and how fast the models translate.

Each corpus is a folder that synthetic_corpus.py wrote. It goes through `topicbtg.train` in a process of its own, so a
stage's memory includes what earlier stages of that run left behind. Every finished stage is saved in results.json, and
the same command carries on from there.
"""

import json
import shutil
import statistics
import sys
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from dataclasses import asdict, dataclass
from enum import StrEnum
from itertools import groupby
from multiprocessing import get_context
from operator import itemgetter
from pathlib import Path
from typing import Annotated, Any, TypeVar
from unittest.mock import patch

import numpy as np
import typer
from stage_meter import StageMeter

import topicbtg
from topicbtg.data.files.atomic import replacing
from topicbtg.data.files.lines import read_lines
from topicbtg.data.progress import Advance, Reporter
from topicbtg.model_folder import PARTS
from topicbtg.models.store.part import Part
from topicbtg.training.parts import Make, PartStore, Report

Result = TypeVar("Result")
Record = dict[str, Any]


class Stage(StrEnum):
    TEXT = "text"
    LINKS = "links"
    LM = "lm"
    PHRASES = "phrases"
    FORCED = "forced"
    TOPICS = "topics"
    REORDERING = "reordering"
    TOPIC_REORDERING = "topic-reordering"
    BRAE = "brae"
    TBRAE = "tbrae"
    CONTEXT = "context"
    TRANSLATION = "translation"


_COSTS = {
    "wall_seconds": ("Wall s", 1, sum),
    "cpu_seconds": ("CPU s", 1, sum),
    "memory_bytes": ("Peak MB", 1e6, max),
    "scratch_bytes": ("Scratch MB", 1e6, max),
    "part_bytes": ("Part MB", 1e6, sum),
}
"""For each cost: its column heading, its unit, and how the costs of several parts combine."""
_SIZES = {
    "Sentence pairs": ("text", "pairs"),
    "Source tokens": ("text", "source_tokens"),
    "Source vocabulary": ("text", "source_vocabulary"),
    "Target vocabulary": ("text", "target_vocabulary"),
    "Phrase pairs extracted": ("phrases", "extracted"),
    "Phrase pairs kept": ("phrases", "options"),
    "N-grams kept": ("lm", "ngrams"),
}


@dataclass(frozen=True)
class Options:
    """The arguments of `train` that all the corpora share."""

    source_lang: str
    target_lang: str
    memory_limit: str
    threads: int
    settings: dict[str, str]


@dataclass
class Results:
    options: dict[str, Any]
    parts: dict[str, dict[str, Record]]
    """The measurements, by corpus and then by part."""
    words_a_second: dict[str, float]

    @classmethod
    def open(cls, work: Path) -> "Results":
        return cls(**json.loads((work / "results.json").read_bytes()))

    def save(self, work: Path) -> None:
        with replacing(work / "results.json") as file:
            json.dump(vars(self), file, indent=1)


class _Stop(Exception):
    """Ends training once the last stage to be measured is done."""

    pass


class _Notices(Reporter):
    def notice(self, message: str) -> None:
        print(f"Note: {message}", file=sys.stderr)


def train(corpus: Path, work: Path, options: Options, again: Sequence[Stage], last: Stage) -> None:
    """Train on one corpus up to the stage `last`, rebuilding the stages in `again`, and record each stage's cost.

    A stage's cost runs from the end of the one before, so that work between two parts is counted too.
    """
    model, results, lock = work / corpus.name, Results.open(work), threading.Lock()
    records = results.parts.setdefault(corpus.name, {})
    for record in records.values():
        if record["stage"] in again:
            shutil.rmtree(model / PARTS / record["folder"], ignore_errors=True)
    build, seen = PartStore.build, set()

    def measured_build(
        store: PartStore, name: str, title: str, version: int, inputs: Any, settings: Record, make: Make
    ) -> Part:
        def noted_make(folder: Path, advance: Advance) -> Report:
            made.set()
            return make(folder, advance)

        stage, made = _stage_of(name, settings), threading.Event()
        if last in seen and stage != last:
            raise _Stop
        seen.add(stage)
        part = build(store, name, title, version, inputs, settings, noted_make)
        with lock:
            cost = meter.lap()
            if made.is_set():
                records[title] = _record(stage, part, cost)
                results.words_a_second.pop(corpus.name, None)
                results.save(work)
                seconds, megabytes = cost["wall_seconds"], cost["memory_bytes"] / 1e6
                print(f"{corpus.name}: {title}: {seconds:.1f} s, {megabytes:,.0f} MB", file=sys.stderr)
        return part

    meter = StageMeter(model)
    with patch.object(PartStore, "build", measured_build), suppress(_Stop):
        topicbtg.train(
            model,
            source=corpus / "source.txt",
            target=corpus / "target.txt",
            docs=corpus / "docs.txt",
            alignments=corpus / "links.txt",
            pretokenized=True,
            reporter=_Notices(),
            **vars(options),
        )


def _stage_of(part_name: str, settings: Record) -> str:
    """Return the stage that a part counts under. The two topic models train at the same time, so they share one."""
    if part_name.endswith("-topics"):
        return Stage.TOPICS
    return Stage.TOPIC_REORDERING if settings.get("word_topics") else part_name


def _record(stage: str, part: Part, cost: dict[str, float]) -> Record:
    size, counts = sum(file["size"] for file in part.files.values()), dict(part.report)
    if stage == Stage.TEXT:
        for name in ("source_vocabulary", "target_vocabulary"):
            counts[name] = int(np.count_nonzero(part.array(name) == ord("\n"))) - 1
    disk = {"scratch_bytes": max(cost["disk_bytes"] - size, 0), "part_bytes": size}
    return {"stage": stage, "folder": part.folder.name, **cost, **disk, "counts": counts}


def translation_speed(model: Path, source: Path, docs: Path) -> float:
    """Return the source words translated a second, on one thread, after loading."""
    rows = list(zip(read_lines(docs, "utf-8"), read_lines(source, "utf-8"), strict=True))
    documents = [[line for _, line in lines] for _, lines in groupby(rows, itemgetter(0))]
    translator = topicbtg.Translator.load(model)
    started = time.perf_counter()
    list(translator.stream(documents, features=False, threads=1))
    return sum(len(line.split()) for _, line in rows) / (time.perf_counter() - started)


def _in_new_process(function: Callable[..., Result], *arguments: object) -> Result:
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(function, *arguments).result()


def print_tables(results: Results, names: list[str]) -> None:
    """Print the results in Markdown. A cell lists the corpora in order; a ratio is the last one over the first."""

    def row(*cells: str) -> None:
        print("|", " | ".join(cells), "|")

    def heading(*cells: str) -> None:
        row(*cells)
        print("|---" * len(cells) + "|")

    def shown(values: list[float | None]) -> list[str]:
        return ["-" if value is None else f"{value:,.{int(value < 10)}f}" for value in values]

    def ratio(values: list[float | None]) -> str:
        return f"{values[-1] / values[0]:.2f}" if values[0] and values[-1] else "-"

    def records(name: str, stage: str | None) -> list[Record]:
        return [each for each in results.parts.get(name, {}).values() if stage in (None, each["stage"])]

    def costs(stage: str | None, key: str) -> list[float | None]:
        _, unit, combine = _COSTS[key]
        found = ([record[key] for record in records(name, stage)] for name in names)
        return [combine(values) / unit if values else None for values in found]

    heading(
        f"Stage ({' / '.join(names)})", *(title for title, _, _ in _COSTS.values()), "Wall ratio", "CPU ratio"
    )
    for stage in (*dict.fromkeys(each["stage"] for name in names for each in records(name, None)), None):
        cells = (" / ".join(shown(costs(stage, key))) for key in _COSTS)
        row(stage or "All", *cells, *(ratio(costs(stage, key)) for key in ("wall_seconds", "cpu_seconds")))
    print()
    heading("", *names, "Ratio")
    for title, (stage, key) in _SIZES.items():
        counts = [next((each["counts"][key] for each in records(name, stage)), None) for name in names]
        row(title, *shown(counts), ratio(counts))
    speeds = [results.words_a_second.get(name) for name in names]
    row("Words translated a second", *shown(speeds), ratio(speeds))


def main(
    corpora: Annotated[list[Path], typer.Argument(exists=True, file_okay=False, help="The smallest first.")],
    work: Annotated[Path, typer.Option(help="For the models and results.json.")],
    source: Annotated[Path, typer.Option(exists=True, help="To translate, after `topicbtg tokenize`.")],
    docs: Annotated[Path, typer.Option(exists=True, help="Its document ids.")],
    source_lang: str = "zh",
    target_lang: str = "en",
    memory_limit: str = "8G",
    threads: int = 2,
    sample_tokens: Annotated[
        int, typer.Option(help="For LDA, and for forced decoding and so TBRAE and the context network.")
    ] = 2_000_000,
    changes: Annotated[list[str] | None, typer.Option("--set", help="NAME=VALUE, as for `train`.")] = None,
    only: Annotated[
        list[Stage] | None,
        typer.Option(help="Measure this stage afresh. Of the others, only missing earlier ones run."),
    ] = None,
    until: Annotated[Stage | None, typer.Option(help="Stop after this stage.")] = None,
    repeats: Annotated[int, typer.Option(min=1, help="Of translation. The median counts.")] = 3,
    tables_only: Annotated[bool, typer.Option(help="Print what has been measured, and run nothing.")] = False,
) -> None:
    if only and until:
        raise typer.BadParameter("Give --only or --until, not both.")
    settings = dict.fromkeys(("topics.token_limit", "forced.token_limit"), str(sample_tokens))
    settings |= dict(change.partition("=")[::2] for change in changes or ())
    options = Options(source_lang, target_lang, memory_limit, threads, settings)
    work.mkdir(parents=True, exist_ok=True)
    if not (work / "results.json").exists() or not Results.open(work).parts:
        Results(asdict(options), {}, {}).save(work)
    corpora = [corpus.resolve() for corpus in corpora]
    names = [corpus.name for corpus in corpora]

    if not tables_only:
        if (earlier := Results.open(work).options) != asdict(options):
            raise typer.BadParameter(f"{work} was measured with {earlier}. Give the same, or another --work.")
        last = max(only, key=list(Stage).index) if only else until or Stage.TRANSLATION
        for corpus in corpora:
            _in_new_process(train, corpus, work, options, only or [], last)
        if last == Stage.TRANSLATION:
            # The models take turns, so a slow spell affects them all. The first turn only warms the file cache.
            turns = [
                [_in_new_process(translation_speed, work / name, source, docs) for name in names]
                for _ in range(repeats + 1)
            ]
            results = Results.open(work)
            results.words_a_second |= zip(
                names, map(statistics.median, zip(*turns[1:], strict=True)), strict=True
            )
            results.save(work)
    print_tables(Results.open(work), names)


if __name__ == "__main__":
    typer.run(main)
