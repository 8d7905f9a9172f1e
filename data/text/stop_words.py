"""The bundled lists of function words, which say nothing of a document's topic."""

from pathlib import Path

from topicbtg.data.text.languages import base_language
from topicbtg.data.text.word_lists import word_list

_LISTS = Path(__file__).with_name("stop_lists")


def stop_list(language: str) -> frozenset[str] | None:
    """The lower-cased function words of a language (`zh`, `zh-CN`, `en_US`), or None if it has no list."""
    return word_list(_LISTS, base_language(language))
