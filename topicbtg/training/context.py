"""The stage that trains the source-context network. It imports torch only if it has to run."""

from dataclasses import asdict
from pathlib import Path

from topicbtg.data.progress import Advance
from topicbtg.models.context.examples import Examples
from topicbtg.models.store.part import Part, save_arrays
from topicbtg.models.tbrae.examples import TrainingPairs
from topicbtg.models.topics.corpus_topics import read_distributions
from topicbtg.training.parts import Report
from topicbtg.training.stages import Stages


def source_context(stages: Stages, links: Part, forced: Part, source_topics: Part, device: str) -> Part:
    def make(folder: Path, advance: Advance) -> Report:
        from topicbtg.models.context.training import train_context

        sample = stages.aligned(links).sample(forced.array("sentences"))
        examples = Examples(
            sample.corpus,
            sample.links,
            forced.load(TrainingPairs),
            forced.array("positions"),
            read_distributions(source_topics, sample.documents),
        )
        network, report = train_context(examples, settings, seed=stages.seed, device=device, advance=advance)
        save_arrays(folder, network.arrays())
        return report

    settings = stages.settings.context
    inputs: list[Part | str] = [links, forced, source_topics, str(stages.seed)]
    return stages.store.build("context", "Source context", 2, inputs, asdict(settings), make)
