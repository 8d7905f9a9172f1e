"""Reads the test sets of the benchmarks on meaning and on learning."""

import gzip
from pathlib import Path

import polib

from topicbtg import Reporter
from topicbtg.scoring.set_files import TextSet, read_set

HELP = "A folder of translated .po or .po.gz files, or SOURCE,REFERENCE[,DOCS]."


def read_test_set(given: str) -> TextSet:
    """Each catalogue is a document, and each message a line, with the first form of its translation."""
    if not Path(given).is_dir():
        source, reference, *docs = given.split(",")
        return read_set(source, reference, docs[0] if docs else None, "utf-8", Reporter())
    sources: list[str] = []
    references, starts = [], []
    for path in sorted(Path(given).glob("*.po*")):
        content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        starts.append(len(sources))
        for entry in polib.pofile(content.decode()):
            source, target = (
                " ".join(text.split()) for text in (entry.msgid, entry.msgstr or entry.msgstr_plural[0])
            )
            if source and target:
                sources.append(source)
                references.append(target)
    return TextSet(sources, [references], starts)


def documents_of(text: TextSet) -> list[range]:
    return list(map(range, text.document_starts, [*text.document_starts[1:], len(text.source)]))
