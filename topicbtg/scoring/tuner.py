"""`tune`: fits a system's weights to a tuning set and stores them in the model folder."""

from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from topicbtg.cluster.checks import model_workers
from topicbtg.cluster.workers import require_cluster
from topicbtg.data.arguments import checks_arguments
from topicbtg.data.errors import InputError
from topicbtg.data.files.atomic import replacing
from topicbtg.data.progress import Reporter
from topicbtg.decoder.defaults import DEFAULT_BEAM, DEFAULT_SPAN_LIMIT, DEFAULT_SYSTEM
from topicbtg.decoder.weights import reserved_weights, write_weights
from topicbtg.model_folder import ModelFolder
from topicbtg.options import (
    PathLike,
    path_list,
    require_new_outputs,
    require_range,
    require_seed,
    thread_count,
)
from topicbtg.reports.tuning_progress import round_line, tuning_plot
from topicbtg.scoring.calibration import store_calibration
from topicbtg.scoring.encoded_set import EncodedSet
from topicbtg.scoring.objective import Objective
from topicbtg.scoring.overlap import count_overlap
from topicbtg.scoring.replay import FEWEST_LINES, replayed, tied_to_lm, tuned_for_learning, with_tied_features
from topicbtg.scoring.set_files import read_set
from topicbtg.scoring.tuned_weights import TunedWeights
from topicbtg.translation.given_files import document_names, read_stop_words, read_topic_shares
from topicbtg.translation.loaded_system import LoadedSystem
from topicbtg.translation.phrase_features import PhraseFeature, PhraseFeatures
from topicbtg.translation.pipeline import Additions, Pipeline, TextSteps, choose_pruning
from topicbtg.translation.python_rescorers import CandidateScorer, PythonRescorer, require_no_python_rescorer
from topicbtg.tuning.checkpoints import Checkpoints
from topicbtg.tuning.loop import Trial, TuningSettings, tune_weights
from topicbtg.tuning.nbest import NbestLists


