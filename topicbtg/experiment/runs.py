"""One run of a row: tune its weights, then translate each set. A finished step is never repeated."""

from collections.abc import Mapping, Sequence
from concurrent.futures import Executor, as_completed
from dataclasses import asdict, dataclass, field
from functools import partial

import numpy as np
from numpy.typing import NDArray

from topicbtg.data.files.lines import read_lines
from topicbtg.data.progress import Reporter
from topicbtg.decoder.search import Pruning
from topicbtg.decoder.systems import SYSTEMS
from topicbtg.decoder.weights import write_weights
from topicbtg.experiment.catalogue import Row
from topicbtg.experiment.store import ResultStore, contents_key
from topicbtg.experiment.texts import NamedText
from topicbtg.experiment.tuning_run import NBEST, TuningRun
from topicbtg.model_folder import ModelFolder
from topicbtg.scoring.encoded_set import EncodedSet
from topicbtg.training.parts import fingerprint
from topicbtg.translation.loaded_system import LoadedSystem
from topicbtg.translation.pipeline import Additions, Pipeline, TextSteps
from topicbtg.translation.request import Request
from topicbtg.tuning.loop import TuningResult, TuningSettings
from topicbtg.tuning.nbest import NbestLists

_VERSION = 1
"""Raise it whenever the decoder or the tuner would give something else from the same parts and settings."""


@dataclass(frozen=True)
class Output:
    file: str
    statistics: NDArray[np.float64]
    """BLEU's, for each line. `Runner.statistics` gives any metric's."""


@dataclass(frozen=True)
class Run:
    seed: int
    folder: str
    weights: dict[str, float]
    tuning_bleu: float
    outputs: dict[str, Output]


