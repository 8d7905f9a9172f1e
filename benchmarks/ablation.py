"""`full` with each feature taken out in turn and the rest tuned again: BLEU, and the time to translate."""

import json
import random
import time
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean, pstdev
from typing import Annotated

import numpy as np
import typer
from numpy.typing import NDArray

from topicbtg.cli.tables import format_table
from topicbtg.data.progress import Reporter
from topicbtg.decoder.search import Pruning
from topicbtg.decoder.systems import SYSTEMS, System
from topicbtg.experiment.texts import parse_test_set, read_texts
from topicbtg.model_folder import ModelFolder
from topicbtg.scoring.encoded_set import EncodedSet
from topicbtg.translation.loaded_system import LoadedSystem
from topicbtg.translation.pipeline import Pipeline, TextSteps
from topicbtg.tuning.loop import TuningSettings, tune_weights
from topicbtg.tuning.nbest import NbestLists

FULL = SYSTEMS["full"]


@dataclass(frozen=True)
class Variant:
    system: System
    optimizer: str = "mert"
    is_twin: bool = False
    """Whether it runs on the model that was trained with `--topics 1`."""


def without(*endings: str, adding: Mapping[str, float] | None = None) -> System:
    kept = {name: weight for name, weight in FULL.default_weights.items() if not name.endswith(endings)}
    later = {name: weight for name, weight in (FULL.with_target or {}).items() if not name.endswith(endings)}
    return replace(FULL, default_weights=kept | dict(adding or {}), with_target=later)


def variants() -> dict[str, Variant]:
    small, weights = FULL.fallback, FULL.default_weights
    assert small
    choice_only = {**small.default_weights, "context_choice": weights["context_choice"]}
    unsmoothed = {name: weights[f"{name}_smoothed"] for name in ("direct", "inverse")}
    return {
        "full": Variant(FULL),
        "no target network": Variant(replace(FULL, with_target=None)),
        "neither network": Variant(small),
        "no order head": Variant(replace(FULL, default_weights=choice_only, words_per_unlinked=0)),
        "no choice head": Variant(without("context_choice")),
        "no orientations": Variant(without("_before", "_after")),
        "no MaxEnt": Variant(without("reordering")),
        "no cosines": Variant(replace(without("_cosine"), embeddings=None)),
        "no smoothing": Variant(without("_smoothed", adding=unsmoothed)),
        "no source rewriting": Variant(replace(FULL, rewrites_source=False)),
        "no topics": Variant(FULL, is_twin=True),
        "tuned by MIRA": Variant(FULL, optimizer="mira"),
    }


class Bench:
    """One variant with its sets. The first is the tuning set."""

    def __init__(self, variant: Variant, folder: ModelFolder, sets: list[str]) -> None:
        SYSTEMS["variant"] = variant.system
        self.optimizer, self.loaded = variant.optimizer, LoadedSystem(folder, "variant")
        self.start = np.array(list(self.loaded.default_weights.values()))
        self.text = TextSteps(self.loaded)
        texts = read_texts([parse_test_set(given) for given in sets], "utf-8", Reporter())
        self.sets = [EncodedSet(self.pipeline(self.start), text.text) for text in texts]

    def pipeline(self, values: NDArray[np.float64]) -> Pipeline:
        weights = dict(zip(self.loaded.default_weights, values.tolist(), strict=True))
        return Pipeline(self.loaded, self.text, weights, Pruning.for_beam())

    def decode(self, values: NDArray[np.float64], which: int = 0, nbest: int = 100) -> NbestLists:
        with ThreadPoolExecutor(1) as executor:
            return self.sets[which].decode(self.pipeline(values), nbest, executor)

    def runs(self, count: int, rounds: int) -> Iterator[list[float]]:
        """For each seed, BLEU on each set."""
        first_lists = self.decode(self.start)
        for seed in range(1, count + 1):
            tuned = tune_weights(
                lambda tried: first_lists if np.array_equal(tried, self.start) else self.decode(tried),
                self.sets[0].reference_ids,
                self.start,
                settings=TuningSettings(self.optimizer, rounds),
                runs=1,
                seed=seed,
                threads=1,
                reporter=Reporter(),
            )
            tests = range(1, len(self.sets))
            yield [tuned.bleu, *(self.decode(tuned.weights, which, 1).bleu for which in tests)]


def search_seconds(benches: Mapping[str, Bench]) -> dict[str, float]:
    """Under the starting weights. The variants take turns at each document, so a slow minute falls on all."""
    decoders = {name: bench.pipeline(bench.start).decoder for name, bench in benches.items()}
    seconds = dict.fromkeys(benches, 0.0)
    order = random.Random(1)
    for number in range(len(benches["full"].sets[-1].documents)):
        # Whoever comes first warms the processor's caches for the rest.
        for name in order.sample(list(benches), len(benches)):
            document = benches[name].sets[-1].documents[number]
            started = time.process_time()
            decoders[name].decode(document.encoded, range(len(document.encoded)), with_features=False)
            seconds[name] += time.process_time() - started
    return seconds


def main(
    model: Annotated[Path, typer.Option()],
    tuning: Annotated[str, typer.Option(help="NAME=SOURCE,REFERENCE,docs=FILE")],
    test: Annotated[list[str], typer.Option(help="The same form. Speed is measured on the last.")],
    twin: Annotated[Path | None, typer.Option(help="The same model, trained with --topics 1.")] = None,
    row: Annotated[list[str] | None, typer.Option(help="Run only these, beside those in --results.")] = None,
    results: Annotated[Path | None, typer.Option(help="A JSON file that keeps finished rows.")] = None,
    runs: int = 3,
    rounds: int = 6,
) -> None:
    def bench(name: str, own_sets: list[str]) -> Bench:
        return Bench(every[name], ModelFolder.open(twin if twin and every[name].is_twin else model), own_sets)

    if twin and ModelFolder.open(twin).settings["topics.topics"] != 1:
        raise typer.BadParameter(f"{twin} was not trained with --topics 1.", param_hint="--twin")
    sets, every = (
        [tuning, *test],
        {name: each for name, each in variants().items() if twin or not each.is_twin},
    )
    if unknown := set(row or ()) - set(every):
        raise typer.BadParameter(f"{unknown.pop()!r} is none of {list(every)}; 'no topics' needs --twin.")
    done = json.loads(results.read_bytes()) if results and results.exists() else {}
    for name in ["full", *(row or every)]:
        if name not in done:
            done[name] = list(bench(name, sets).runs(runs, rounds))
            if results:
                results.write_text(json.dumps(done), encoding="utf-8")

    seconds = search_seconds({name: bench(name, sets[-1:]) for name in every if name in done})
    table = [["", *(given.partition("=")[0] for given in sets), "speed"]]
    for name in seconds:
        scores = (f"{fmean(each):.2f} ±{pstdev(each):.2f}" for each in zip(*done[name], strict=True))
        table.append([name, *scores, f"{seconds['full'] / seconds[name]:.2f}"])
    print(format_table(table))


if __name__ == "__main__":
    typer.run(main)
