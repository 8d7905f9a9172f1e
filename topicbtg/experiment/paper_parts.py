"""Builds the model parts that the papers' rows read, and lists them in the model's manifest."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from topicbtg.data.progress import Advance, Reporter
from topicbtg.decoder.systems import SYSTEMS
from topicbtg.experiment.catalogue import TWINS, Row
from topicbtg.experiment.paper_settings import PaperSettings, as_brae_reads
from topicbtg.model_folder import ModelFolder
from topicbtg.models.store.part import Part
from topicbtg.models.store.workspace import Workspace
from topicbtg.training.embeddings import EmbeddingStages
from topicbtg.training.parts import Make, PartStore, Report, publish
from topicbtg.training.pipeline import topic_parts
from topicbtg.training.reordering import reordering_model
from topicbtg.training.settings import TrainingSettings
from topicbtg.training.stages import Stages
from topicbtg.training.topics import own_stop_list, side_topics, topic_pair

OWN_SYSTEMS = ("baseline", "topics", "full")
"""The systems that `train` builds. Their rows keep the model's settings, except for changes to reordering."""
PAPER_TOPICS = SYSTEMS["dt"].topics

_OWN_PARTS = {name for system in OWN_SYSTEMS for name in SYSTEMS[system].parts}
_TOPIC_FEATURES = {"dt": (True, False), "wt": (False, True), "dt+wt": (True, True)}


class NotBuilt(Exception):
    """A part was looked for, and is not there."""


class _FindingStore(PartStore):
    def build(
        self,
        name: str,
        title: str,
        version: int,
        inputs: Sequence[Part | str],
        settings: dict[str, Any],
        make: Make,
    ) -> Part:
        def refuse(folder: Path, advance: Advance) -> Report:
            raise NotBuilt

        return super().build(name, title, version, inputs, settings, refuse)