@dataclass
class Runner:
    store: ResultStore
    tuning: NamedText
    seeds: Sequence[int]
    settings: TuningSettings
    pruning: Pruning
    threads: int
    executor: Executor
    reporter: Reporter
    _text_steps: dict[str, TextSteps] = field(default_factory=dict)
    _encoded: dict[tuple[str, str], EncodedSet] = field(default_factory=dict)

    def tune_side_by_side(self, views: Mapping[Row, ModelFolder]) -> None:
        """Gives each unfinished tuning run of these rows to the executor whole, and stores it as it ends."""
        running = {}
        for row, view in views.items():
            start = self._pipeline(LoadedSystem(view, row.system))
            for seed in self.seeds:
                if self.store.load(f"{self._folder(row, view, seed)}/tuning") is None:
                    run = TuningRun(start, self.settings, seed)
                    future = self.executor.submit(run.alone, self.tuning.text)
                    running[future] = row, seed
        if not running:
            return
        with self.reporter.task("Tuning on the cluster") as advance:
            for future in as_completed(running):
                row, seed = running[future]
                self._store_tuning(row, LoadedSystem(views[row], row.system), seed, future.result())
                advance(1 / len(running))

    def complete(self, row: Row, view: ModelFolder, texts: Sequence[NamedText]) -> None:
        """Does whatever the row's runs still lack."""
        loaded = LoadedSystem(view, row.system)
        first_lists: list[NbestLists] = []
        for number, seed in enumerate(self.seeds, 1):
            title = f"{row.label}, run {number} of {len(self.seeds)}"
            folder = self._folder(row, view, seed)
            if self.store.load(f"{folder}/tuning") is None:
                with self.reporter.task(f"Tuning {title}") as advance:
                    run = TuningRun(self._pipeline(loaded), self.settings, seed)
                    tuning_set = self._documents(loaded, self.tuning)
                    result = run.tune(tuning_set, self.executor, self.threads, first_lists, advance)
                    self._store_tuning(row, loaded, seed, result)
            tuned = self.store.load(f"{folder}/tuning")
            if number == 1:
                self._offer_weights(row, loaded, tuned["weights"], tuned["bleu"])
            for text in texts:
                name = f"{folder}/{text.name}-{text.key}"
                if self.store.load(name) is None or not (self.store.folder / f"{name}.txt").exists():
                    with self.reporter.task(f"Translating {text.name} with {title}"):
                        lines = self._translate(loaded, tuned["weights"], text)
                        self.store.write(f"{name}.txt", "".join(f"{line}\n" for line in lines))
                        self.store.save(name, text.metric("bleu").statistics(lines).astype(int).tolist())

    def stored(self, row: Row, view: ModelFolder, texts: Sequence[NamedText]) -> list[Run]:
        runs = []
        for seed in self.seeds:
            folder = self._folder(row, view, seed)
            if tuned := self.store.load(f"{folder}/tuning"):
                names = {text.name: f"{folder}/{text.name}-{text.key}" for text in texts}
                outputs = {
                    text: Output(f"{name}.txt", np.array(statistics, np.float64))
                    for text, name in names.items()
                    if (statistics := self.store.load(name))
                }
                runs.append(Run(seed, folder, tuned["weights"], tuned["bleu"], outputs))
        return runs

    def statistics(self, output: Output, text: NamedText, metric: str) -> NDArray[np.float64]:
        if metric == "bleu":
            return output.statistics

        def count() -> object:
            return text.metric(metric).statistics(list(read_lines(self.store.folder / output.file))).tolist()

        return np.array(self.store.remember(f"{output.file.removesuffix('.txt')}-{metric}", count))

    def _folder(self, row: Row, view: ModelFolder, seed: int) -> str:
        system = SYSTEMS[row.system].given(view.parts)
        deciding = [
            _VERSION,
            [contents_key(view.part(name)) for name in system.parts],
            list(system.default_weights.items()),
            [system.rewrites_source, system.unknown],
            self.tuning.key,
            asdict(self.settings),
            asdict(self.pruning),
            NBEST,
        ]
        return f"runs/{row.name}-{fingerprint(deciding)}/seed-{seed}"

    def _store_tuning(self, row: Row, loaded: LoadedSystem, seed: int, result: TuningResult) -> None:
        folder = self._folder(row, loaded.folder, seed)
        weights = dict(zip(loaded.default_weights, result.weights.tolist(), strict=True))
        write_weights(
            self.store.path(f"{folder}/weights.txt"), weights, loaded.version, self._note(result.bleu)
        )
        history = [trial.bleu for trial in result.history]
        self.store.save(f"{folder}/tuning", {"weights": weights, "bleu": result.bleu, "history": history})

    def _offer_weights(
        self, row: Row, loaded: LoadedSystem, weights: Mapping[str, float], bleu: float
    ) -> None:
        """Stores the weights in the model if the system has none there, so that `translate` repeats the row."""
        if row != Row(row.system):
            return
        path = loaded.folder.weights_path(row.system)
        published = ModelFolder.open(loaded.folder.path).parts
        if not path.exists() and all(
            published.get(name) == loaded.folder.parts[name] for name in loaded.system.parts
        ):
            path.parent.mkdir(exist_ok=True)
            write_weights(path, weights, loaded.version, self._note(bleu))
            self.reporter.notice(
                f"{row.system} was untuned, so the model now has the weights of its first run."
            )

    def _note(self, bleu: float) -> str:
        return f"BLEU {bleu:.2f} on {len(self.tuning.text.source)} tuning lines, from `topicbtg experiment`"

    def _translate(self, loaded: LoadedSystem, weights: Mapping[str, float], text: NamedText) -> list[str]:
        translate = partial(self._pipeline(loaded, weights).translate, request=Request())
        results = self.executor.map(translate, self._documents(loaded, text).batches)
        return [best.text for lines in results for best, *_ in lines]

    def _pipeline(self, loaded: LoadedSystem, weights: Mapping[str, float] | None = None) -> Pipeline:
        if (key := _text_key(loaded)) not in self._text_steps:
            self._text_steps[key] = TextSteps(loaded)
        weights = weights or loaded.default_weights
        return Pipeline.of(loaded, self._text_steps[key], weights, self.pruning, Additions())

    def _documents(self, loaded: LoadedSystem, text: NamedText) -> EncodedSet:
        if (key := (_text_key(loaded), text.key)) not in self._encoded:
            self._encoded[key] = EncodedSet(self._pipeline(loaded), text.text)
        return self._encoded[key]


def _text_key(loaded: LoadedSystem) -> str:
    """Systems with the same key read and write text in the same way."""
    system = loaded.system
    return fingerprint(
        [
            contents_key(loaded.folder.part(system.topics)),
            system.rewrites_source,
            system.keeps_meaning,
            system.unknown,
        ]
    )
