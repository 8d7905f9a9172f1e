"""TBX termbases, versions 2 and 3. They serve only as glossaries."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from topicbtg.data.formats.input_file import InputFile
from topicbtg.data.formats.language_variants import distance
from topicbtg.data.formats.xml_tree import Element
from topicbtg.data.text.languages import base_language

ROOTS = ("martif", "tbx")
_REJECTED = re.compile("deprecated|superseded|obsolete|notRecommended|forbidden", re.IGNORECASE)
_PREFERRED = re.compile("preferred", re.IGNORECASE)


class _Term(NamedTuple):
    text: str
    language: str
    status: str


def entries(file: InputFile, root: Element) -> list[tuple[str, str]]:
    """Pairs every source term of a concept, even a deprecated one, with the concept's best target term.

    The best is of the nearest region, then preferred, then first. It is empty if all are deprecated.
    """
    entries = []
    for concept in root.find("termentry", "conceptentry"):
        allowed = [
            term for term in _terms(concept, file.target_language) if not _REJECTED.search(term.status)
        ]
        allowed.sort(
            key=lambda term: (
                distance(term.language, file.target_language),
                not _PREFERRED.search(term.status),
            )
        )
        target = allowed[0].text if allowed else ""
        entries += [(term.text, target) for term in _terms(concept, file.source_language)]
    if not any(target for _, target in entries):
        found = sorted({language.get("lang") for language in root.find("langset", "langsec")})
        raise file.error(
            None,
            f"no concept has terms in both {file.source_language} and {file.target_language}. "
            f"Its languages are: {', '.join(found) or 'none'}.",
        )
    return entries


def _terms(concept: Element, language: str) -> Iterator[_Term]:
    """Yields a concept's terms in one language, whatever their region."""
    for section in concept.find("langset", "langsec"):
        if base_language(section.get("lang")) == base_language(language):
            for group in section.find("tig", "ntig", "termsec"):
                notes = group.find("termnote", "administrativestatus", "usagestatus")
                # A status is one word. A longer note is prose, which may mention any of them.
                status = " ".join(note.text() for note in notes if len(note.text().split()) == 1)
                texts = (" ".join(term.text().split()) for term in group.find("term"))
                yield from (_Term(text, section.get("lang"), status) for text in texts if text)
