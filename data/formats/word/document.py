"""Reads and translates a Word document: its body, headers, footers, notes and text boxes.

    package.py     the archive and its parts
    items.py       a paragraph as text and the things between the text
    stretches.py   items as segments with marks, and back
    formatting.py  a run's formatting

Only the paragraphs whose translation differs from their source are written again.
"""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from topicbtg.data.formats.input_file import InputFile
from topicbtg.data.formats.units import Unit
from topicbtg.data.formats.word.formatting import RunWriter, direction_of, is_code_style
from topicbtg.data.formats.word.items import Item, Kept, is_bound, items_of, plain_text, visible_text
from topicbtg.data.formats.word.package import Package
from topicbtg.data.formats.word.stretches import Stretch, cut_at_breaks
from topicbtg.data.formats.xml_tree import Element, Tree
from topicbtg.data.markup.passages import Engine
from topicbtg.data.markup.segment import Segment

_TEXT_PARTS = ("footnotes", "endnotes", "header", "footer")
_OTHER_PARTS = {"comments": "in comments", "chart": "in charts", "diagramData": "in SmartArt"}
_BEFORE_DIRECTION = re.compile(
    "pstyle|keepnext|keeplines|pagebreakbefore|framepr|widowcontrol|numpr|suppresslinenumbers|pbdr|shd|tabs"
    "|suppressautohyphens|kinsoku|wordwrap|overflowpunct|toplinepunct|autospacede|autospacedn"
)
"""The properties of a paragraph that the schema puts before <w:bidi>."""


@dataclass(frozen=True)
class _Paragraph:
    element: Element
    items: list[Item]
    is_fallback: bool
    """Whether it is in the copy of a text box that Word keeps for older programs."""


def read(file: InputFile) -> Iterator[Unit]:
    """Yields each paragraph that has text. The text has no language of its own, so it can serve as either side."""
    package = Package(file)
    for tree in _text_parts(file, package).values():
        for paragraph in _paragraphs(tree, tree.root, Counter()):
            text = plain_text(paragraph.items)
            if text.strip() and not paragraph.is_fallback:
                yield Unit(text, {"": text}, document="")


def translate(file: InputFile, engine: Engine) -> bytes:
    """Returns the translated file. All its parts together are one document."""
    package = Package(file)
    trees = _text_parts(file, package)
    paragraphs = {name: list(_paragraphs(tree, tree.root, file.skipped)) for name, tree in trees.items()}
    _count_other_parts(package, list(trees), file.skipped)
    cut = {each.element: list(cut_at_breaks(each.items)) for part in paragraphs.values() for each in part}

    segments: list[Segment] = []
    latest: dict[Segment, int] = {}
    places: dict[Stretch, int] = {}
    for paragraph in (each for part in paragraphs.values() for each in part):
        for stretch in (each for each in cut[paragraph.element] if isinstance(each, Stretch)):
            # The two copies of a text box must say the same.
            if not (paragraph.is_fallback and stretch.segment in latest):
                latest[stretch.segment] = len(segments)
                segments.append(stretch.segment)
            places[stretch] = latest[stretch.segment]
    translations = engine([segments]) if segments else []
    changes = {
        stretch: translations[place]
        for stretch, place in places.items()
        if list(translations[place].pieces()) != list(stretch.segment.pieces())
    }

    written = {
        name: _PartWriter(tree, file.target_language, cut, changes).written(tree.root)
        for name, tree in trees.items()
    }
    return package.with_parts(
        {
            name: tree.edited([(tree.root.start, tree.root.end, written[name])])
            for name, tree in trees.items()
            if written[name] != tree.edited([], tree.root)
        }
    )


def _text_parts(file: InputFile, package: Package) -> dict[str, Tree]:
    """Parses the body, and then the notes, headers and footers."""
    main = package.main_part()
    body = package.tree(main)
    if body.root.name != "document":
        raise file.error(None, f"it holds a <{body.root.name}>, not a Word document. Check its extension.")
    related = package.related(main)
    names = (name for wanted in _TEXT_PARTS for kind, name in related if kind == wanted)
    return {main: body} | {name: package.tree(name) for name in names}


