"""Every setting of training, and how one is changed by name."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, is_dataclass, replace
from typing import Any, Literal, get_args, get_origin

from topicbtg.data.errors import InputError
from topicbtg.decoder.forced import ForcedSettings
from topicbtg.models.alignment.aligner import AlignmentSettings
from topicbtg.models.context.settings import ContextSettings
from topicbtg.models.lm.language_model import HIGHEST_ORDER, LanguageModelSettings
from topicbtg.models.phrases.table import PhraseSettings
from topicbtg.models.reordering.model import ReorderingSettings
from topicbtg.models.target.settings import TargetSettings
from topicbtg.models.tbrae.settings import TbraeSettings
from topicbtg.models.topics.lda import TopicSettings

_RANGES = {
    "text.max_length": (1, 1000),
    "alignment.chains": (1, 8),
    "alignment.effort": (1, 1e6),
    "phrases.longest": (1, 16),
    "phrases.options": (1, 1000),
    "phrases.least_use": (0, 1000),
    "lm.order": (2, HIGHEST_ORDER),
    "topics.topics": (1, 1000),
    "topics.alpha": (1e-6, 1000),
    "topics.beta": (1e-6, 1000),
    "reordering.draws": (1, 100),
    "reordering.variance": (1e-6, 1e6),
    "reordering.conjunction_variance": (0, 1e6),
    "forced.token_limit": (1, 2e8),
    "context.width": (1, 512),
    "context.layers": (1, 4),
    "context.passes": (1, 1000),
    "context.learning_rate": (1e-6, 1),
    "target.passes": (0, 1000),
}


@dataclass(frozen=True)
class TextSettings:
    max_length: int = 100
    """A pair with more tokens than this on either side is skipped."""


@dataclass(frozen=True)
class TrainingSettings:
    text: TextSettings = field(default_factory=TextSettings)
    alignment: AlignmentSettings = field(default_factory=AlignmentSettings)
    phrases: PhraseSettings = field(default_factory=PhraseSettings)
    lm: LanguageModelSettings = field(default_factory=LanguageModelSettings)
    topics: TopicSettings = field(default_factory=TopicSettings)
    reordering: ReorderingSettings = field(default_factory=ReorderingSettings)
    forced: ForcedSettings = field(default_factory=ForcedSettings)
    tbrae: TbraeSettings = field(default_factory=TbraeSettings)
    context: ContextSettings = field(default_factory=ContextSettings)
    target: TargetSettings = field(default_factory=TargetSettings)

    def by_name(self) -> dict[str, Any]:
        return {
            f"{group}.{name}": value
            for group, part in vars(self).items()
            for name, value in vars(part).items()
        }

    def changed(self, changes: Mapping[str, Any]) -> "TrainingSettings":
        """Takes names such as `topics.alpha`, with values that may be text."""
        known = self.by_name()
        groups: dict[str, dict[str, Any]] = {}
        for name, value in changes.items():
            if name not in known:
                raise InputError(f"There is no setting {name!r}. The settings are: {', '.join(known)}.")
            group, setting = name.split(".")
            part = getattr(self, group)
            assert is_dataclass(part)
            kind = next(each.type for each in fields(part) if each.name == setting)
            groups.setdefault(group, {})[setting] = _checked(name, kind, value)
        return replace(self, **{group: replace(getattr(self, group), **new) for group, new in groups.items()})


def _checked(name: str, kind: Any, given: Any) -> Any:
    def refuse(remedy: str) -> InputError:
        return InputError(f"The setting {name} is {given!r}; use {remedy}.")

    if get_origin(kind) is Literal:
        if given not in get_args(kind):
            raise refuse(" or ".join(get_args(kind)))
        return given
    value = given
    if isinstance(given, str):
        try:
            value = json.loads(f"[{given}]" if get_origin(kind) is tuple else given.lower())
        except ValueError:
            value = None
    if kind is bool:
        if not isinstance(value, bool):
            raise refuse("true or false")
        return value
    if get_origin(kind) is tuple:
        counts = list(value) if isinstance(value, list | tuple) else []
        if counts[:1] != [1] or any(type(count) is not int for count in counts) or counts != sorted(counts):
            raise refuse("whole numbers that start at 1 and never fall, such as 1,1,2")
        return tuple(counts)
    lowest, highest = _RANGES.get(name, (1, 10**9) if kind is int else (-1e9, 1e9))
    if type(value) not in (int, kind) or not lowest <= value <= highest:
        raise refuse(f"a {'whole ' if kind is int else ''}number from {lowest:g} to {highest:g}")
    return kind(value)
