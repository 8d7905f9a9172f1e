"""The stages that train phrase embeddings. Only they import torch."""

from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from topicbtg.data.progress import Advance
from topicbtg.models.store.part import Part, save_arrays
from topicbtg.models.tbrae.examples import Side, TrainingPairs
from topicbtg.models.topics.corpus_topics import read_distributions
from topicbtg.models.topics.model import TopicModel
from topicbtg.training.parts import Report
from topicbtg.training.stages import Stages


@dataclass(frozen=True)
class EmbeddingStages:
    stages: Stages
    links: Part
    pairs: Part
    topics: tuple[Part, Part]
    device: str
    threads: int

    def brae(self) -> Part:
        def make(folder: Path, advance: Advance) -> Report:
            from topicbtg.models.tbrae import training

            source, target = self.sides()
            vectors = [training.train_word_vectors(side, settings, seed) for side in (source, target)]
            trained = training.train_brae(
                source,
                target,
                self.pairs.load(TrainingPairs),
                vectors[0],
                vectors[1],
                settings,
                seed=seed,
                device=self.device,
                threads=self.threads,
                advance=advance,
            )
            save_arrays(folder, trained.arrays)
            return trained.report

        settings, seed = self.stages.settings.tbrae, self.stages.seed
        return self.stages.store.build(
            "brae", "Word vectors and BRAE", 2, [self.pairs, str(seed)], asdict(settings), make
        )

    def tbrae(self, brae: Part) -> Part:
        def make(folder: Path, advance: Advance) -> Report:
            from topicbtg.models.tbrae import training

            trained = training.train_tbrae(
                *self.sides(),
                self.pairs.load(TrainingPairs),
                brae.arrays(),
                settings,
                seed=self.stages.seed,
                device=self.device,
                threads=self.threads,
                advance=advance,
            )
            save_arrays(folder, trained.arrays)
            return trained.report

        settings = self.stages.settings.tbrae
        return self.stages.store.build("tbrae", "TBRAE", 2, [brae, *self.topics], asdict(settings), make)

    def sides(self) -> tuple[Side, Side]:
        """The source and the target of the sample that forced decoding took, which the phrase pairs point into."""
        sample = self.stages.aligned(self.links).sample(self.pairs.array("sentences"))
        sides = []
        for text, size, part in zip(
            (sample.corpus.source, sample.corpus.target),
            self.stages.vocabulary_sizes,
            self.topics,
            strict=True,
        ):
            model = part.load(TopicModel)
            counts = np.zeros(
                (min(size, self.stages.settings.tbrae.vocabulary_limit), model.topics), np.float32
            )
            embedded = np.searchsorted(model.content_words, len(counts))
            counts[model.content_words[:embedded]] = model.counts[:embedded]
            sides.append(
                Side(text.words, text.offsets, size, read_distributions(part, sample.documents), counts)
            )
        return sides[0], sides[1]