def _paragraphs(
    tree: Tree, parent: Element, skipped: Counter[str], is_fallback: bool = False
) -> Iterator[_Paragraph]:
    """Yields the paragraphs to translate, each before those of its text boxes, and counts the text that is left."""
    prefix = tree.prefix(tree.root)
    for child in parent.elements():
        if child.name == "fallback" and not is_fallback:
            yield from _paragraphs(tree, child, Counter(), is_fallback=True)
        elif child.name == "p" and tree.prefix(child) != prefix:
            _count(skipped, "in drawings", visible_text(child))
        elif child.name == "sdt" and is_bound(child):
            _count(skipped, "in content controls that are bound to data", visible_text(child))
        elif child.name in ("del", "movefrom"):
            _count(
                skipped, "in tracked deletions", "".join(each.text() for each in child.find("t", "deltext"))
            )
        elif child.name == "p" and any(
            is_code_style(each.get("val")) for each in _properties(child, "pstyle")
        ):
            _count(skipped, "in a style for code", visible_text(child))
        else:
            if child.name == "p":
                items = items_of(tree, child)
                for item in items:
                    _count(skipped, item.left, item.left_text)
                yield _Paragraph(child, items, is_fallback)
            elif child.name == "altchunk":
                skipped["in embedded files"] += 1
            _count(skipped, "in pictures' descriptions", child.get("descr") if child.name == "docpr" else "")
            _count(
                skipped, "in WordArt or watermarks", child.get("string") if child.name == "textpath" else ""
            )
            if child.name not in ("ppr", "rpr") and child.children:
                yield from _paragraphs(tree, child, skipped, is_fallback)


def _properties(paragraph: Element, *names: str) -> list[Element]:
    return [each for held in paragraph.elements("ppr") for each in held.elements(*names)]


def _count_other_parts(package: Package, names: list[str], skipped: Counter[str]) -> None:
    for kind, name in (each for owner in names for each in package.related(owner)):
        if kind in _OTHER_PARTS:
            root = package.tree(name).root
            labels = (each.text() for cache in root.find("strcache") for each in cache.find("v"))
            for text in (*map(visible_text, root.find("p")), *labels):
                _count(skipped, _OTHER_PARTS[kind], text)
        elif kind == "numbering":
            # A label such as `Chapter %1` has words. One without a number is a bullet, even if it is a letter.
            for label in {each.get("val") for each in package.tree(name).root.find("lvltext")}:
                _count(skipped, "in the labels of numbered lists", label if "%" in label else "")


def _count(skipped: Counter[str], reason: str, text: str) -> None:
    if reason and any(map(str.isalpha, text)):
        skipped[reason] += 1


class _PartWriter:
    def __init__(
        self,
        tree: Tree,
        language: str,
        cut: Mapping[Element, list[Item | Stretch]],
        changes: Mapping[Stretch, Segment],
    ) -> None:
        self._tree, self._cut, self._changes = tree, cut, changes
        self._runs = RunWriter(tree, language)

    def written(self, element: Element) -> str:
        """Returns an element with the paragraphs in it translated."""
        parts = self._cut.get(element, [])
        if any(isinstance(part, Stretch) and part in self._changes for part in parts):
            return self._paragraph(element, parts)
        return self._tree.edited(
            ((each.start, each.end, self.written(each)) for each in element.find("p")), element
        )

    def _paragraph(self, paragraph: Element, parts: list[Item | Stretch]) -> str:
        old: list[Item] = []
        new: list[Item] = []
        for part in parts:
            items = part.items if isinstance(part, Stretch) else [part]
            old += items
            is_changed = isinstance(part, Stretch) and part in self._changes
            new += (
                part.translated_items(self._changes[part])
                if isinstance(part, Stretch) and is_changed
                else items
            )
        was_rtl, is_rtl = (direction_of(plain_text(items)) == "rtl" for items in (old, new))
        properties = "".join(self._tree.edited([], each) for each in paragraph.elements("ppr"))
        if was_rtl != is_rtl:
            properties = self._turned(paragraph, is_rtl)
        return self._tree.enclosed(properties + "".join(self._item(item, is_rtl) for item in new), paragraph)

    def _turned(self, paragraph: Element, is_rtl: bool) -> str:
        """Returns a paragraph's properties with its direction set."""
        kept = [each for each in _properties(paragraph) if each.name != "bidi"]
        written = [self._tree.edited([], each) for each in kept]
        prefix = self._runs.prefix
        place = sum(bool(_BEFORE_DIRECTION.fullmatch(each.name)) for each in kept)
        written.insert(place, f"<{prefix}bidi/>" if is_rtl else f'<{prefix}bidi {prefix}val="0"/>')
        return self._runs.element("pPr", "".join(written), paragraph.first("ppr"))

    def _item(self, item: Item, is_rtl: bool) -> str:
        if not item.xml:
            return self._runs.translated_run(item.text, item.format, is_rtl)
        return "".join(xml if isinstance(xml, str) else self._kept(xml) for xml in item.xml)

    def _kept(self, kept: Kept) -> str:
        content = (
            self._runs.text(kept.content) if isinstance(kept.content, str) else self.written(kept.content)
        )
        return content if kept.format is None else self._runs.run(content, kept.format)
