"""The results folder. Each result is a JSON file, named after everything that decides it."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from topicbtg.data.errors import InputError
from topicbtg.data.files.atomic import replacing
from topicbtg.models.store.model_files import require_outside_models
from topicbtg.models.store.part import Part
from topicbtg.training.parts import fingerprint


def contents_key(part: Part) -> str:
    """Identifies a part by its files' checksums, so that results survive a rebuild with the same contents."""
    return fingerprint(part.files)


class ResultStore:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"{folder} cannot hold results: {error.strerror}. Give --dir another.") from None

    def path(self, name: str) -> Path:
        """Where to write a file of that name."""
        path = self.folder / name
        require_outside_models("--dir", path)
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def write(self, name: str, text: str) -> None:
        with replacing(self.path(name)) as file:
            file.write(text)

    def load(self, name: str) -> Any:
        """Reads a result. Returns None for one that is missing or damaged, so that it is computed again."""
        try:
            return json.loads((self.folder / f"{name}.json").read_bytes())
        except (FileNotFoundError, ValueError):
            return None

    def save(self, name: str, result: Any) -> None:
        self.write(f"{name}.json", json.dumps(result, ensure_ascii=False, separators=(",", ":")))

    def remember(self, name: str, compute: Callable[[], Any]) -> Any:
        if self.load(name) is None:
            self.save(name, compute())
        return self.load(name)
