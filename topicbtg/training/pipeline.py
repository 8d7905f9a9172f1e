"""`train`: runs the stages in order and publishes the model."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

from topicbtg.cluster.workers import require_cluster
from topicbtg.data.arguments import checks_arguments
from topicbtg.data.errors import InputError, ModelError
from topicbtg.data.files.documents import require_equal_lengths
from topicbtg.data.files.lines import read_lines
from topicbtg.data.formats.input_file import InputFile
from topicbtg.data.progress import Advance, Reporter
from topicbtg.data.terms.translation_memory import memory_key
from topicbtg.data.text.tokenizer import TOKENIZER_VERSION, Tokenizer
from topicbtg.decoder.defaults import DEFAULT_SYSTEM
from topicbtg.decoder.systems import SYSTEMS
from topicbtg.learning.store import CorrectionStore
from topicbtg.model_folder import ModelFolder
from topicbtg.models.store.model_files import CORRECTIONS
from topicbtg.models.store.part import Part
from topicbtg.models.store.workspace import Workspace
from topicbtg.options import (
    PathLike,
    optional_path,
    path_list,
    require_documents_for_shares,
    require_seed,
    thread_count,
)
from topicbtg.training.context import networks, sized_for_target
from topicbtg.training.embeddings import EmbeddingStages
from topicbtg.training.estimate import GivenFiles, Need, stage_needs
from topicbtg.training.given_table import GivenTable
from topicbtg.training.language_model import estimated_lm, given_lm
from topicbtg.training.links import aligned_links, given_links
from topicbtg.training.memory import memory_bytes, open_workspace
from topicbtg.training.parts import PartStore, Report, building, publish
from topicbtg.training.phrases import extracted_phrases, forced_pairs
from topicbtg.training.raw_text import RawText, read_text
from topicbtg.training.recall_index import recall_index
from topicbtg.training.reordering import reordering_model
from topicbtg.training.room import RoomCheck
from topicbtg.training.settings import TrainingSettings
from topicbtg.training.stages import Stages
from topicbtg.training.text import write_text
from topicbtg.training.topics import given_topics, no_topics, side_topics, suitable_topic_count, topic_pair
from topicbtg.translation.given_files import document_names, read_stop_words, read_topic_shares

TRAINED_SYSTEMS = ("baseline", "topics", "full")


@checks_arguments
def train(
    model: PathLike,
    *,
    source_lang: str,
    target_lang: str,
    source: PathLike | None = None,
    target: PathLike | None = None,
    corpus: PathLike | Sequence[PathLike] = (),
    format: str | None = None,
    docs: PathLike | None = None,
    window: int | None = None,
    mono: PathLike | Sequence[PathLike] = (),
    mono_docs: PathLike | Sequence[PathLike] = (),
    alignments: PathLike | None = None,
    lm: PathLike | None = None,
    phrase_table: PathLike | None = None,
    system: str = DEFAULT_SYSTEM,
    stop_words: PathLike | None = None,
    target_stop_words: PathLike | None = None,
    topic_shares: PathLike | None = None,
    pretokenized: bool = False,
    encoding: str = "utf-8",
    settings: Mapping[str, Any] | None = None,
    device: str = "cpu",
    memory_limit: int | str | None = None,
    cluster: str | None = None,
    threads: int | None = None,
    seed: int = 1,
    reporter: Reporter | None = None,
) -> None:
    """Trains a model folder from parallel text. Stages that are already there and unchanged are kept.

    `settings` changes defaults by name, such as `{"topics.topics": 50}`; docs/train.md lists them.
    `system` limits the work to what `baseline` or `topics` needs, and a later call adds the rest.
    """
    folder, reporter, threads = Path(model), reporter or Reporter(), thread_count(threads)
    require_seed(seed)
    require_cluster(cluster)
    if system not in TRAINED_SYSTEMS:
        raise InputError(
            f"train builds no --system {system!r}. Choose from {', '.join(TRAINED_SYSTEMS)}; "
            "`experiment` builds the others."
        )
    require_documents_for_shares(topic_shares, window)
    limit = memory_bytes(memory_limit)
    chosen = TrainingSettings().changed(settings or {})
    tokenizers = Tokenizer(source_lang, pretokenized), Tokenizer(target_lang, pretokenized)
    languages = tokenizers[0].language, tokenizers[1].language
    if device != "cpu":
        from topicbtg.models.tbrae.training import require_device

        require_device(device)
    given = GivenFiles(*map(optional_path, (alignments, lm, phrase_table)))
    _require_regular_files(given)
    raw = read_text(
        optional_path(source),
        optional_path(target),
        path_list(corpus),
        optional_path(docs),
        path_list(mono),
        path_list(mono_docs),
        window,
        InputFile(None, format, encoding, source_lang, target_lang),
        reporter,
        _corrections(folder, languages, not (alignments or phrase_table or topic_shares), reporter),
    )
    source_list, target_list = (
        None if path is None else read_stop_words(Path(path), tokenizer, encoding)
        for path, tokenizer in zip((stop_words, target_stop_words), tokenizers, strict=True)
    )
    has_topic_count = "topics.topics" in (settings or {})
    shares = None
    if topic_shares is not None:
        names, count = document_names(optional_path(docs), encoding), len(raw.document_starts)
        wanted = chosen.topics.topics if has_topic_count else None
        shares = read_topic_shares(Path(topic_shares), count, names, wanted, encoding)
        chosen = chosen.changed({"topics.topics": shares.shape[1]})
    if given.alignments:
        link_lines = sum(1 for _ in read_lines(given.alignments, encoding))
        require_equal_lengths({str(source or "--corpus"): raw.source.lines, str(alignments): link_lines})

    with building(folder), open_workspace(folder, limit, threads, cluster) as workspace:
        table = None
        if given.phrase_table:
            table = GivenTable(given.phrase_table, tokenizers, encoding, chosen.phrases, workspace)
        estimate = partial(_needs, raw, tokenizers, chosen, given, workspace, system)
        store = PartStore(folder, reporter, RoomCheck(folder, estimate, limit, reporter))
        text = _text_part(store, raw, tokenizers, chosen, window, table, bool(given.alignments), workspace)
        if shares is None and not has_topic_count:
            chosen = chosen.changed({"topics.topics": suitable_topic_count(text)})
        chosen = sized_for_target(chosen, settings or {}, text.report["source_tokens"])
        _explain_text(text, chosen, system, reporter)
        stop_lists = source_list, target_list
        stages = Stages(store, text, languages, chosen, seed, workspace, reporter, pretokenized, stop_lists)
        parts = _phrase_model_parts(stages, given, table, encoding)
        links = parts["links"]
        if system == "full":
            parts["memory"] = recall_index(stages, raw)
        parts["reordering"] = reordering_model(stages, links)
        if system != "baseline":
            parts["forced"] = forced_pairs(stages, links)
            if shares is None:
                topics = topic_pair(stages)
            else:
                topics = given_topics(stages, shares, raw.document_starts), side_topics(stages, "target")
            parts |= topic_parts(stages, links, parts["forced"], topics, system == "full", device, threads)
        _explain_limits(parts, reporter)
        if system != "full" and _holds_already(folder, parts):
            return
        if system == "baseline":
            parts["source-topics"] = no_topics(folder, chosen.topics)
        if system != "full":
            reporter.notice(
                f"The model is built for --system {system}. Rerun without that option to add the rest."
            )
        parts |= _experiment_parts(folder, parts)
        own = {"stop_words": stop_words, "target_stop_words": target_stop_words, "topic_shares": topic_shares}
        recorded = {"seed": seed, **chosen.by_name(), **{f"given.{name}": True for name in own if own[name]}}
        tags = tokenizers[0].tag, tokenizers[1].tag
        publish(ModelFolder(folder, *languages, pretokenized, recorded, parts, tags))


def _require_regular_files(given: GivenFiles) -> None:
    for option, path in (
        ("--alignments", given.alignments),
        ("--lm", given.lm),
        ("--phrase-table", given.phrase_table),
    ):
        if path is not None and not path.exists():
            raise InputError(f"{option} {path}: no such file. Check the path.")
        if path is not None and not path.is_file():
            raise InputError(
                f"{option} {path} is read twice, so it cannot be a pipe or a folder. Name a file."
            )


def _needs(
    raw: RawText,
    tokenizers: tuple[Tokenizer, Tokenizer],
    settings: TrainingSettings,
    given: GivenFiles,
    workspace: Workspace,
    system: str,
) -> dict[str, Need]:
    """The estimate for each stage that will run."""
    needs = stage_needs(raw.size(tokenizers, settings.text.max_length), settings, given, workspace)
    unneeded = ("forced", "source-topics") if system == "baseline" else ()
    return {name: need for name, need in needs.items() if name not in unneeded}


def _text_part(
    store: PartStore,
    raw: RawText,
    tokenizers: tuple[Tokenizer, Tokenizer],
    settings: TrainingSettings,
    window: int | None,
    table: GivenTable | None,
    has_given_links: bool,
    workspace: Workspace,
) -> Part:
    """The first stage, which tokenises the text. Every other stage reads its part."""

    def make(into: Path, advance: Advance) -> Report:
        longest, more_words = settings.text.max_length, table.words() if table else ([], [])
        return write_text(
            into, raw, tokenizers, longest, window, workspace, advance, more_words, has_given_links
        )

    rules = "none" if tokenizers[0].pretokenized else str(TOKENIZER_VERSION)
    inputs = [raw.checksum(), *(tokenizer.language for tokenizer in tokenizers), rules]
    deciding = (
        asdict(settings.text)
        | ({"window": window} if window else {})
        | ({"phrase_table": table.checksum} if table else {})
        | ({"given_links": True} if has_given_links else {})
    )
    return store.build("text", "Tokenising", 2, inputs, deciding, make)


def _phrase_model_parts(
    stages: Stages, given: GivenFiles, table: GivenTable | None, encoding: str
) -> dict[str, Part]:
    """The text, word links, language model and phrase table, of which the user may bring the last three."""
    parts = {"text": stages.text}
    # The user's own files come first, so that a fault in one is found at once.
    if given.alignments:
        parts["links"] = given_links(stages, given.alignments, encoding)
    parts["lm"] = given_lm(stages, given.lm) if given.lm else estimated_lm(stages)
    links = parts["links"] = parts.get("links") or aligned_links(stages)
    parts["phrases"] = table.phrases(stages) if table else extracted_phrases(stages, links)
    return parts


def topic_parts(
    stages: Stages,
    links: Part,
    forced: Part,
    topics: tuple[Part, Part],
    with_context: bool,
    device: str,
    threads: int,
) -> dict[str, Part]:
    """The topic models, and the parts that are trained on them."""
    parts = {"source-topics": topics[0], "target-topics": topics[1]}
    parts["topic-reordering"] = reordering_model(
        stages, links, topics[0], document_topics=True, word_topics=True
    )
    embeddings = EmbeddingStages(stages, links, forced, topics, device, threads)
    parts["initial-embeddings"] = embeddings.brae()
    parts["embeddings"] = embeddings.tbrae(parts["initial-embeddings"])
    tokens, needed = int(stages.text.report["source_tokens"]), stages.settings.context.min_tokens
    if with_context and tokens >= needed:
        parts["context"] = networks(stages, links, forced, topics[0], device, threads)
    elif with_context:
        stages.reporter.notice(
            f"The source text has {tokens:,} tokens and the source-context network needs {needed:,}, so the "
            "system full does without it."
        )
    return parts


def _holds_already(folder: Path, parts: Mapping[str, Part]) -> bool:
    """Whether the published model has all these parts. Training for one system then keeps the others' parts."""
    with suppress(ModelError):
        old = ModelFolder.open(folder).parts
        return all(name in old and old[name].folder == part.folder for name, part in parts.items())
    return False