class PaperParts:
    """Builds or finds each row's parts. The caller must hold the model's `building` lock."""

    def __init__(
        self, folder: ModelFolder, device: str, threads: int, workspace: Workspace, reporter: Reporter
    ) -> None:
        self.folder = folder
        self._device, self._threads, self._workspace, self._reporter = device, threads, workspace, reporter
        self._store = PartStore(folder.path, reporter)
        self._finding = _FindingStore(folder.path, Reporter())

    def build(self, row: Row, paper: PaperSettings) -> ModelFolder:
        """The model as this row sees it: its parts stand under the names that its system reads."""
        return self._resolve(row, paper, self._store)

    def find(self, row: Row, paper: PaperSettings) -> ModelFolder | None:
        """Returns what `build` would, or None if a part would have to be built."""
        if row.system != "baseline" and "embeddings" not in self.folder.parts:
            return None
        try:
            return self._resolve(row, paper, self._finding)
        except NotBuilt:
            return None

    def topic_pair(self, settings: TrainingSettings, build: bool) -> tuple[Part, Part]:
        return self._topic_pair(settings, self._store if build else self._finding)

    def brae(self, settings: TrainingSettings, store: PartStore) -> Part:
        # A BRAE reads no topics, but its stage wants some; the model's own cost nothing.
        topics = self.folder.part("source-topics"), self.folder.part("target-topics")
        return self._embedding_stages(as_brae_reads(settings), topics, store).brae()

    def tbrae(
        self, settings: TrainingSettings, brae: Part, topics: tuple[Part, Part], store: PartStore
    ) -> Part:
        return self._embedding_stages(settings, topics, store).tbrae(brae)

    def _resolve(self, row: Row, paper: PaperSettings, store: PartStore) -> ModelFolder:
        if row.name in TWINS:
            return self._twin(row, paper, store)
        system, settings = SYSTEMS[row.system], paper.of(row)
        suffix = "" if settings == paper.of() else f"-k{row.topics}" if row.topics else f"-n{row.dimension}"
        parts: dict[str, Part] = {}

        def keep(name: str, part: Part) -> Part:
            parts[name] = part
            self._publish(name + suffix, part, store)
            return part

        if row.system in _TOPIC_FEATURES:
            stages = self._stages(settings, store)
            topics = keep(system.topics, side_topics(stages, "source"))
            document, word = _TOPIC_FEATURES[row.system]
            links = self.folder.part("links")
            keep(
                system.reordering,
                reordering_model(stages, links, topics, document_topics=document, word_topics=word),
            )
        else:
            parts[system.reordering] = self._own_reordering(system.reordering, paper, store)
        if system.embeddings and row.system not in OWN_SYSTEMS:
            brae = keep("brae", self.brae(settings, store))
            if system.embeddings != "brae":
                if row.system == "tbrae-cont":
                    settings = settings.changed({"tbrae.word_topic_weight": 0.0})
                pair = self._topic_pair(settings, store)
                parts[system.topics] = pair[0]
                keep(system.embeddings, self.tbrae(settings, brae, pair, store))
        return replace(self.folder, parts=self.folder.parts | parts)

    def _twin(self, row: Row, paper: PaperSettings, store: PartStore) -> ModelFolder:
        """The model that `train --topics 1` would build. Only the parts that read topics are trained again."""
        own = self.folder.parts
        system = SYSTEMS[row.system].given(own)
        changes = {"topics.topics": 1} | ({} if system.reads_target else {"target.passes": 0})
        stages, with_context = (
            self._stages(paper.of_own_rows().changed(changes), store),
            "context" in system.parts,
        )
        parts = topic_parts(
            stages, own["links"], own["forced"], topic_pair(stages), with_context, self._device, self._threads
        )
        named = {f"control-{name}": part for name, part in parts.items()}
        self._publish(*named.popitem(), store, named)
        return replace(self.folder, parts=self.folder.parts | parts)

    def _own_reordering(self, name: str, paper: PaperSettings, store: PartStore) -> Part:
        """One of the model's reordering models, under the same settings and memory limit as the other rows' models.

        Usually that is the part which `train` made. Any other is kept beside it, so `translate` does not change.
        """
        stages, links = self._stages(paper.of_own_rows(), store), self.folder.part("links")
        if name == SYSTEMS["baseline"].reordering:
            part = reordering_model(stages, links)
        else:
            topics = self.folder.part("source-topics")
            part = reordering_model(stages, links, topics, document_topics=True, word_topics=True)
        if part.folder != self.folder.part(name).folder:
            self._publish(f"paper-{name}", part, store)
        return part

    def _topic_pair(self, settings: TrainingSettings, store: PartStore) -> tuple[Part, Part]:
        source, target = topic_pair(self._stages(settings, store))
        # Both at once, because publishing deletes every part that the manifest does not name.
        self._publish(PAPER_TOPICS, source, store, {"paper-target-topics": target})
        return source, target

    def _publish(self, name: str, part: Part, store: PartStore, also: dict[str, Part] | None = None) -> None:
        new, parts = {name: part} | (also or {}), self.folder.parts
        if store is not self._store or new.items() <= parts.items():
            return
        if name in parts and parts[name].folder != part.folder:
            # What was trained on the old topics would misread the new ones.
            readers = {each for system in SYSTEMS.values() if system.topics == name for each in system.parts}
            parts = {key: parts[key] for key in parts if key in _OWN_PARTS or key not in readers}
        self.folder = replace(self.folder, parts=parts | new)
        publish(self.folder)

    def _stages(self, settings: TrainingSettings, store: PartStore) -> Stages:
        folder = self.folder
        languages, seed = (folder.source_language, folder.target_language), int(folder.settings["seed"])
        source, target = (folder.parts.get(f"{side}-topics") for side in ("source", "target"))
        stop_lists = own_stop_list(source) if source else None, own_stop_list(target) if target else None
        # The rows of a table must treat rare words as the model's own systems do.
        own = folder.parts.get(SYSTEMS["topics"].reordering)
        return Stages(
            store,
            folder.part("text"),
            languages,
            settings,
            seed,
            self._workspace,
            self._reporter,
            stop_lists=stop_lists,
            marks_rare_words=own is None or "is_rare.npy" in own.files,
        )

    def _embedding_stages(
        self, settings: TrainingSettings, topics: tuple[Part, Part], store: PartStore
    ) -> EmbeddingStages:
        stages = self._stages(settings, store)
        links, forced = self.folder.part("links"), self.folder.part("forced")
        return EmbeddingStages(stages, links, forced, topics, self._device, self._threads)
