"""Which files belong to a model folder, and the rule that no command's output may take their place.

Users may keep files of their own in the folder, such as `m/notes.txt` or `m/results/`.
"""

import os
from collections.abc import Iterator
from pathlib import Path

from topicbtg.data.errors import InputError

MANIFEST = "manifest.json"
PARTS = "parts"
WEIGHTS = "weights"
_OWN_NAMES = (MANIFEST, PARTS, WEIGHTS)
CORRECTIONS = "corrections.sqlite"
"""SQLite keeps its journals under longer names that start the same."""
_PART_FOLDERS = f"{PARTS}/*-{'[0-9a-f]' * 16}"


def require_outside_models(option: str, output: Path, model: Path | None = None) -> None:
    """Refuses an output, whether a file or a folder, that is a model folder or lies among a model's own files.

    Any model is recognised from the path. Naming the `model` in use also protects its files under other names:
    their hard links, and the files outside the folder that its symbolic links lead to.
    """
    owner = _model_on_path(output)
    if owner is None and model is not None and _is_linked_with(output, model):
        owner = model
    if owner is not None:
        raise InputError(
            f"{option} {output} would write into the model {owner}. Choose a path outside that folder."
        )


def _is_own_name(name: str) -> bool:
    # Some file systems ignore case.
    return name.lower() in _OWN_NAMES or name.lower().startswith(CORRECTIONS)


def _is_model(folder: Path) -> bool:
    """Goes by the parts: a web site may have a manifest.json too, and a half-trained model has none yet."""
    return os.path.isdir(folder) and any(folder.glob(_PART_FOLDERS))  # noqa: PTH112 (never raises)


def _model_on_path(output: Path) -> Path | None:
    real = Path(os.path.realpath(output))
    if _is_model(real):
        return real
    # The path as it was written counts too, because a model's own entry may be a link to elsewhere.
    for path in (real, Path(os.path.normpath(output.absolute()))):
        for entry in (path, *path.parents):
            if _is_own_name(entry.name) and _is_model(entry.parent):
                return entry.parent
    return None


def _is_linked_with(output: Path, model: Path) -> bool:
    real = Path(os.path.realpath(output))
    on_the_way = {identity for path in (real, *real.parents) if (identity := _identity(path))}
    return _is_model(model) and any(_identity(path) in on_the_way for path in _own_paths(model))


def _own_paths(model: Path) -> Iterator[Path]:
    for entry in model.iterdir():
        if _is_own_name(entry.name):
            yield entry
            yield from entry.glob("*")
            yield from entry.glob("*/*")


def _identity(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_dev, status.st_ino
