"""TMX translation memories."""

import re
from collections.abc import Iterator

from topicbtg.data.documents import document_starts
from topicbtg.data.formats.input_file import InputFile
from topicbtg.data.formats.units import Unit, unnamed
from topicbtg.data.formats.xml_tree import Element, Tree
from topicbtg.data.languages import base_language

_NATIVE_CODE = ("bpt", "ept", "it", "ph", "ut")
_NAMES_A_DOCUMENT = re.compile(r"doc(?!.*(?:seg|pos))|file", re.IGNORECASE)
_SHORTEST_MEAN_DOCUMENT = 3


def read(file: InputFile, tree: Tree) -> Iterator[Unit]:
    if not file.source_language or not file.target_language:
        raise file.error(None, "a translation memory serves train and tune, but cannot be scored.")
    units = list(tree.root.find("tu"))
    paired = False
    for unit, document in zip(units, _documents(units), strict=True):
        variants = {_code(variant.get("lang", "language")): variant for variant in unit.elements("tuv")}
        source, target = _take(variants, file.source_language), _take(variants, file.target_language)
        paired = paired or bool(source and target)
        yield Unit(source, unnamed(target), document=document)
    if units and not paired:
        found = sorted({variant.get("lang", "language") for variant in tree.root.find("tuv")})
        raise file.error(
            None,
            f"no unit has both {file.source_language} and {file.target_language}. "
            f"Its languages are {', '.join(found)}; choose two of them.",
        )


def _code(language: str) -> str:
    return language.strip().lower().replace("_", "-")


def _take(variants: dict[str, Element], language: str) -> str:
    """The text under exactly this code, or else under the first code of the same language."""
    codes = [code for code in variants if base_language(code) == base_language(language)]
    if not codes:
        return ""
    variant = variants.pop(_code(language) if _code(language) in codes else codes[0])
    return "".join(segment.text(_NATIVE_CODE) for segment in variant.elements("seg"))


def _documents(units: list[Element]) -> list[str] | list[None]:
    """TMX has no documents, but tools record where a unit came from in its properties."""
    properties = [[(prop.get("type"), prop.text()) for prop in unit.elements("prop")] for unit in units]
    named = [" ".join(text for kind, text in each if _NAMES_A_DOCUMENT.search(kind)) for each in properties]
    if any(named):
        return named
    together = [" ".join(text for _, text in each) for each in properties]
    if 1 < len(document_starts(together)) <= len(units) / _SHORTEST_MEAN_DOCUMENT:
        return together
    return [None] * len(units)
