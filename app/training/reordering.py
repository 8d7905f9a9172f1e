"""The stage that trains a MaxEnt reordering model."""

from dataclasses import asdict
from pathlib import Path

from topicbtg.data.progress import Advance
from topicbtg.models import reordering
from topicbtg.models.links import Links
from topicbtg.models.storage import Part, save_arrays
from topicbtg.models.topics import CorpusTopics
from topicbtg.training.parts import Report
from topicbtg.training.stages import Stages


def reordering_model(
    stages: Stages,
    links: Part,
    topics: Part | None = None,
    *,
    document_topics: bool = False,
    word_topics: bool = False,
) -> Part:
    def make(folder: Path, advance: Advance) -> Report:
        examples = reordering.extract_examples(
            stages.corpus, links.load(Links), settings, stages.seed, stages.workspace.executor
        )
        model, report = reordering.train_reordering(
            stages.corpus,
            examples,
            stages.vocabulary_sizes,
            settings,
            topics=topics.load(CorpusTopics) if topics else None,
            document_topics=document_topics,
            word_topics=word_topics,
            advance=advance,
        )
        save_arrays(folder, vars(model))
        return report

    settings = stages.settings.reordering
    inputs: list[Part | str] = [stages.text, links, topics or "", str(stages.seed)]
    described = asdict(settings) | {"document_topics": document_topics, "word_topics": word_topics}
    title = "Reordering with topics" if topics else "Reordering"
    return stages.store.build("reordering", title, 1, inputs, described, make)
