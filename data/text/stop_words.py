"""The bundled lists of function words, which say nothing of a document's topic."""

from functools import cache
from pathlib import Path

from topicbtg.data.text.languages import base_language

# One file per language: lower-cased tokens between white space, and comment lines that start with "#".
_LISTS = Path(__file__).with_name("stop_lists")


def stop_list(language: str) -> frozenset[str] | None:
    """The lower-cased function words of a language (`zh`, `zh-CN`, `en_US`), or None if it has no list."""
    return _bundled_lists().get(base_language(language))


@cache
def _bundled_lists() -> dict[str, frozenset[str]]:
    return {path.stem: _read_list(path) for path in _LISTS.glob("*.txt")}


def _read_list(path: Path) -> frozenset[str]:
    lines = path.read_text(encoding="utf-8").splitlines()
    return frozenset(word for line in lines if not line.startswith("#") for word in line.split())
