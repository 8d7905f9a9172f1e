"""`train`: runs the stages in order and publishes the model."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from topicbtg.cluster.workers import require_cluster
from topicbtg.data.arguments import checks_arguments
from topicbtg.data.errors import InputError, ModelError
from topicbtg.data.files.documents import require_equal_lengths
from topicbtg.data.files.lines import read_lines
from topicbtg.data.formats.input_file import InputFile
from topicbtg.data.progress import Reporter
from topicbtg.data.text.tokenizer import TOKENIZER_VERSION, Tokenizer
from topicbtg.decoder.systems import SYSTEMS
from topicbtg.model_folder import ModelFolder
from topicbtg.models.store.part import Part
from topicbtg.options import PathLike, path_list, require_seed, thread_count
from topicbtg.training.context import source_context
from topicbtg.training.embeddings import EmbeddingStages
from topicbtg.training.estimate import GivenFiles, Need, stage_needs
from topicbtg.training.given_table import GivenTable
from topicbtg.training.language_model import estimated_lm, given_lm
from topicbtg.training.links import aligned_links, given_links
from topicbtg.training.memory import memory_bytes, open_workspace
from topicbtg.training.parts import PartStore, building, publish
from topicbtg.training.phrases import extracted_phrases, forced_pairs
from topicbtg.training.raw_text import read_text
from topicbtg.training.reordering import reordering_model
from topicbtg.training.room import RoomCheck
from topicbtg.training.settings import TrainingSettings
from topicbtg.training.stages import Stages
from topicbtg.training.text import write_text
from topicbtg.training.topics import topic_pair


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
    """
    folder, reporter, threads = Path(model), reporter or Reporter(), thread_count(threads)
    require_seed(seed)
    require_cluster(cluster)
    limit = memory_bytes(memory_limit)
    chosen = TrainingSettings().changed(settings or {})
    tokenizers = Tokenizer(source_lang, pretokenized), Tokenizer(target_lang, pretokenized)
    languages = tokenizers[0].language, tokenizers[1].language
    if device != "cpu":
        from topicbtg.models.tbrae.training import require_device

        require_device(device)
    for option, path in (("--alignments", alignments), ("--lm", lm), ("--phrase-table", phrase_table)):
        if path is not None and not Path(path).exists():
            raise InputError(f"{option} {path}: no such file. Check the path.")
        if path is not None and not Path(path).is_file():
            raise InputError(
                f"{option} {path} is read twice, so it cannot be a pipe or a folder. Name a file."
            )
    docs_path = None if docs is None else Path(docs)
    raw = read_text(
        None if source is None else Path(source),
        None if target is None else Path(target),
        path_list(corpus),
        docs_path,
        path_list(mono),
        path_list(mono_docs),
        window,
        InputFile(None, format, encoding, source_lang, target_lang),
        reporter,
    )
    if alignments is not None:
        link_lines = sum(1 for _ in read_lines(Path(alignments), encoding))
        require_equal_lengths({str(source or "--corpus"): raw.source.lines, str(alignments): link_lines})

    with building(folder), open_workspace(folder, limit, threads, cluster) as workspace:
        table = None
        if phrase_table is not None:
            table = GivenTable(Path(phrase_table), tokenizers, encoding, chosen.phrases, workspace)
        given = GivenFiles(*(None if path is None else Path(path) for path in (alignments, lm, phrase_table)))

        def estimate() -> dict[str, Need]:
            return stage_needs(raw.size(tokenizers, chosen.text.max_length), chosen, given, workspace)

        store = PartStore(folder, reporter, RoomCheck(folder, estimate, limit, reporter))
        text = store.build(
            "text",
            "Tokenising",
            2,
            [raw.checksum(), *languages, "none" if pretokenized else str(TOKENIZER_VERSION)],
            asdict(chosen.text)
            | ({"window": window} if window else {})
            | ({"phrase_table": table.checksum} if table else {})
            | ({"given_links": True} if alignments is not None else {}),
            lambda into, advance: write_text(
                into,
                raw,
                tokenizers,
                chosen.text.max_length,
                window,
                workspace,
                advance,
                table.words() if table else ([], []),
                alignments is not None,
            ),
        )
        _explain_text(text, chosen, reporter)
        stages = Stages(store, text, languages, chosen, seed, workspace, reporter, pretokenized)
        parts = {"text": text}
        # The user's own files come first, so that a fault in one is found at once.
        if alignments is not None:
            parts["links"] = given_links(stages, Path(alignments), encoding)
        parts["lm"] = estimated_lm(stages) if lm is None else given_lm(stages, Path(lm))
        links = parts["links"] = parts.get("links") or aligned_links(stages)
        parts["phrases"] = table.phrases(stages) if table else extracted_phrases(stages, links)
        parts["forced"] = forced_pairs(stages, links)
        parts["source-topics"], parts["target-topics"] = source_topics, target_topics = topic_pair(stages)
        parts["reordering"] = reordering_model(stages, links)
        parts["topic-reordering"] = reordering_model(
            stages, links, source_topics, document_topics=True, word_topics=True
        )
        embeddings = EmbeddingStages(
            stages, links, parts["forced"], (source_topics, target_topics), device, threads
        )
        parts["initial-embeddings"] = embeddings.brae()
        parts["embeddings"] = embeddings.tbrae(parts["initial-embeddings"])
        if (tokens := int(text.report["source_tokens"])) >= chosen.context.min_tokens:
            parts["context"] = source_context(stages, links, parts["forced"], source_topics, device)
        else:
            reporter.notice(
                f"The source text has {tokens:,} tokens and the source-context network needs "
                f"{chosen.context.min_tokens:,}, so the system full does without it."
            )
        _explain_limits(parts, reporter)
        parts |= _experiment_parts(folder, parts)
        tags = tokenizers[0].tag, tokenizers[1].tag
        publish(
            ModelFolder(folder, *languages, pretokenized, {"seed": seed, **chosen.by_name()}, parts, tags)
        )


