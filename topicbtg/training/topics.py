"""The stages that make one side's topic model: by LDA, from the user's own shares, or empty."""

import hashlib
from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from topicbtg.data.progress import Advance, Reporter
from topicbtg.data.text.vocabulary import pack_words, unpack_words
from topicbtg.models.store.part import Part, save_arrays
from topicbtg.models.topics import lda
from topicbtg.models.topics.corpus_topics import write_corpus_topics
from topicbtg.models.topics.given_shares import write_given_topics
from topicbtg.models.topics.model import TopicModel
from topicbtg.models.topics.training_text import Draw, TopicText
from topicbtg.options import thread_pool
from topicbtg.training.parts import PartStore, Report, fingerprint
from topicbtg.training.stages import Stages

Side = Literal["source", "target"]

_DOCUMENTS_A_TOPIC = 4
_SAMPLER_SHARE = 0.8
"""The part of the progress bar that sampling takes; inference takes the rest."""


def suitable_topic_count(text: Part) -> int:
    """The number of topics for a user who names none. With more, each would stand for one training document."""
    documents = int(text.report["documents"])
    if reach := text.settings.get("window"):
        documents = -(-int(text.report["pairs"]) // (2 * reach + 1))
    fewest = min(documents, 2)
    return min(max(documents // _DOCUMENTS_A_TOPIC, fewest), lda.TopicSettings.topics)


def side_topics(stages: Stages, side: Side) -> Part:
    def make(folder: Path, advance: Advance) -> Report:
        sample = text.sample(is_content, draw, count)
        model = lda.train_topics(sample, settings, stages.seed, lambda done: advance(done * _SAMPLER_SHARE))
        save_arrays(folder, vars(model) | _stored_list(stop_words))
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
    stop_words = stages.stop_lists[number]
    is_content = text.content_words(stages.vocabularies[number], language, settings.minimum_count, stop_words)
    draw = text.draw(is_content, stages.seed)
    count = _sampled_documents(stages, side, draw)
    inputs: list[Part | str] = [stages.text, language, str(stages.seed), str(count)]
    if stop_words is not None:
        inputs.append(fingerprint(stop_words))
    return stages.store.build(f"{side}-topics", f"Topics of the {side}", 2, inputs, asdict(settings), make)


def topic_pair(stages: Stages) -> tuple[Part, Part]:
    """Trains the source's and the target's topics side by side, since each sampler has only one thread."""
    with thread_pool(stages.workspace.threads) as executor:
        source, target = executor.map(partial(side_topics, stages), ("source", "target"))
    return source, target


def given_topics(stages: Stages, shares: NDArray[np.float64], document_starts: NDArray[np.int64]) -> Part:
    """The source's topics, from the `shares` of the documents that start at these lines of the input."""

    def make(folder: Path, advance: Advance) -> Report:
        text, documents = stages.sentences("source"), stages.text.array("document_offsets")
        # A document whose every pair was skipped is gone from the stored text.
        first_lines = stages.text.array("line_numbers")[documents[:-1]]
        kept = shares[np.searchsorted(document_starts, first_lines, side="right") - 1]
        is_content = _topic_text(stages, "source", 0).content_words(
            stages.vocabularies[0], language, settings.minimum_count, stop_words
        )
        write_given_topics(
            folder, text.values, text.offsets.map()[documents], kept, is_content, settings, advance
        )
        save_arrays(folder, _stored_list(stop_words))
        return {"content_words": int(is_content.sum()), "documents": len(kept)}

    settings, language, stop_words = stages.settings.topics, stages.languages[0], stages.stop_lists[0]
    inputs: list[Part | str] = [
        stages.text,
        language,
        hashlib.sha256(shares.tobytes()).hexdigest(),
        fingerprint(stop_words),
    ]
    return stages.store.build(
        "source-topics", "Given topics of the source", 1, inputs, asdict(settings), make
    )


def no_topics(model: Path, settings: lda.TopicSettings) -> Part:
    """A topic model in which no word has a topic. Every system opens one, but `baseline` reads nothing from it."""

    def make(folder: Path, advance: Advance) -> Report:
        counts, priors = (
            np.zeros((0, settings.topics), np.float32),
            np.array([settings.alpha, settings.beta], np.float32),
        )
        save_arrays(folder, vars(TopicModel(np.empty(0, np.uint32), counts, counts.sum(axis=0), priors)))
        return {"content_words": 0, "documents": 0}

    return PartStore(model, Reporter()).build("no-topics", "", 1, [], asdict(settings), make)


def own_stop_list(topics: Part) -> list[str] | None:
    """The user's stop list with which this topic model was trained, if any."""
    return unpack_words(topics.array("stop_words")) if "stop_words.npy" in topics.files else None


def _stored_list(stop_words: Sequence[str] | None) -> dict[str, NDArray[np.uint8]]:
    return {} if stop_words is None else {"stop_words": pack_words(stop_words)}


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
