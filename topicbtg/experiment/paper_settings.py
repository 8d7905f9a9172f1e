"""The settings of the papers' rows."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

from topicbtg.data.errors import InputError
from topicbtg.experiment.catalogue import Row
from topicbtg.model_folder import ModelFolder
from topicbtg.models.tbrae.settings import TbraeSettings
from topicbtg.training.settings import TrainingSettings

_GROUPS = ("topics.", "reordering.", "tbrae.")
_TOPICS, _ALPHA_SUM, _BETA = 30, 50, 0.1


@dataclass(frozen=True)
class PaperSettings:
    model: TrainingSettings
    changes: Mapping[str, Any]

    @classmethod
    def for_model(cls, folder: ModelFolder, changes: Mapping[str, Any]) -> Self:
        known = TrainingSettings().by_name()
        for name in changes:
            if name not in known or not name.startswith(_GROUPS):
                names = ", ".join(each for each in known if each.startswith(_GROUPS))
                raise InputError(f"The paper rows have no setting {name!r}. They have: {names}.")
        own = {name: value for name, value in folder.settings.items() if name in known}
        return cls(TrainingSettings().changed(own), changes)

    def changed(self, changes: Mapping[str, Any]) -> Self:
        return replace(self, changes={**self.changes, **changes})

    def of(self, row: Row | None = None) -> TrainingSettings:
        """A paper row's settings. Those that the papers do not fix, such as `reordering.examples`, are the model's."""
        changes = dict(self.changes)
        if row and row.topics is not None:
            changes["topics.topics"] = row.topics
        if row and row.dimension is not None:
            changes["tbrae.dimension"] = row.dimension
        topics = replace(self.model.topics, topics=_TOPICS, beta=_BETA)
        settings = replace(self.model, topics=topics, tbrae=TbraeSettings.paper()).changed(changes)
        if "topics.alpha" in changes:
            return settings
        return settings.changed({"topics.alpha": _ALPHA_SUM / settings.topics.topics})

    def of_own_rows(self) -> TrainingSettings:
        """The model's settings with the changes to reordering, which every row of a table must share."""
        return self.model.changed(
            {name: value for name, value in self.changes.items() if name.startswith("reordering.")}
        )

    def changed_by_name(self) -> dict[str, Any]:
        return {name: value for name, value in self.by_name().items() if name in self.changes}

    def by_name(self) -> dict[str, Any]:
        return {name: value for name, value in self.of().by_name().items() if name.startswith(_GROUPS)}


def as_brae_reads(settings: TrainingSettings) -> TrainingSettings:
    """Fixes what only a TBRAE reads, so that TBRAEs which differ in it share one BRAE."""
    tbrae = replace(
        settings.tbrae, mapping_weight=0.0, word_topic_weight=0.0, freeze=False, target_context="own"
    )
    return replace(settings, tbrae=tbrae)
