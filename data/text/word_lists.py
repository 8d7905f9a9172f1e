"""Reads the bundled lists of words. A folder has a file for each language, with `#` before a comment line."""

import re
from functools import cache
from pathlib import Path


@cache
def word_list(folder: Path, language: str) -> frozenset[str] | None:
    """The entries of a language's file, which white space separates, or None if the language has no file."""
    # A language code comes from a user or a manifest, so it must not lead out of the folder.
    if not re.fullmatch("[a-z]{2,8}", language) or not (path := folder / f"{language}.txt").is_file():
        return None
    lines = path.read_text(encoding="utf-8").splitlines()
    return frozenset(" ".join(line for line in lines if not line.startswith("#")).split())
