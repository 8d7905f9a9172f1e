"""TMX translation memories: reading one of any size, and writing one."""

import re
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from importlib.metadata import version
from itertools import product
from typing import TextIO
from urllib.parse import quote, unquote

from topicbtg.data.files.documents import count_documents
from topicbtg.data.files.spool import Spool
from topicbtg.data.formats.inline_codes import NATIVE_CODE, is_break, joined
from topicbtg.data.formats.input_file import InputFile
from topicbtg.data.formats.language_variants import distance
from topicbtg.data.formats.units import Unit, unnamed
from topicbtg.data.formats.xml_tree import NOT_IN_XML, Element, each_element, escape, with_attributes
from topicbtg.data.text.languages import base_language

_NAMES_A_DOCUMENT = re.compile(r"doc(?!.*(?:seg|pos))|file", re.IGNORECASE)
_SHORTEST_MEAN_DOCUMENT = 3

_NAMES_A_CONTEXT = re.compile(
    r"(?:x-)?(?:context|msgctxt|resname|id|(?:context|segment|string|resource)?[-_ ]?key"
    r"|(?:context|string|resource)[-_ ]?id)",
    re.IGNORECASE,
)
_TRADOS_CONTEXT = re.compile(r"-?\d+, -?\d+")
"""Trados's x-Context holds hashes of the segment before, which no resource key will ever equal."""

# Our own ways to write a character that XML cannot hold: in a segment, and in a context.
_CODE_POINT, _QUOTED_CONTEXT = "x-code-point", "x-context-percent-encoded"

_ILLEGAL = "\ufdd0"
"""Replaces an illegal character before parsing. Unicode reserves it for a program's internal use."""
_REFERENCE = re.compile(r"<!\[CDATA\[.*?(?:\]\]>|\Z)|&#(?:x0*([0-9a-fA-F]{1,8})|0*([0-9]{1,8}));", re.DOTALL)
_LONGEST_REFERENCE = 16


def read(file: InputFile, pieces: Iterable[str]) -> Iterator[Unit]:
    """Yields the units of a memory, given its text in pieces."""
    if not file.source_language or not file.target_language:
        raise file.error(None, "a translation memory serves train and tune, but cannot be scored.")
    # Only the whole file shows which properties mark its documents.
    rows, origins = Spool[tuple[str, str, str]](file.name), Spool[tuple[str, str]](file.name)
    languages: set[str] = set()
    for unit in each_element(file, _made_legal(pieces), "tu"):
        if _ILLEGAL in unit.text():
            file.skipped["with a character that XML forbids"] += 1
            continue
        languages.update(map(_language, unit.elements("tuv")))
        source, target = _chosen_variants(unit, file)
        rows.append((_text(source), _text(target), _context(unit, source)))
        origins.append(_origin(unit))
    if rows and not any(source and target for source, target, _ in rows):
        raise file.error(
            None,
            f"no unit has both {file.source_language} and {file.target_language}. "
            f"Its languages are {', '.join(sorted(languages))}; choose two of them.",
        )
    for (text, translation, context), document in zip(rows, _documents(origins), strict=True):
        yield Unit(text, unnamed(translation), document=document, context=context)


def write_tmx(
    stream: TextIO, pairs: Iterable[tuple[str, str, str, float]], source_language: str, target_language: str
) -> None:
    """Writes TMX 1.4 to a UTF-8 stream, from rows of source, target, context and Unix time.

    `read` gives each source, target and context back exactly, line breaks and control characters included.
    """
    languages = [code.replace("_", "-") for code in (source_language, target_language)]
    header = {
        "creationtool": "topicbtg",
        "creationtoolversion": version("topicbtg"),
        "segtype": "sentence",
        "o-tmf": "topicbtg",
        "adminlang": "en",
        "srclang": languages[0],
        "datatype": "plaintext",
    }
    stream.write('<?xml version="1.0" encoding="UTF-8"?>\n<tmx version="1.4">\n')
    stream.write(f"  {with_attributes('<header/>', header)}\n  <body>\n")
    variant_tags = [with_attributes("<tuv>", {"xml:lang": code}) for code in languages]
    for source, target, context, time in pairs:
        stream.write(f'    <tu creationdate="{datetime.fromtimestamp(time, UTC):%Y%m%dT%H%M%SZ}">\n')
        if NOT_IN_XML.search(context) or _ILLEGAL in context or _TRADOS_CONTEXT.fullmatch(context):
            stream.write(f'      <prop type="{_QUOTED_CONTEXT}">{quote(context)}</prop>\n')
        elif context:
            stream.write(f'      <prop type="x-context">{escape(context)}</prop>\n')
        for tag, text in zip(variant_tags, (source, target), strict=True):
            stream.write(f"      {tag}<seg>{_written(text)}</seg></tuv>\n")
        stream.write("    </tu>\n")
    stream.write("  </body>\n</tmx>\n")


