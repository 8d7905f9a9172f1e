"""The stage that trains one side's topic model."""

from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Literal

import numpy as np

from topicbtg.data.progress import Advance
from topicbtg.models.store.part import Part, save_arrays
from topicbtg.models.topics import lda
from topicbtg.models.topics.corpus_topics import write_corpus_topics
from topicbtg.models.topics.training_text import Draw, TopicText
from topicbtg.options import thread_pool
from topicbtg.training.parts import Report
from topicbtg.training.stages import Stages

Side = Literal["source", "target"]

_SAMPLER_SHARE = 0.8
"""Of the progress bar."""


def side_topics(stages: Stages, side: Side) -> Part:
    def make(folder: Path, advance: Advance) -> Report:
        sample = text.sample(is_content, draw, count)
        model = lda.train_topics(sample, settings, stages.seed, lambda done: advance(done * _SAMPLER_SHARE))
        save_arrays(folder, vars(model))
        report = {"content_words": len(model.content_words), "documents": len(text)}
        del sample, model
        write_corpus_topics(
            folder,
            stages.sentences(side),
            stages.text.stored("document_offsets"),
            reach,
            stages.workspace,
            lambda done: advance(done * (1 - _SAMPLER_SHARE)),
        )
        return report

    number = int(side == "target")
    settings, language = stages.settings.topics, stages.languages[number]
    reach = stages.text.settings.get("window") or 0
    text = _topic_text(stages, side, reach)
    is_content = text.content_words(stages.vocabularies[number], language, settings.minimum_count)
    draw = text.draw(is_content, stages.seed)
    count = _sampled_documents(stages, side, draw)
    inputs: list[Part | str] = [stages.text, language, str(stages.seed), str(count)]
    return stages.store.build(f"{side}-topics", f"Topics of the {side}", 2, inputs, asdict(settings), make)


def topic_pair(stages: Stages) -> tuple[Part, Part]:
    """Each side's sampler has one thread, so the two run side by side."""
    with thread_pool(stages.workspace.threads) as executor:
        source, target = executor.map(partial(side_topics, stages), ("source", "target"))
    return source, target


def _topic_text(stages: Stages, side: Side, reach: int) -> TopicText:
    text = stages.sentences(side)
    if reach:
        documents = np.append(np.arange(0, len(text), 2 * reach + 1), len(text))
    else:
        documents = stages.text.array("document_offsets")
    texts = [(text.values, text.offsets.map()[documents])]
    if side == "target":
        texts.append((stages.sentences("mono").values, stages.text.array("mono_document_word_offsets")))
    return TopicText(texts)


def _sampled_documents(stages: Stages, side: Side, draw: Draw) -> int:
    settings, tokens = stages.settings.topics, np.cumsum(draw.tokens)
    wanted = min(int(np.searchsorted(tokens, settings.token_limit)) + 1, len(tokens))
    # Half even with one thread, so that the model does not depend on the threads.
    affordable = max(lda.affordable_documents(draw, settings.topics, stages.workspace.memory // 2), 1)
    if affordable < wanted:
        stages.reporter.notice(
            f"--memory-limit leaves room for {tokens[affordable - 1]:,} content tokens in the topic model of "
            f"the {side}, not {tokens[wanted - 1]:,}."
        )
    return min(wanted, affordable)
