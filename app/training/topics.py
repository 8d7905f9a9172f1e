"""The stage that trains one side's topic model."""

from dataclasses import asdict
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Literal

import numpy as np

from topicbtg.data.corpus import Sentences
from topicbtg.data.progress import Advance
from topicbtg.data.windows import windows
from topicbtg.models import lda
from topicbtg.models.storage import Part, save_arrays
from topicbtg.models.topics import infer_corpus
from topicbtg.options import thread_pool
from topicbtg.training.parts import Report
from topicbtg.training.stages import Stages
from topicbtg.training.text import load_mono_documents, load_sentences


def side_topics(stages: Stages, side: Literal["source", "target"]) -> Part:
    def make(folder: Path, advance: Advance) -> Report:
        text, offsets = load_sentences(stages.text, side), stages.corpus.document_offsets
        documents = [(range(*ends), range(*ends)) for ends in pairwise(offsets.tolist())]
        if reach := stages.text.settings.get("window"):
            documents = list(windows(len(text), reach))
            offsets = np.append(np.arange(0, len(text), 2 * reach + 1), len(text))
        training_text = text.grouped(offsets)
        if side == "target":
            training_text = Sentences.concatenate([training_text, load_mono_documents(stages.text)])
        is_content = lda.content_words(
            training_text, stages.vocabularies[number], language, settings.minimum_count
        )
        model = lda.train_topics(training_text, is_content, settings, stages.seed, advance)
        save_arrays(folder, vars(model) | vars(infer_corpus(model, text, documents)))
        return {"content_words": len(model.content_words), "documents": len(training_text)}

    number = int(side == "target")
    settings, language = stages.settings.topics, stages.languages[number]
    inputs: list[Part | str] = [stages.text, language, str(stages.seed)]
    return stages.store.build(f"{side}-topics", f"Topics of the {side}", 1, inputs, asdict(settings), make)


def topic_pair(stages: Stages) -> tuple[Part, Part]:
    """Each side's sampler has one thread, so the two run side by side."""
    with thread_pool(stages.workspace.threads) as executor:
        source, target = executor.map(partial(side_topics, stages), ("source", "target"))
    return source, target
