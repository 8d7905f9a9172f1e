"""The stage that trains the source-context and target networks. It imports torch only if it has to run."""

from collections.abc import Collection
from dataclasses import asdict
from pathlib import Path

from topicbtg.data.progress import Advance
from topicbtg.models.context.examples import Examples
from topicbtg.models.store.part import Part, save_arrays
from topicbtg.models.tbrae.examples import TrainingPairs
from topicbtg.models.topics.corpus_topics import read_distributions
from topicbtg.training.parts import Report
from topicbtg.training.settings import TrainingSettings
from topicbtg.training.stages import Stages

_WIDTH_WITH_TARGET = 128


def has_target_network(settings: TrainingSettings, source_tokens: float) -> bool:
    return settings.target.passes > 0 and source_tokens >= settings.target.min_tokens


def sized_for_target(
    settings: TrainingSettings, given: Collection[str], source_tokens: float
) -> TrainingSettings:
    """Widens the encoder and lengthens its training if the target network shares it. The `given` settings stay."""
    if not has_target_network(settings, source_tokens):
        return settings
    passes = settings.context.passes if "context.passes" in given else settings.target.passes
    larger = {
        "context.width": _WIDTH_WITH_TARGET,
        "context.passes": passes,
        "context.max_tokens": min(passes * settings.forced.token_limit, 10**9),
    }
    return settings.changed({name: value for name, value in larger.items() if name not in given})


def networks(
    stages: Stages, links: Part, forced: Part, source_topics: Part, device: str, threads: int
) -> Part:
    def make(folder: Path, advance: Advance) -> Report:
        from topicbtg.models.networks.lexicon import UnitLexicon
        from topicbtg.models.networks.training import train_networks
        from topicbtg.models.target.examples import TargetExamples

        # Forced decoding's sample is as much text as fits in memory.
        sample = stages.aligned(links).sample(forced.array("sentences"))
        most_words = settings.source_words, settings.target_words
        lexicon = UnitLexicon.of(sample.corpus, sample.links, stages.vocabularies, most_words)
        examples = Examples(
            sample.corpus,
            sample.links,
            forced.load(TrainingPairs),
            forced.array("positions"),
            read_distributions(source_topics, sample.documents),
        )
        targets = TargetExamples(sample.corpus, sample.links, lexicon) if with_target else None
        model, report = train_networks(
            examples,
            targets,
            lexicon,
            settings,
            seed=stages.seed,
            device=device,
            threads=threads,
            advance=advance,
        )
        save_arrays(folder, model.arrays())
        return report

    settings = stages.settings.context
    with_target = has_target_network(stages.settings, stages.text.report["source_tokens"])
    inputs: list[Part | str] = [links, forced, source_topics, str(stages.seed)]
    deciding = asdict(settings) | {"with_target": with_target}
    return stages.store.build("context", "Networks", 3, inputs, deciding, make)