def _written(text: str) -> str:
    parts = re.split(f"({NOT_IN_XML.pattern}|{_ILLEGAL})", text)
    return "".join(
        f'<ph type="{_CODE_POINT}">{ord(part):04X}</ph>' if number % 2 else escape(part)
        for number, part in enumerate(parts)
    )


def _made_legal(pieces: Iterable[str]) -> Iterator[str]:
    """Replaces the characters that XML forbids, which real memories hold, so that only their units are lost."""

    def checked(found: re.Match[str]) -> str:
        if not found.lastindex:
            return found[0]
        code = int(found[1], 16) if found[1] else int(found[2])
        return _ILLEGAL if code > 0x10FFFF or NOT_IN_XML.match(chr(code)) else found[0]

    held = ""
    for piece in pieces:
        # A reference may be cut in two by the end of the piece.
        text = held + piece
        cut = text.rfind("&", max(0, len(text) - _LONGEST_REFERENCE))
        text, held = (text, "") if cut < 0 else (text[:cut], text[cut:])
        yield NOT_IN_XML.sub(_ILLEGAL, _REFERENCE.sub(checked, text) if "&#" in text else text)
    yield NOT_IN_XML.sub(_ILLEGAL, _REFERENCE.sub(checked, held))


def _language(variant: Element) -> str:
    return variant.get("lang", "language")


def _chosen_variants(unit: Element, file: InputFile) -> tuple[Element | None, Element | None]:
    """Picks the source and the target, each of the nearest region. They differ even for en-GB into en-US."""

    def nearest(wanted: str) -> list[Element]:
        found = [each for each in variants if base_language(_language(each)) == base_language(wanted)]
        return sorted(found, key=lambda each: distance(_language(each), wanted))[:2]

    # Of two variants under one code, the later is the correction.
    variants = list({_language(each).lower(): each for each in unit.elements("tuv")}.values())
    sources, targets = nearest(file.source_language), nearest(file.target_language)
    for source, target in product(sources, targets):
        if source is not target:
            return source, target
    return (sources[0], None) if sources else (None, next(iter(targets), None))


def _text(variant: Element | None) -> str:
    return joined([part for each in variant.elements("seg") for part in _parts(each)]) if variant else ""


def _parts(parent: Element) -> Iterator[str | None]:
    """Yields a segment's text without its codes, and None for a code that parts words."""
    for child in parent.children:
        if isinstance(child, str):
            yield child
        elif child.name not in NATIVE_CODE:
            yield from _parts(child)
        elif child.get("type") == _CODE_POINT and re.fullmatch("(?!D[89A-F])[0-9A-F]{4}", child.text()):
            yield chr(int(child.text(), 16))
        elif is_break(child, child.text()):
            yield None


def _context(unit: Element, source: Element | None) -> str:
    """Finds the unit's resource key or msgctxt. memoQ keeps it in the source's variant."""
    for prop in unit.elements("prop") + (source.elements("prop") if source else []):
        if prop.get("type") == _QUOTED_CONTEXT:
            return unquote(prop.text())
        if _NAMES_A_CONTEXT.fullmatch(prop.get("type")) and not _TRADOS_CONTEXT.fullmatch(prop.text()):
            return prop.text()
    return ""


def _origin(unit: Element) -> tuple[str, str]:
    """Returns the text of the properties that name a document, and that of all the unit's properties."""
    properties = [(prop.get("type"), prop.text()) for prop in unit.elements("prop")]
    named = " ".join(text for kind, text in properties if _NAMES_A_DOCUMENT.search(kind))
    return named, " ".join(text for _, text in properties)


def _documents(origins: Spool[tuple[str, str]]) -> Iterator[str | None]:
    """Names each unit's document. TMX has none, but tools record where a unit came from in its properties."""
    if any(named for named, _ in origins):
        return (named for named, _ in origins)
    if 1 < count_documents(together for _, together in origins) <= len(origins) / _SHORTEST_MEAN_DOCUMENT:
        return (together for _, together in origins)
    return (None for _ in origins)
