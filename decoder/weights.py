"""A system's weights as a text file that users may edit: one feature name and number a line."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from topicbtg.data.errors import ModelError
from topicbtg.data.files.atomic import replacing
from topicbtg.data.files.lines import read_lines

_TUNED_FOR = "# tuned for:"
_LARGEST = 1e9


@dataclass(frozen=True)
class StoredWeights:
    weights: dict[str, float]
    tuned_for: str | None
    """Names the model parts that the weights were tuned with."""


def read_weights(path: Path, features: Mapping[str, float]) -> StoredWeights:
    """A feature that the file does not name has the weight 0."""
    weights: dict[str, float] = {}
    tuned_for = None
    for number, line in enumerate(read_lines(path), 1):
        if line.startswith(_TUNED_FOR):
            tuned_for = line.removeprefix(_TUNED_FOR).strip()
        entry = line.partition("#")[0].strip()
        if not (cells := re.findall(r"[^\s=:,;]+", entry.lower().replace("\N{MINUS SIGN}", "-"))):
            continue
        name, *values = cells
        place = f"{path}, line {number}"
        if name not in features:
            raise ModelError(
                f"{place}: this system has no feature {name!r}. It has {', '.join(features)}. "
                "Mend the line, or tune again."
            )
        if name in weights:
            raise ModelError(f"{place}: {name} has a weight already. Keep one line for it.")
        try:
            (weights[name],) = map(float, values)
        except ValueError:
            weights[name] = math.nan
        if not abs(weights[name]) <= _LARGEST:
            raise ModelError(f"{place}: {entry!r} is not a name and one number, such as `{name} 0.5`.")
    if not weights:
        raise ModelError(f"{path} holds no weights. Delete it to use the default ones, or tune again.")
    return StoredWeights({name: weights.get(name, 0.0) for name in features}, tuned_for)


def write_weights(path: Path, weights: Mapping[str, float], tuned_for: str, note: str) -> None:
    with replacing(path) as file:
        file.write(f"# {note}\n{_TUNED_FOR} {tuned_for}\n")
        file.writelines(f"{name} {float(weight)!r}\n" for name, weight in weights.items())
