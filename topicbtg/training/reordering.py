"""The stage that trains a MaxEnt reordering model."""

from dataclasses import asdict
from pathlib import Path

from topicbtg.data.progress import Advance
from topicbtg.models.reordering import model as reordering
from topicbtg.models.store.part import Part, save_arrays
from topicbtg.models.topics.corpus_topics import SampleTopics
from topicbtg.options import thread_pool
from topicbtg.training.parts import Report
from topicbtg.training.stages import Stages

_BYTES_AN_EXAMPLE = 80
"""An example's size under every template. Models with fewer get the same sample, so that they can be compared."""
_BYTES_A_TOKEN = 70
"""The sample itself, and L-BFGS's history for the features that it brings."""
_BYTES_A_WORD = 80
"""Every word of the two vocabularies has weights, whether or not the sample holds it."""


def reordering_model(
    stages: Stages,
    links: Part,
    topics: Part | None = None,
    *,
    document_topics: bool = False,
    word_topics: bool = False,
) -> Part:
    def make(folder: Path, advance: Advance) -> Report:
        text = stages.aligned(links)
        sentences = text.choose_sentences(tokens, stages.seed)
        sample = text.sample(sentences)
        templates = reordering.Templates(
            stages.vocabulary_sizes,
            settings,
            SampleTopics.read(topics, text.source, sentences, sample.documents) if topics else None,
            document_topics=document_topics,
            word_topics=word_topics,
        )
        with thread_pool(stages.workspace.threads) as executor:
            model, report = reordering.train_reordering(sample, templates, stages.seed, executor, advance)
        save_arrays(folder, vars(model))
        if marks_rare_words:
            is_rare = stages.word_counts("source") < stages.settings.topics.minimum_count
            save_arrays(folder, reordering.rare_word_arrays(model, is_rare))
        return report

    settings = stages.settings.reordering
    # A lone topic is every document's, and the decoder takes equal shares for no topic at all.
    document_topics &= topics is not None and len(topics.array("totals")) > 1
    marks_rare_words = word_topics and stages.marks_rare_words
    title = "Reordering with topics" if topics else "Reordering"
    tokens = stages.sample_tokens(
        settings.token_limit,
        _BYTES_A_TOKEN + _BYTES_AN_EXAMPLE * settings.examples_a_token,
        title.lower(),
        _BYTES_A_WORD * sum(stages.vocabulary_sizes),
    )
    inputs: list[Part | str] = [stages.text, links, topics or "", str(stages.seed), str(tokens)]
    described = asdict(settings) | {"document_topics": document_topics, "word_topics": word_topics}
    if marks_rare_words:
        described["marks_rare_words"] = True
    return stages.store.build("reordering", title, 2, inputs, described, make)
