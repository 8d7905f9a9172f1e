"""The stage that trains the target network. It imports torch only if it has to run."""

from dataclasses import asdict
from pathlib import Path

from topicbtg.data.progress import Advance
from topicbtg.decoder.systems import TARGET_PART
from topicbtg.models.store.part import Part, save_arrays
from topicbtg.training.parts import Report
from topicbtg.training.stages import Stages


def target_parts(stages: Stages, links: Part, forced: Part, device: str) -> dict[str, Part]:
    """The target network under its part's name, or nothing if the text is too small or the user wants none."""

    def make(folder: Path, advance: Advance) -> Report:
        from topicbtg.models.target.examples import Examples
        from topicbtg.models.target.lexicon import UnitLexicon
        from topicbtg.models.target.training import train_target

        # Forced decoding's sample is as much text as fits in memory.
        sample = stages.aligned(links).sample(forced.array("sentences"))
        lexicon = UnitLexicon.of(sample.corpus, sample.links, stages.vocabularies, settings.words)
        examples = Examples(sample.corpus, sample.links, lexicon)
        model, report = train_target(examples, settings, seed=stages.seed, device=device, advance=advance)
        save_arrays(folder, model.arrays())
        return report

    settings = stages.settings.target
    if not settings.passes or stages.text.report["source_tokens"] < settings.min_tokens:
        return {}
    inputs: list[Part | str] = [links, forced, str(stages.seed)]
    return {TARGET_PART: stages.store.build(TARGET_PART, "Target network", 1, inputs, asdict(settings), make)}