@checks_arguments
def tune(
    model: PathLike,
    *,
    source: PathLike | None = None,
    references: PathLike | Sequence[PathLike] = (),
    corpus: PathLike | Sequence[PathLike] = (),
    format: str | None = None,
    docs: PathLike | None = None,
    window: int | None = None,
    topic_shares: PathLike | None = None,
    system: str = DEFAULT_SYSTEM,
    metric: str = "bleu",
    tokenize: str | None = None,
    optimizer: str = "mert",
    runs: int = 1,
    rounds: int = TuningSettings.rounds,
    nbest: int = 100,
    beam: int = DEFAULT_BEAM,
    span_limit: int = DEFAULT_SPAN_LIMIT,
    all_bracketings: bool = False,
    stop_words: PathLike | None = None,
    resume: bool = False,
    features: Mapping[str, PhraseFeature] | None = None,
    rescorers: Mapping[str, CandidateScorer] | None = None,
    plot: PathLike | None = None,
    pretokenized: bool = False,
    encoding: str = "utf-8",
    cluster: str | None = None,
    threads: int | None = None,
    seed: int = 1,
    reporter: Reporter | None = None,
) -> TunedWeights:
    """Fits a system's weights to `metric` on a tuning set, and stores them in the model folder.

    Tuning starts from the system's default weights or, with `resume`, from the stored ones. After an interruption,
    the same call goes on from the last finished round. Added `features` and `rescorers` start at 0. The folder
    cannot hold them, so with any, nothing is stored and the weights are only returned.
    """
    reporter, threads = reporter or Reporter(), thread_count(threads)
    require_seed(seed)
    require_cluster(cluster)
    require_range("--nbest", nbest, 2, 10_000)
    require_range("--runs", runs, 1, 100)
    if plot is not None and Path(plot).suffix.lower() != ".svg":
        raise InputError(f"--plot writes SVG, but the file is {plot}. Give a name that ends in .svg.")
    if topic_shares is not None and window is not None:
        raise InputError(
            "--topic-shares are for documents, which --window does without. Give only one of them."
        )
    settings, pruning = (
        TuningSettings(optimizer=optimizer, rounds=rounds),
        choose_pruning(beam, span_limit, all_bracketings),
    )
    loaded = LoadedSystem(ModelFolder.open(Path(model)), system)
    inputs = [source, docs, topic_shares, stop_words, *path_list(references), *path_list(corpus)]
    require_new_outputs({"--plot": plot}, {"an input": inputs}, model)
    system = loaded.name
    path, is_extended = loaded.folder.weights_path(system), bool(features or rescorers)
    with nullcontext() if is_extended else reserved_weights(path):
        start = loaded.weights(reporter) if resume else loaded.default_weights
        tokenizer, _ = loaded.folder.tokenizers(pretokenized)
        stop_list = () if stop_words is None else read_stop_words(Path(stop_words), tokenizer, encoding)
        steps = TextSteps(loaded, pretokenized, stop_words=stop_list)
        added = PhraseFeatures(features, loaded, steps.lexicon) if features else None
        start |= dict.fromkeys(features or (), 0.0)
        judges = [PythonRescorer(rescorers, start, steps.writer, remember=True)] if rescorers else []
        start |= dict.fromkeys(rescorers or (), 0.0)
        if cluster is not None:
            require_no_python_rescorer(judges)
        languages = loaded.folder.language_tags
        text = read_set(
            source,
            references,
            docs,
            encoding,
            reporter,
            window,
            corpus=corpus,
            format=format,
            languages=languages,
        )
        if topic_shares is not None:
            names, topics = (
                document_names(None if docs is None else Path(docs), encoding),
                steps.reader.topic_model.topics,
            )
            shares = read_topic_shares(Path(topic_shares), len(text.document_starts), names, topics, encoding)
            text = replace(text, topic_shares=shares.tolist())
        objective = Objective(text.references, metric, tokenize, reporter)
        if notice := count_overlap(loaded.folder, text, pretokenized=pretokenized).notice("the tuning set"):
            reporter.notice(notice)
        pipeline = Pipeline.of(loaded, steps, start, pruning, Additions(phrase_features=added), judges)
        tuning_set, ratios = EncodedSet(pipeline, text, objective), tied_to_lm(start)

        # The plot is opened first, so that a bad path does not waste the tuning.
        with (
            nullcontext() if plot is None else replacing(Path(plot)) as drawing,
            model_workers(cluster, threads, loaded.folder) as workers,
        ):

            def weighted(values: NDArray[np.float64]) -> Pipeline:
                tried = dict(zip(start, values.tolist(), strict=True))
                return replace(
                    pipeline, weights=tried | {name: ratio * tried["lm"] for name, ratio in ratios.items()}
                )

            def decode(values: NDArray[np.float64]) -> NbestLists:
                lists = tuning_set.decode(weighted(values), nbest, workers.executor)
                return with_tied_features(lists, list(start), ratios)

            deciding = repr([loaded.version, text, pruning, nbest, steps.options, metric, tokenize])
            checkpoints = Checkpoints(decode, path.with_name(f".{system}.rounds"), deciding)

            def show(trial: Trial) -> None:
                line = round_line(trial, objective.metric.name, runs)
                reporter.notice(line + " (decoded before the interruption)" * checkpoints.was_stored)

            result = tune_weights(
                decode if is_extended else checkpoints,
                tuning_set.reference_ids,
                np.array(list(start.values())),
                settings=settings,
                runs=runs,
                seed=seed,
                threads=threads,
                reporter=reporter,
                metric=objective.metric.name,
                on_trial=show,
            )
            pipeline = weighted(result.weights)
            if ratios and len(text.source) >= FEWEST_LINES:
                with reporter.task("Tuning for corrections"):
                    replayed_set = EncodedSet(pipeline, text, objective, replayed(pipeline, text))
                    fitted = tuned_for_learning(
                        pipeline,
                        replayed_set,
                        settings,
                        workers.executor,
                        seed=seed,
                        threads=threads,
                        metric=objective.metric.name,
                    )
                pipeline = replace(pipeline, weights=fitted)
            tuned = replace(TunedWeights.of(result, start, objective), weights=dict(pipeline.weights))
            if not is_extended:
                with reporter.task("Calibrating confidence"):
                    store_calibration(pipeline, tuning_set, text, workers.executor)
                write_weights(path, tuned.weights, loaded.version, tuned.note(len(text.source)))
                checkpoints.discard()
            if drawing:
                title = f"Tuning {system} with {optimizer.upper()} on {len(text.source):,} lines"
                drawing.write(tuning_plot(result, tuned.metric, title))
        return tuned
