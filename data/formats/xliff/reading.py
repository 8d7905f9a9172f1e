"""An XLIFF file as parallel text. Each <file> is a document."""

from collections.abc import Iterator

from topicbtg.data.formats.input_file import InputFile
from topicbtg.data.formats.units import Unit, unnamed
from topicbtg.data.formats.xliff.states import State
from topicbtg.data.formats.xliff.structure import XliffSegment, files_of, units_of
from topicbtg.data.formats.xml_tree import Tree
from topicbtg.data.markup.message_parts import cell_pairs


def read(file: InputFile, tree: Tree) -> Iterator[Unit]:
    """Yields each segment. A finished target is a reference, and any other an output that is never learnt from."""
    for number, (part, languages) in enumerate(files_of(file, tree, either_way=True)):
        is_reversed = file.is_reversed(*languages)
        for held in units_of(file, tree, part):
            key = f"unit {held.element.get('id')!r}"
            for segment in held.segments:
                if not held.is_translatable and not segment.source.has_translatable_words:
                    if segment.source.words:
                        file.skipped['marked translate="no"'] += 1
                    continue
                target = unnamed(segment.target.text)
                source, is_finished = segment.source.text, _is_finished(segment)
                versions = (target, {}) if is_finished else ({}, target)
                parts = cell_pairs(source, segment.target.text) if is_finished and held.is_message else []
                unit = Unit(source, *versions, str(number), key, languages[1], held.context, tuple(parts))
                yield unit.reversed() if is_reversed else unit


def _is_finished(segment: XliffSegment) -> bool:
    # Project managers copy and lock what must stay in the source language.
    is_held_back = segment.is_locked and segment.target.words == segment.source.words
    return segment.state in (State.TRANSLATED, State.CONFIRMED) and not is_held_back
