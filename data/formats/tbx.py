"""TBX termbases, versions 2 and 3. They serve only as glossaries."""

import re
from collections.abc import Iterator

from topicbtg.data.formats.input_file import InputFile
from topicbtg.data.formats.xml_tree import Element
from topicbtg.data.text.languages import base_language

ROOTS = ("martif", "tbx")
_REJECTED = re.compile("deprecated|superseded|obsolete|notRecommended|forbidden", re.IGNORECASE)
_PREFERRED = re.compile("preferred", re.IGNORECASE)


def entries(file: InputFile, root: Element) -> list[tuple[str, str]]:
    """Every source term of a concept, even a deprecated one, gets its best target term."""
    entries = []
    for concept in root.find("termentry", "conceptentry"):
        ranked = sorted(
            _terms(concept, file.target_language), key=lambda term: not _PREFERRED.search(term[1])
        )
        target = next((term for term, status in ranked if not _REJECTED.search(status)), "")
        entries += [(term, target) for term, _ in _terms(concept, file.source_language)]
    if not any(target for _, target in entries):
        found = sorted({language.get("lang") for language in root.find("langset", "langsec")})
        raise file.error(
            None,
            f"no concept has terms in both {file.source_language} and {file.target_language}. "
            f"Its languages are: {', '.join(found) or 'none'}.",
        )
    return entries


def _terms(concept: Element, language: str) -> Iterator[tuple[str, str]]:
    """Each with the notes on its status."""
    for section in concept.find("langset", "langsec"):
        if base_language(section.get("lang")) == base_language(language):
            for group in section.find("tig", "ntig", "termsec"):
                notes = group.find("termnote", "administrativestatus", "usagestatus")
                status = " ".join(note.text() for note in notes if len(note.text().split()) == 1)
                texts = (" ".join(term.text().split()) for term in group.find("term"))
                yield from ((text, status) for text in texts if text)
