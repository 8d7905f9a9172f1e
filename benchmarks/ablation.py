"""`full` with each feature taken out in turn and the rest tuned again: BLEU, and the time to translate."""

import json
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
from topicbtg.experiment.control import exchange_topics
from topicbtg.experiment.texts import parse_test_set, read_texts
from topicbtg.loaded_system import LoadedSystem
from topicbtg.model_folder import ModelFolder
from topicbtg.reference_set import ReferenceSet
from topicbtg.tuning.loop import TuningSettings, tune_weights
from topicbtg.tuning.nbest import NbestLists

FULL = SYSTEMS["full"]


@dataclass(frozen=True)
class Variant:
    system: System
    optimizer: str = "mert"
    other_topics: bool = False


def without(*endings: str, adding: Mapping[str, float] | None = None) -> System:
    kept = {name: weight for name, weight in FULL.default_weights.items() if not name.endswith(endings)}
    return replace(FULL, default_weights=kept | dict(adding or {}))


def variants() -> dict[str, Variant]:
    small, weights = FULL.fallback, FULL.default_weights
    assert small
    choice_only = {**small.default_weights, "context_choice": weights["context_choice"]}
    unsmoothed = {name: weights[f"{name}_smoothed"] for name in ("direct", "inverse")}
    return {
        "full": Variant(FULL),
        "no context network": Variant(small),
        "no order head": Variant(replace(FULL, default_weights=choice_only, words_per_unlinked=0)),
        "no choice head": Variant(without("context_choice")),
        "no orientations": Variant(without("_before", "_after")),
        "no MaxEnt": Variant(without("reordering")),
        "no cosines": Variant(replace(without("_cosine"), embeddings=None)),
        "no smoothing": Variant(without("_smoothed", adding=unsmoothed)),
        "no source rewriting": Variant(replace(FULL, rewrites_source=False)),
        "another document's topics": Variant(FULL, other_topics=True),
        "tuned by MIRA": Variant(FULL, optimizer="mira"),
    }


def runs_of(
    variant: Variant, folder: ModelFolder, sets: list[str], seeds: range, rounds: int
) -> Iterator[list[float]]:
    """For each seed: BLEU on each set, then the CPU seconds of decoding the last."""
    SYSTEMS["variant"] = variant.system
    loaded = LoadedSystem(folder, "variant")
    codec, start = loaded.codec(), loaded.default_weights
    texts = read_texts([parse_test_set(given) for given in sets], "utf-8", Reporter())
    encoded = [ReferenceSet(codec, text.text) for text in texts]
    for each in encoded if variant.other_topics else ():
        each.documents = exchange_topics(each.documents, codec.topic_model, 1)

    with ThreadPoolExecutor(1) as executor:

        def decode(values: NDArray[np.float64], which: int = 0, nbest: int = 100) -> NbestLists:
            decoder = loaded.decoder(dict(zip(start, values.tolist(), strict=True)), Pruning.for_beam())
            return encoded[which].decode(decoder, nbest, executor)

        values = np.array(list(start.values()))
        first_lists = decode(values)
        for seed in seeds:
            tuned = tune_weights(
                lambda tried: first_lists if np.array_equal(tried, values) else decode(tried),
                encoded[0].reference_ids,
                values,
                settings=TuningSettings(variant.optimizer, rounds),
                runs=1,
                seed=seed,
                threads=1,
                reporter=Reporter(),
            )
            scores = [tuned.bleu]
            for which in range(1, len(encoded)):
                started = time.process_time()
                scores.append(decode(tuned.weights, which, 1).bleu)
            yield [*scores, time.process_time() - started]


def main(
    model: Annotated[Path, typer.Option()],
    tuning: Annotated[str, typer.Option(help="NAME=SOURCE,REFERENCE,docs=FILE")],
    test: Annotated[list[str], typer.Option(help="The same form. Speed is measured on the last.")],
    row: Annotated[list[str] | None, typer.Option(help="Run only these, beside those in --results.")] = None,
    results: Annotated[Path | None, typer.Option(help="A JSON file that keeps finished rows.")] = None,
    runs: int = 3,
    rounds: int = 6,
) -> None:
    folder, sets, every = ModelFolder.open(model), [tuning, *test], variants()
    done = json.loads(results.read_bytes()) if results and results.exists() else {}
    for name in ["full", *(row or every)]:
        if name not in done:
            done[name] = list(runs_of(every[name], folder, sets, range(1, runs + 1), rounds))
            if results:
                results.write_text(json.dumps(done), encoding="utf-8")

    table = [["", *(given.partition("=")[0] for given in sets), "speed"]]
    for name in filter(done.__contains__, every):
        *scores, seconds = zip(*done[name], strict=True)
        speed = min(run[-1] for run in done["full"]) / min(seconds)
        table.append([name, *(f"{fmean(each):.2f} ±{pstdev(each):.2f}" for each in scores), f"{speed:.2f}"])
    print(format_table(table))


if __name__ == "__main__":
    typer.run(main)