def _experiment_parts(folder: Path, parts: Mapping[str, Part]) -> dict[str, Part]:
    """What `experiment` has added. It may have taken hours, and holds while the parts under it are the same."""
    with suppress(ModelError):
        old = ModelFolder.open(folder).parts
        if all(name in old and old[name].folder == part.folder for name, part in parts.items()):
            # An optional part that this run left out is still training's own.
            own = {*parts, *SYSTEMS["full"].parts}
            added = {name: part for name, part in old.items() if name not in own}
            for part in added.values():
                part.verify()
            return added
    return {}


def _explain_text(text: Part, settings: TrainingSettings, reporter: Reporter) -> None:
    report = text.report
    if report["skipped_empty"] or report["skipped_long"]:
        reporter.notice(
            f"Using {report['pairs']:,} pairs. Skipped {report['skipped_empty']:,} with an empty side and "
            f"{report['skipped_long']:,} with over {settings.text.max_length} tokens on a side."
        )
    if report["documents"] == 1:
        reporter.notice("The text is one document, so the topic features cannot learn how documents differ.")
    elif report["documents"] < settings.topics.topics:
        reporter.notice(
            f"There are {settings.topics.topics} topics for only {report['documents']} documents, so the topic "
            f"features can tell little about new ones. Try --topics {max(int(report['documents']) // 4, 2)}."
        )


def _explain_limits(parts: Mapping[str, Part], reporter: Reporter) -> None:
    if not parts["source-topics"].report["content_words"]:
        reporter.notice(
            "No source word is frequent enough to carry a topic, so every document gets neutral topics."
        )
    if not parts["reordering"].report["inverted"]:
        reporter.notice(
            "No two phrases swap in the training text, so no reordering can be learnt, by topic or not."
        )
    if not parts["forced"].report["pairs"]:
        reporter.notice(
            "No phrase pair recurs in the training text, so the phrase embeddings have learnt nothing."
        )
