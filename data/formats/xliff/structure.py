"""The structure of an XLIFF file: its <file> elements, their units, and each unit's segments."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from topicbtg.data.formats.input_file import InputFile
from topicbtg.data.formats.xliff.inline import Inline, InlineReader, has_letters, is_segment_marker
from topicbtg.data.formats.xliff.states import State, Tool, state_of, tool_of
from topicbtg.data.formats.xml_tree import Element, Tree

_SOFTWARE = re.compile(
    r"ng2?\.template$|\.(?:pot?|properties|res[xw]|rc|json|ya?ml|ts|arb|(?:xc)?strings(?:dict)?|xib|storyboard)$"
    r"|strings\.xml$|gettext",
    re.IGNORECASE,
)
_PROSE = re.compile(
    r"(?:^|[./-])(?:doc[xm]?|pptx?|xlsx?|od[tps]|rtf|pdf|x?html?|mdx?|markdown|dita|idml|txt|srt|vtt)$",
    re.IGNORECASE,
)
_KEY_CONTEXTS = ("x-mmq-context", "x-key", "x-gettext-msgctxt", "x-po-msgctxt")
_GENERATED_ID = re.compile(r"[a-z]{0,2}[\d_:.-]*|[\da-f-]{16,}|[\w-]+:\d+", re.IGNORECASE)


@dataclass(frozen=True)
class XliffSegment:
    """A source and its translation: a <segment>, a <mrk mtype="seg">, or a <trans-unit> that has neither."""

    element: Element
    source: Inline
    target_element: Element | None
    target: Inline
    state: State
    is_locked: bool
    name: str
    """Tells the segment from the others of its unit. Empty if there are none."""

    @property
    def is_marker(self) -> bool:
        return self.element.name == "mrk"


@dataclass(frozen=True)
class XliffUnit:
    element: Element
    """A <trans-unit> of version 1, or a <unit> of version 2."""
    segments: list[XliffSegment]
    tool: Tool
    is_translatable: bool
    is_message: bool
    context: str


def files_of(file: InputFile, tree: Tree, either_way: bool) -> Iterator[tuple[Element, tuple[str, str]]]:
    """Yields each <file> of the wanted languages, with the source and target languages that it declares.

    The segments of the others are counted as skipped. If there are only others, the file is refused.
    """
    declared = {
        part: (
            part.get("source-language") or tree.root.get("srclang"),
            part.get("target-language") or tree.root.get("trglang"),
        )
        for part in tree.root.elements("file")
    }
    if not declared:
        raise file.error(tree.root.line, "there is no <file> element. Export the file again.")
    wanted = {
        part: (source, target)
        for part, (source, target) in declared.items()
        if file.runs(source, target) or (either_way and file.source_language and file.runs(target, source))
    }
    for part, languages in declared.items():
        if part in wanted:
            yield part, languages
        elif not wanted:
            file.require_languages(*languages)
        elif count := sum(len(unit.segments) for unit in units_of(file, tree, part)):
            file.skipped["in a <file> for other languages"] += count


def source_of(holder: Element) -> Element | None:
    """Returns the element that a target mirrors: the segmented source if there is one."""
    return holder.first("seg-source") or holder.first("source")


def units_of(file: InputFile, tree: Tree, part: Element) -> Iterator[XliffUnit]:
    """Yields the units of one <file>, in order."""
    # Trados keeps the markup behind its inline codes in the header.
    definitions = (tag for header in part.elements("header") for tag in header.find("tag"))
    natives = {tag.get("id"): code.text() for tag in definitions for code in tag.elements("ph")}
    keeps_space = tree.root.get("space") == "preserve"
    for unit, is_translatable, space in _walk(part, True, keeps_space):
        holders = unit.elements("segment", "ignorable") if unit.name == "unit" else [unit]
        if any(source_of(holder) is None for holder in holders if holder.name != "ignorable"):
            raise file.error(unit.line, f"unit {unit.get('id')!r} has no <source>. Export the file again.")
        tool = tool_of(tree, part, unit)
        data = {
            each.get("id"): each.text() for held in unit.elements("originaldata") for each in held.elements()
        }
        reader = InlineReader(tree, natives or data, is_translatable, space, tool.name == "phrase")
        segments = list((_segments_2 if unit.name == "unit" else _segments_1)(unit, tool, reader))
        is_message = _is_software(part, unit, tool)
        yield XliffUnit(unit, segments, tool, is_translatable, is_message, _context(unit, is_message))


def _walk(element: Element, is_translatable: bool, keeps_space: bool) -> Iterator[tuple[Element, bool, bool]]:
    """Yields each unit with the values of `translate` and `xml:space` that it has or inherits."""
    if element.get("translate"):
        is_translatable = element.get("translate").lower() != "no"
    if element.get("space"):
        keeps_space = element.get("space") == "preserve"
    if element.name in ("trans-unit", "unit"):
        yield element, is_translatable, keeps_space
    else:
        for child in element.elements("body", "group", "unit", "trans-unit"):
            yield from _walk(child, is_translatable, keeps_space)


def _segments_1(unit: Element, tool: Tool, reader: InlineReader) -> Iterator[XliffSegment]:
    source, target = source_of(unit), unit.first("target")
    assert source
    reader = reader.inside(source)

    def segment(element: Element, text: Element, translation: Element | None, name: str) -> XliffSegment:
        state, is_locked = state_of(tool, unit, element)
        return XliffSegment(
            element, reader.source(text), translation, reader.target(translation), state, is_locked, name
        )

    markers, target_markers = _markers(source), _markers(target) if target else []
    translations = {each.get("mid") or str(number): each for number, each in enumerate(target_markers)}
    whole = segment(unit, source, target, "")
    has_text = bool(whole.target.text.strip())
    # A translation without markers cannot be cut, and words outside the markers belong to no segment.
    is_uncut = has_text and not translations and whole.target.words != whole.source.words
    if not markers or is_uncut or (not has_text and _has_loose_words(source)):
        yield whole
        return
    for number, marker in enumerate(markers):
        name = marker.get("mid") or str(number)
        # A target without markers is by now empty or a copy of the source.
        translation = translations.get(name) if translations or not has_text else marker
        yield segment(marker, marker, translation, name if len(markers) > 1 else "")


def _segments_2(unit: Element, tool: Tool, reader: InlineReader) -> Iterator[XliffSegment]:
    has_several, number = len(unit.elements("segment")) > 1, 0
    for holder in unit.elements("segment", "ignorable"):
        # An <ignorable> is read too, because an annotation may start or end in it.
        source, target = reader.source(holder.first("source")), holder.first("target")
        if holder.name == "segment":
            number += 1
            name = (holder.get("id") or str(number)) if has_several else ""
            yield XliffSegment(
                holder, source, target, reader.target(target), *state_of(tool, unit, holder), name
            )


def _markers(parent: Element) -> list[Element]:
    return [
        marker
        for child in parent.elements()
        for marker in ([child] if is_segment_marker(child) else _markers(child))
    ]


def _has_loose_words(parent: Element) -> bool:
    return any(
        has_letters(child) if isinstance(child, str) else child.name == "g" and _has_loose_words(child)
        for child in parent.children
    )


def _is_software(part: Element, unit: Element, tool: Tool) -> bool:
    """Tells a program's strings from prose, by the original's name and type.

    Where those say nothing, a translation tool's own file is taken for prose, and any other for a program's.
    """
    names = part.get("original"), part.get("datatype")
    if any(map(_SOFTWARE.search, names)):
        return True
    return not (tool.name or unit.first("seg-source") or any(map(_PROSE.search, names)))


def _context(unit: Element, is_message: bool) -> str:
    """Finds the resource key, or what else tells a message from others with the same text."""
    for context in (each for group in unit.elements("context-group") for each in group.elements("context")):
        if context.get("context-type") in _KEY_CONTEXTS:
            return context.text().strip()
    if not is_message:
        return unit.get("resname")
    if key := unit.get("resname", "name"):
        return key
    if not _GENERATED_ID.fullmatch(unit.get("id")):
        return unit.get("id")
    meanings = (note for note in unit.find("note") if note.get("from", "category") == "meaning")  # Angular's
    return next((note.text().strip() for note in meanings), "")
