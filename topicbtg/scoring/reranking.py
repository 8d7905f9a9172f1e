"""Tunes weights on n-best lists from any decoder, and picks translations from such lists."""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from topicbtg.data.errors import InputError
from topicbtg.data.files.atomic import replacing
from topicbtg.data.files.documents import require_equal_lengths
from topicbtg.data.files.lines import read_lines
from topicbtg.data.progress import Reporter
from topicbtg.data.text.word_ids import offsets_of
from topicbtg.options import require_new_outputs, require_range, require_seed, thread_count
from topicbtg.reports.tuning_progress import round_line
from topicbtg.scoring.moses_nbest import MosesLists, list_weights_text, read_list_weights, read_nbest
from topicbtg.scoring.objective import Objective
from topicbtg.scoring.tuned_weights import TunedWeights
from topicbtg.tuning.loop import tune_weights
from topicbtg.tuning.nbest import NbestLists
from topicbtg.tuning.settings import TuningSettings


def tune_on_lists(
    paths: Sequence[Path],
    references: Sequence[Path],
    output: Path | None,
    *,
    metric: str,
    tokenize: str | None,
    optimizer: str,
    runs: int,
    resume: bool,
    encoding: str,
    threads: int | None,
    seed: int,
    reporter: Reporter,
) -> TunedWeights:
    """Fits a weight to each feature of the n-best lists, and writes the weights to `output`.

    Tuning starts from the weights behind the lists' own scores or, with `resume`, from those in `output`.
    """
    require_seed(seed)
    require_range("--runs", runs, 1, 100)
    settings, threads = TuningSettings(optimizer=optimizer), thread_count(threads)
    if not references:
        raise InputError("Give at least one --reference.")
    if resume and output is None:
        raise InputError("With --nbest-input, --resume starts from the weights in --output. Give that file.")
    require_new_outputs({"--output": output}, {"an input": [*paths, *references]})
    texts = [list(read_lines(path, encoding)) for path in references]
    require_equal_lengths({str(path): len(lines) for path, lines in zip(references, texts, strict=True)})
    if not any(line.strip() for lines in texts for line in lines):
        raise InputError(f"{references[0]} has no text. Give a reference for each line of the lists.")
    objective = Objective(texts, metric, tokenize, reporter)
    lists = read_nbest(paths, encoding, len(texts[0]))
    _note_missing(lists, reporter)
    start = _weights_for(lists, output, reporter) if resume and output else _implied_weights(lists)

    encoded = [objective.metric.encode(text) for text in lists.texts]
    words = np.fromiter(chain.from_iterable(encoded), np.uint32)
    unscored = NbestLists(
        lists.line_offsets, offsets_of(list(map(len, encoded))), words, lists.features, 0, 0
    )
    del encoded

    def choose(weights: NDArray[np.float64]) -> NbestLists:
        bleu, score = objective.scores(lists.best_texts(weights))
        return replace(unscored, bleu=bleu, score=score)

    with nullcontext() if output is None else replacing(output) as file:
        result = tune_weights(
            choose,
            objective.metric.reference_ids,
            start,
            settings=settings,
            runs=runs,
            seed=seed,
            threads=threads,
            reporter=reporter,
            metric=objective.metric.name,
            has_fixed_lists=True,
            on_trial=lambda trial: reporter.notice(round_line(trial, objective.metric.name, runs)),
        )
        tuned = TunedWeights.of(result, lists.names, objective)
        if file:
            file.write(list_weights_text(tuned.weights, tuned.note(len(texts[0]))))
    return tuned


def rerank(path: Path | None, weights: Path, encoding: str, reporter: Reporter) -> list[str]:
    """The best candidate of each line."""
    lists = read_nbest([path], encoding)
    _note_missing(lists, reporter)
    return lists.best_texts(_weights_for(lists, weights, reporter))


def _implied_weights(lists: MosesLists) -> NDArray[np.float64]:
    """The weights that best explain the decoder's scores, by least squares. An added feature gets about 0."""
    firsts = np.repeat(lists.line_offsets[:-1], np.diff(lists.line_offsets))
    gaps = lists.totals - lists.totals[firsts]
    known = np.isfinite(gaps)
    differences = (lists.features - lists.features[firsts])[known].astype(np.float64)
    return np.linalg.lstsq(differences, gaps[known], rcond=1e-6)[0].astype(np.float64)


def _weights_for(lists: MosesLists, path: Path, reporter: Reporter) -> NDArray[np.float64]:
    weights = read_list_weights(path)
    unweighted = [name for name in lists.names if name not in weights]
    if unweighted == lists.names:
        raise InputError(f"{path} has no weight for any feature of the lists, which are {_some(unweighted)}.")
    if unweighted:
        reporter.notice(f"{path} has no weight for {_some(unweighted)}, so 0 is used.")
    if unused := [name for name in weights if name not in lists.names]:
        reporter.notice(f"{path} has a weight for {_some(unused)}, which no candidate has.")
    return np.array([weights.get(name, 0.0) for name in lists.names])


def _note_missing(lists: MosesLists, reporter: Reporter) -> None:
    if lists.missing_lines:
        reporter.notice(
            f"The lists have no candidate for {lists.missing_lines:,} of {len(lists.line_offsets) - 1:,} lines, "
            "which count as empty."
        )


def _some(names: Sequence[str]) -> str:
    return ", ".join(names[:10]) + " and more" * (len(names) > 10)
