"""Builds each part of a model once. A part's folder is named after everything that decides its contents."""

import fcntl
import hashlib
import json
import os
import re
import shutil
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from topicbtg.data.errors import InputError, ModelError
from topicbtg.data.progress import Advance, Reporter
from topicbtg.model_folder import MANIFEST, PARTS, ModelFolder, read_part
from topicbtg.models.store.model_files import require_outside_models
from topicbtg.models.store.part import Part, checksum

Report = Mapping[str, float]
Make = Callable[[Path, Advance], Report]
"""Writes a part's files into an empty folder."""

_DESCRIPTION = "part.json"
_OUR_FOLDER = re.compile(r".+-[0-9a-f]{16}(\.partial)?")


def fingerprint(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def unwritable(folder: Path, error: OSError) -> ModelError:
    return ModelError(
        f"{folder} cannot be written: {error.strerror or error}. "
        "Make room on the disk and rerun the same command; it keeps the finished stages."
    )


class PartStore:
    def __init__(
        self, model: Path, reporter: Reporter, before_making: Callable[[str], None] | None = None
    ) -> None:
        self._model = model
        self._before_making = before_making
        self._reporter = reporter
        self._ready: dict[Path, Part] = {}

    def build(
        self,
        name: str,
        title: str,
        version: int,
        inputs: Sequence[Part | str],
        settings: dict[str, Any],
        make: Make,
    ) -> Part:
        """Return the part, calling `make` unless it is already there and sound.

        Raise `version` whenever `make` would give other values from the same inputs and settings.
        """
        sources = [source.folder.name if isinstance(source, Part) else source for source in inputs]
        folder = self._model / PARTS / f"{name}-{fingerprint([version, sources, settings])}"
        if folder not in self._ready:
            part = self._reuse(folder)
            if not part and self._before_making:
                self._before_making(name)
            with self._reporter.task(f"{title} (unchanged)" if part else title) as advance:
                self._ready[folder] = part or self._make(folder, settings, make, advance)
        return self._ready[folder]

    def _reuse(self, folder: Path) -> Part | None:
        with suppress(OSError, ValueError, LookupError, TypeError, ModelError):
            part = read_part(self._model, json.loads((folder / _DESCRIPTION).read_bytes()))
            part.verify()
            return part
        return None

    def _make(self, folder: Path, settings: dict[str, Any], make: Make, advance: Advance) -> Part:
        partial = folder.with_name(folder.name + ".partial")
        shutil.rmtree(partial, ignore_errors=True)
        started = time.monotonic()
        try:
            partial.mkdir(parents=True)
            report = dict(make(partial, advance))
            files = {
                path.name: {"size": path.stat().st_size, "sha256": checksum(path)}
                for path in sorted(partial.iterdir())
            }
            part = Part(folder, files, settings, report, round(time.monotonic() - started, 2))
            (partial / _DESCRIPTION).write_text(json.dumps(part.describe(), indent=1), encoding="utf-8")
            shutil.rmtree(folder, ignore_errors=True)
            partial.rename(folder)
        except OSError as error:
            raise unwritable(folder, error) from None
        finally:
            shutil.rmtree(partial, ignore_errors=True)
        return part


@contextmanager
def building(model: Path) -> Iterator[None]:
    """Makes the folder and keeps other runs out of it. Translating from it meanwhile is safe."""
    # A new file in the folder would lie inside another model if the folder does.
    require_outside_models("--model", model / "new")
    try:
        if (model / MANIFEST).exists() and not (model / PARTS).is_dir():
            raise InputError(f"{model / MANIFEST} does not belong to a model. Give --model another folder.")
        if _is_pack(model):
            raise InputError(
                f"{model} is a pack, in which nothing can be trained. Give --model another folder."
            )
        (model / PARTS).mkdir(parents=True, exist_ok=True)
        lock = os.open(model / PARTS, os.O_RDONLY)
    except OSError as error:
        raise InputError(
            f"{model} cannot be a model folder: {error.strerror}. Give --model another."
        ) from None
    try:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise ModelError(
                f"Another run is building {model}. Wait for it, or use another folder."
            ) from None
        yield
    finally:
        os.close(lock)


def _is_pack(model: Path) -> bool:
    with suppress(ModelError):
        return ModelFolder.open(model).packed_system is not None
    return False


def publish(model: ModelFolder) -> None:
    """Switches the folder to these parts in one step, then deletes the parts that it no longer names."""
    model.save()
    for folder in (model.path / PARTS).iterdir():
        if folder not in model.part_folders and _OUR_FOLDER.fullmatch(folder.name):
            shutil.rmtree(folder, ignore_errors=True)
