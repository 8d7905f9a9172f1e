"""TMX translation memories."""

import re
from collections.abc import Iterable, Iterator

from topicbtg.data.files.documents import count_documents
from topicbtg.data.files.spool import Spool
from topicbtg.data.formats.input_file import InputFile
from topicbtg.data.formats.units import Unit, unnamed
from topicbtg.data.formats.xml_tree import Element
from topicbtg.data.text.languages import base_language

_NATIVE_CODE = ("bpt", "ept", "it", "ph", "ut")
_NAMES_A_DOCUMENT = re.compile(r"doc(?!.*(?:seg|pos))|file", re.IGNORECASE)
_SHORTEST_MEAN_DOCUMENT = 3


def read(file: InputFile, units: Iterable[Element]) -> Iterator[Unit]:
    if not file.source_language or not file.target_language:
        raise file.error(None, "a translation memory serves train and tune, but cannot be scored.")
    # Only the whole file shows which properties mark its documents.
    pairs, origins = Spool[tuple[str, str]](file.name), Spool[tuple[str, str]](file.name)
    languages: set[str] = set()
    for unit in units:
        listed = [(variant.get("lang", "language"), variant) for variant in unit.elements("tuv")]
        languages.update(language for language, _ in listed)
        variants = {_code(language): variant for language, variant in listed}
        pairs.append((_take(variants, file.source_language), _take(variants, file.target_language)))
        origins.append(_origin(unit))
    if pairs and not any(map(all, pairs)):
        raise file.error(
            None,
            f"no unit has both {file.source_language} and {file.target_language}. "
            f"Its languages are {', '.join(sorted(languages))}; choose two of them.",
        )
    for (source, target), document in zip(pairs, _documents(origins), strict=True):
        yield Unit(source, unnamed(target), document=document)


def _code(language: str) -> str:
    return language.strip().lower().replace("_", "-")


def _take(variants: dict[str, Element], language: str) -> str:
    """The text under exactly this code, or else under the first code of the same language."""
    codes = [code for code in variants if base_language(code) == base_language(language)]
    if not codes:
        return ""
    variant = variants.pop(_code(language) if _code(language) in codes else codes[0])
    return "".join(segment.text(_NATIVE_CODE) for segment in variant.elements("seg"))


def _origin(unit: Element) -> tuple[str, str]:
    """The properties that name a document, and all of them."""
    properties = [(prop.get("type"), prop.text()) for prop in unit.elements("prop")]
    named = " ".join(text for kind, text in properties if _NAMES_A_DOCUMENT.search(kind))
    return named, " ".join(text for _, text in properties)


def _documents(origins: Spool[tuple[str, str]]) -> Iterator[str | None]:
    """TMX has no documents, but tools record where a unit came from in its properties."""
    if any(named for named, _ in origins):
        return (named for named, _ in origins)
    if 1 < count_documents(together for _, together in origins) <= len(origins) / _SHORTEST_MEAN_DOCUMENT:
        return (together for _, together in origins)
    return (None for _ in origins)