def _corrections(
    folder: Path, languages: tuple[str, str], can_be_used: bool, reporter: Reporter
) -> list[tuple[str, str, str]]:
    """The newest correction of each source and context, to train on after the user's text."""
    stored = CorrectionStore(folder / CORRECTIONS, *languages).corrections()
    newest = {
        (memory_key(each.source), each.context): (each.source, each.target, each.context) for each in stored
    }
    if newest and can_be_used:
        reporter.notice(f"Also training on the {len(newest):,} corrections in {folder / CORRECTIONS}.")
    elif newest:
        reporter.notice(
            "The corrections still count, but your own links, phrases or shares keep them out of training."
        )
    return list(newest.values()) if can_be_used else []


def _experiment_parts(folder: Path, parts: Mapping[str, Part]) -> dict[str, Part]:
    """The parts that `experiment` has added. They may have taken hours, so they stay if their inputs have."""
    with suppress(ModelError):
        if _holds_already(folder, parts):
            old = ModelFolder.open(folder).parts
            # An optional part that this run left out is still training's own.
            own = {*parts, "memory", *SYSTEMS["full"].parts}
            added = {name: part for name, part in old.items() if name not in own}
            for part in added.values():
                part.verify()
            return added
    return {}


def _explain_text(text: Part, settings: TrainingSettings, system: str, reporter: Reporter) -> None:
    report = text.report
    if report["skipped_empty"] or report["skipped_long"]:
        reporter.notice(
            f"Using {report['pairs']:,} pairs. Skipped {report['skipped_empty']:,} with an empty side and "
            f"{report['skipped_long']:,} with over {settings.text.max_length} tokens on a side."
        )
    if system == "baseline":
        return
    if report["documents"] == 1:
        reporter.notice("The text is one document, so the topic features cannot learn how documents differ.")
    elif report["documents"] < settings.topics.topics:
        reporter.notice(
            f"There are {settings.topics.topics} topics for only {report['documents']} documents, so the topic "
            f"features can tell little about new ones. Without --topics there would be {suitable_topic_count(text)}."
        )


def _explain_limits(parts: Mapping[str, Part], reporter: Reporter) -> None:
    if "embeddings" in parts and not parts["source-topics"].report["content_words"]:
        reporter.notice(
            "No source word is frequent enough to carry a topic, so every document gets neutral topics."
        )
    if not parts["reordering"].report["inverted"]:
        reporter.notice(
            "No two phrases swap in the training text, so no reordering can be learnt, by topic or not."
        )
    if "forced" in parts and not parts["forced"].report["pairs"]:
        reporter.notice(
            "No phrase pair recurs in the training text, so the phrase embeddings have learnt nothing."
        )
