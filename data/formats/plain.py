"""Plain text, one segment a line, and folders of files."""

import os
from collections.abc import Iterator
from pathlib import Path

from topicbtg.data.errors import InputError
from topicbtg.data.files.documents import within_limit
from topicbtg.data.formats.input_file import InputFile
from topicbtg.data.formats.units import Unit
from topicbtg.data.markup.passages import Engine
from topicbtg.data.markup.segment import Segment

_CLUTTER = ("thumbs.db", "desktop.ini", "__macosx")


def read(file: InputFile) -> Iterator[Unit]:
    """A unit for each line. The file does not say its language, so a line serves as source or as translation."""
    return (Unit(line, {"": line}) for line in file.lines())


def translate(file: InputFile, engine: Engine) -> str:
    lines = [Segment(line) for line in within_limit(file.lines(), file.name)]
    return "".join(f"{line.text}\n" for line in engine([lines]))


def files_under(folder: Path) -> list[Path]:
    """The files at any depth, in order of name, without hidden ones and what editors and file managers leave behind."""

    def shown(name: str) -> bool:
        return not name.startswith((".", "~$")) and not name.endswith("~") and name.lower() not in _CLUTTER

    def refuse(error: OSError) -> None:
        raise InputError(f"{error.filename} cannot be read: {error.strerror}.")

    paths = []
    for parent, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = filter(shown, folders)
        paths += [Path(parent, name) for name in names if shown(name) and Path(parent, name).is_file()]
    if not paths:
        raise InputError(f"{folder} is a folder with no files in it. Check the path.")
    return sorted(paths)
