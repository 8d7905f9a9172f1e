"""`tune`: fits a system's weights to a tuning set and stores them in the model folder."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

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
    optional_path,
    path_list,
    require_documents_for_shares,
    require_new_outputs,
    require_range,
    require_seed,
    thread_count,
)
from topicbtg.reports.tuning_progress import tuning_plot
from topicbtg.scoring.calibration import store_calibration
from topicbtg.scoring.fitting import Fitting
from topicbtg.scoring.objective import Objective
from topicbtg.scoring.overlap import count_overlap
from topicbtg.scoring.set_files import read_set, with_topic_shares
from topicbtg.scoring.tuned_weights import TunedWeights
from topicbtg.translation.loaded_system import LoadedSystem
from topicbtg.translation.opening import python_features, stop_list_of
from topicbtg.translation.phrase_features import PhraseFeature
from topicbtg.translation.pipeline import Additions, Pipeline, choose_pruning
from topicbtg.translation.python_rescorers import CandidateScorer, require_no_python_rescorer
from topicbtg.translation.text_steps import TextSteps
from topicbtg.tuning.loop import TuningSettings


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
    require_documents_for_shares(topic_shares, window)
    settings = TuningSettings(optimizer=optimizer, rounds=rounds)
    # A beam of 1 leaves one candidate for each line, which says nothing about the weights.
    pruning = choose_pruning(2 if beam == 1 else beam, span_limit, all_bracketings)
    folder = ModelFolder.open(Path(model))
    loaded = LoadedSystem(folder, system)
    inputs = [source, docs, topic_shares, stop_words, *path_list(references), *path_list(corpus)]
    require_new_outputs({"--plot": plot}, {"an input": inputs}, model)
    path, is_stored = folder.weights_path(loaded.name), not (features or rescorers)
    with ExitStack() as stack:
        if is_stored:
            stack.enter_context(reserved_weights(path))
        start = loaded.weights(reporter) if resume else loaded.default_weights
        stop_list = stop_list_of(stop_words, folder, pretokenized, encoding)
        steps = TextSteps(loaded, pretokenized, stop_words=stop_list)
        added, later = python_features(features, rescorers, loaded, steps, remember=True)
        start |= dict.fromkeys([*(features or ()), *(rescorers or ())], 0.0)
        if cluster is not None:
            require_no_python_rescorer(later)

        tags = folder.language_tags
        text = read_set(
            source, references, docs, encoding, reporter, window, corpus=corpus, format=format, languages=tags
        )
        if topic_shares is not None:
            topics = steps.reader.topic_model.topics
            text = with_topic_shares(text, Path(topic_shares), optional_path(docs), topics, encoding)
        objective = Objective(text.references, metric, tokenize, reporter)
        if notice := count_overlap(folder, text, pretokenized=pretokenized).notice("the tuning set"):
            reporter.notice(notice)

        # The plot is opened first, so that a bad path does not waste the tuning.
        drawing = None if plot is None else stack.enter_context(replacing(Path(plot)))
        fitting = Fitting(
            start=Pipeline.of(loaded, steps, start, pruning, Additions(phrase_features=added), later),
            text=text,
            objective=objective,
            settings=settings,
            nbest=nbest,
            runs=runs,
            seed=seed,
            threads=threads,
            executor=stack.enter_context(model_workers(cluster, threads, folder)).executor,
            reporter=reporter,
        )
        checkpoints = fitting.checkpoints(path.with_name(f".{loaded.name}.rounds"))
        result = fitting.main_rounds(checkpoints if is_stored else None)
        tuned = TunedWeights.of(result, start, objective)
        tuned = replace(tuned, weights=fitting.replay(tuned.weights))
        if is_stored:
            evidence, qualities = fitting.calibration_data(tuned.weights)
            write_weights(path, tuned.weights, loaded.version, tuned.note(len(text.source)))
            # Only now, so that weights which could not be replaced keep their own calibration.
            store_calibration(loaded, evidence, qualities)
            checkpoints.discard()
        if drawing:
            title = f"Tuning {loaded.name} with {optimizer.upper()} on {len(text.source):,} lines"
            drawing.write(tuning_plot(result, tuned.metric, title))
    return tuned
