"""A system's weights as a text file that users may edit: one feature name and number a line.

Two comment lines carry meaning. `# tuned for:` holds one fingerprint for each model part that the system read
when it was tuned. `# features:` lists the features that the system had then, which tells a line that the user
deleted (the weight is 0) from a feature that is newer than the file (it takes its default weight).
"""

import math
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from topicbtg.data.errors import ModelError
from topicbtg.data.files.atomic import replacing
from topicbtg.data.files.lines import read_lines
from topicbtg.data.files.locks import lock_beside
from topicbtg.data.records import record

_TUNED_FOR = "# tuned for:"
_FEATURES = "# features:"
_LARGEST = 1e9
_FIRST_RELEASE_FEATURES = frozenset(
    {"direct", "inverse", "direct_smoothed", "inverse_smoothed", "direct_lexical", "inverse_lexical"}
    | {"lm", "words", "phrases", "copied", "source_cosine", "target_cosine", "context_choice"}
    | {"reordering", "swap_votes", "swap_odds", "swaps_inside", "swapped_pairs", "inversions"}
    | {f"{kind}_{side}" for kind in ("monotone", "swapped", "apart") for side in ("before", "after")}
)
"""Release 0.1.0 wrote no `# features:` line, and knew only these. Never add to them."""


@record
class StoredWeights:
    weights: dict[str, float]
    tuned_for: str | None
    """The fingerprints of the model parts that the weights were tuned with."""
    is_set_aside: bool = False
    """The file suits another form of the system, so `weights` are the default ones."""


def read_weights(path: Path, defaults: Mapping[str, float], version: str | None = None) -> StoredWeights:
    """Reads a weight for each feature in `defaults`. `version` is what `# tuned for:` would hold today."""
    lines = list(read_lines(path))
    tuned_for = _header(lines, _TUNED_FOR)
    if tuned_for and version and len(tuned_for.split()) != len(version.split()):
        # Retraining gave the system a part or took one away, and that part's features with it. The other
        # weights were balanced against those, so none of them can be trusted.
        return StoredWeights(dict(defaults), tuned_for, is_set_aside=True)
    listed = (_header(lines, _FEATURES) or "").split()
    weights = _entries(path, lines, defaults, listed)
    if listed:
        known = set(listed)
    elif weights.keys() <= _FIRST_RELEASE_FEATURES:
        known = set(_FIRST_RELEASE_FEATURES)
    else:
        known = set(defaults)  # written by hand, by someone who has seen the newer features
    scale = _scale(weights, defaults)
    left_out = {name: 0.0 if name in known else scale * default for name, default in defaults.items()}
    return StoredWeights(left_out | weights, tuned_for)


def write_weights(path: Path, weights: Mapping[str, float], tuned_for: str, note: str) -> None:
    with replacing(path) as file:
        file.write(f"# {note}\n{_TUNED_FOR} {tuned_for}\n{_FEATURES} {' '.join(weights)}\n")
        file.writelines(f"{name} {float(weight)!r}\n" for name, weight in weights.items())


@contextmanager
def reserved_weights(path: Path) -> Iterator[None]:
    """Checks that the weights file can be written, and keeps other runs from tuning it until the block ends."""
    with ExitStack() as stack:
        try:
            path.parent.mkdir(exist_ok=True)
            stack.enter_context(lock_beside(path))
        except BlockingIOError:
            raise ModelError(
                f"Another run is tuning {path.stem} in {path.parent.parent}. "
                "Wait for it, or tune a copy of the model."
            ) from None
        except OSError as error:
            raise ModelError(
                f"{path} cannot be written: {error.strerror}. Tune a copy of the model."
            ) from None
        yield


def _header(lines: Sequence[str], label: str) -> str | None:
    tidied = (" ".join(line.lower().split()) for line in lines)
    return next((line.removeprefix(label).strip() for line in tidied if line.startswith(label)), None)


def _entries(
    path: Path, lines: Sequence[str], features: Collection[str], listed: Collection[str]
) -> dict[str, float]:
    """The weights that the lines give. A `listed` feature that the system no longer has is passed over."""
    weights: dict[str, float] = {}
    for number, line in enumerate(lines, 1):
        entry = line.partition("#")[0].strip()
        if not (cells := re.findall(r"[^\s=:,;]+", entry.lower().replace("\N{MINUS SIGN}", "-"))):
            continue
        name, *values = cells
        place = f"{path}, line {number}"
        if name not in features:
            if name in listed:
                continue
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
    return weights


def _scale(weights: Mapping[str, float], defaults: Mapping[str, float]) -> float:
    """How many times as large the stored weights are as the default ones, going by the language model's.

    Tuning on very little text can leave that weight at or below 0, and then all the weights are compared.
    """
    names = ["lm"] if weights.get("lm", 0) > 0 else list(weights)
    return sum(abs(weights[name]) for name in names) / (sum(abs(defaults[name]) for name in names) or 1)
