"""Reads the bundled lists of words. A folder has a file for each language, with `#` before a comment line."""

from functools import cache
from pathlib import Path


@cache
def word_list(folder: Path, language: str) -> frozenset[str] | None:
    """The entries of a language's file, which white space separates, or None if the language has no file."""
    # A language code comes from a user or a manifest, so it is never made part of a path.
    path = next((path for path in folder.glob("*.txt") if path.stem == language), None)
    if path is None:
        return None
    lines = path.read_text(encoding="utf-8").splitlines()
    return frozenset(word for line in lines if not line.startswith("#") for word in line.split())
