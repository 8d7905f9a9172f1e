from pathlib import Path
from typing import Annotated

from typer import Option

import topicbtg
from topicbtg.cli import shared
from topicbtg.cli.terminal import TerminalReporter
from topicbtg.decoder.defaults import DEFAULT_SYSTEM


def train(
    model: shared.Model,
    source_lang: Annotated[str, Option(metavar="CODE", help="The source language, such as zh.")],
    target_lang: Annotated[str, Option(metavar="CODE", help="The target language, such as en.")],
    source: shared.Source = None,
    target: Annotated[Path | None, Option(metavar="FILE", help="Its translation, line by line.")] = None,
    corpus: shared.Corpus = None,
    format: shared.Format = None,
    docs: shared.Docs = None,
    window: shared.Window = None,
    mono: Annotated[
        list[Path] | None, Option(metavar="FILE", help="More target text for the language model.")
    ] = None,
    mono_docs: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="Document ids for each --mono, to add it to the target's topics."),
    ] = None,
    alignments: Annotated[
        Path | None, Option(metavar="FILE", help="Your own word links, such as `0-0 1-2`.")
    ] = None,
    lm: Annotated[
        Path | None, Option(metavar="FILE", help="Your own language model, ARPA or KenLM binary.")
    ] = None,
    phrase_table: Annotated[
        Path | None, Option(metavar="FILE", help="Your own phrase table, in Moses's text format.")
    ] = None,
    system: Annotated[
        str,
        Option(metavar="NAME", help="Build only what baseline or topics needs; a later run adds the rest."),
    ] = DEFAULT_SYSTEM,
    stop_words: Annotated[
        Path | None,
        Option(metavar="FILE", help="Source words that carry no topic, in place of the bundled list."),
    ] = None,
    target_stop_words: Annotated[Path | None, Option(metavar="FILE", help="The same for the target.")] = None,
    topic_shares: shared.TopicShares = None,
    topics: Annotated[
        int | None,
        Option(
            metavar="N",
            help="The number of topics; 1 turns them off.  [default: one for every 4 documents, up to 30]",
        ),
    ] = None,
    changes: Annotated[
        list[str] | None, Option("--set", metavar="NAME=VALUE", help="Change a setting, such as lm.order=4.")
    ] = None,
    device: shared.Device = "cpu",
    pretokenized: shared.Pretokenized = False,
    encoding: shared.Encoding = "utf-8",
    memory_limit: shared.MemoryLimit = None,
    cluster: shared.Cluster = None,
    threads: shared.Threads = None,
    seed: shared.Seed = 1,
) -> None:
    """Train a model from parallel text. Rerun the same command to resume.

    Example: topicbtg train --model m --source-lang zh --target-lang en --source train.zh --target train.en
    """
    settings = shared.assignments(changes)
    if topics is not None:
        settings["topics.topics"] = str(topics)
    topicbtg.train(
        model,
        source_lang=source_lang,
        target_lang=target_lang,
        source=source,
        target=target,
        corpus=corpus or [],
        format=format,
        docs=docs,
        window=window,
        mono=mono or [],
        mono_docs=mono_docs or [],
        alignments=alignments,
        lm=lm,
        phrase_table=phrase_table,
        system=system,
        stop_words=stop_words,
        target_stop_words=target_stop_words,
        topic_shares=topic_shares,
        pretokenized=pretokenized,
        encoding=encoding,
        settings=settings,
        device=device,
        memory_limit=memory_limit,
        cluster=cluster,
        threads=threads,
        seed=seed,
        reporter=TerminalReporter(),
    )
    from topicbtg.model_folder import ModelFolder

    TerminalReporter().notice(ModelFolder.open(model).disclosure)
