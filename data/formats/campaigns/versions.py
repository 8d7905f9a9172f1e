"""What NIST's and WMT's test sets share: versions of a document, made of <seg> elements that pair by id."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal

from topicbtg.data.formats.input_file import InputFile
from topicbtg.data.formats.units import Unit, one_line
from topicbtg.data.formats.xml_tree import Edit, Element, Tree, escape, renamed
from topicbtg.data.markup.passages import Engine, Passage, escaping, fill
from topicbtg.data.markup.segment import Segment

SYSTEM_NAME = "topicbtg"

Kind = Literal["source", "reference", "output"]
Version = tuple[Kind, str, Element]
"""One version of a document: its kind, its translator or system, and the element that holds its segments."""


def units_of(file: InputFile, document: str, versions: Iterable[Version], language: str) -> Iterator[Unit]:
    """Yields a document's segments, each with the text that every version has under its id."""
    texts: dict[str, dict[Kind, dict[str, str]]] = {}
    seen: Counter[tuple[Kind, str]] = Counter()
    for kind, name, holder in versions:
        seen[kind, name] += 1
        name = name if seen[kind, name] == 1 else f"{name} {seen[kind, name]}"
        for position, segment in enumerate(holder.find("seg"), start=1):
            number = segment.get("id").strip() or str(position)
            named = texts.setdefault(number, {"source": {}, "reference": {}, "output": {}})[kind]
            if name in named:
                raise file.error(
                    segment.line, f"document {document!r} has two segments {number!r}. Give each its own id."
                )
            named[name] = segment.text()
    for number, found in texts.items():
        key = f"segment {number} of document {document!r}"
        yield Unit(found["source"].get(""), found["reference"], found["output"], document, key, language)


def translated_segments(tree: Tree, sources: Sequence[Element], engine: Engine) -> list[list[Edit]]:
    """Translates the documents, and returns for each the edits that replace its segments."""
    segments = [list(source.find("seg")) for source in sources]
    templates = [
        [Passage(Segment(one_line(segment.text())), escaping(escape), str(number))]
        for number, document in enumerate(segments)
        for segment in document
    ]
    texts = iter(fill(templates, engine))
    return [
        [(each.start, each.end, next(texts).join(renamed(tree.start_tag(each), "seg"))) for each in document]
        for document in segments
    ]
