"""XLIFF 1.2 and 2.0. Each <file> is a document."""

from collections.abc import Iterator
from dataclasses import dataclass

from topicbtg.data.formats.input_file import InputFile
from topicbtg.data.formats.units import Unit, unnamed
from topicbtg.data.formats.xml_tree import Edit, Element, Tree, escape, renamed, with_attributes
from topicbtg.data.markup.passages import Engine, escaping, fill
from topicbtg.data.markup.tags import Tag, Token, Wall, message_tokens, protected, template

_SPANS = ("g", "pc", "mrk")
_OPENING, _CLOSING = ("bpt", "bx", "sc", "sm"), ("ept", "ex", "ec", "em")
_NATIVE_CODE = ("bpt", "ept", "it", "ph")
_FOR_REVIEW_1: dict[str, str | None] = {
    "state": "needs-review-translation",
    "state-qualifier": "mt-suggestion",
}
_FOR_REVIEW_2: dict[str, str | None] = {"state": "translated", "subState": "topicbtg:needs-review"}


@dataclass(frozen=True)
class _Entry:
    element: Element
    """A <trans-unit> of version 1, or a <segment> of version 2."""
    source: Element
    target: Element | None
    key: str
    keeps_space: bool

    @property
    def state(self) -> str:
        holder = self.element if self.element.name == "segment" else self.target
        return (holder.get("state") + holder.get("substate")).lower() if holder else ""

    @property
    def is_empty(self) -> bool:
        if self.target is None:
            return True
        return not self.target.text().strip() and all(each.name == "mrk" for each in self.target.elements())


def read(file: InputFile, tree: Tree) -> Iterator[Unit]:
    for number, (part, languages) in enumerate(_files(tree)):
        is_reversed = file.is_reversed(*languages)
        for entry in _entries(file, part):
            target = unnamed(entry.target.text(_NATIVE_CODE) if entry.target else "")
            unfinished = entry.state in ("new", "initial") or "needs-" in entry.state
            finished = not unfinished or entry.element.get("approved") == "yes"
            versions = (target, {}) if finished else ({}, target)
            unit = Unit(entry.source.text(_NATIVE_CODE), *versions, str(number), entry.key, languages[1])
            yield unit.reversed() if is_reversed else unit


def translate(file: InputFile, tree: Tree, engine: Engine) -> str:
    entries, templates = [], []
    for number, (part, languages) in enumerate(_files(tree)):
        file.require_languages(*languages)
        for entry in _entries(file, part):
            settled = entry.state in ("final", "signed-off") or entry.element.get("approved") == "yes"
            if entry.is_empty and not settled and entry.source.children:
                entries.append(entry)
                tokens = _tokens(tree, entry.source, entry.keeps_space)
                templates.append(template(tokens, escaping(escape), str(number)))
    texts = fill(templates, engine)
    edits = [edit for entry, text in zip(entries, texts, strict=True) for edit in _filled(tree, entry, text)]
    # Version 2 requires a target language as soon as there is a target.
    if entries and tree.root.get("srclang") and not tree.root.get("trglang"):
        tag = with_attributes(tree.start_tag(tree.root), {"trgLang": file.target_language})
        edits.append((tree.root.start, tree.root.inner_start, tag))
    return tree.edited(edits)


def _files(tree: Tree) -> Iterator[tuple[Element, tuple[str, str]]]:
    for part in tree.root.elements("file"):
        source = part.get("source-language") or tree.root.get("srclang")
        yield part, (source, part.get("target-language") or tree.root.get("trglang"))


def _entries(
    file: InputFile, element: Element, translatable: bool = True, keeps_space: bool = False, unit: str = ""
) -> Iterator[_Entry]:
    translatable = element.get("translate").lower() != "no" if element.get("translate") else translatable
    keeps_space = element.get("space") == "preserve" if element.get("space") else keeps_space
    unit = element.get("id") if element.name in ("unit", "trans-unit") else unit
    if element.name not in ("trans-unit", "segment"):
        for child in element.elements("body", "group", "unit", "trans-unit", "segment"):
            yield from _entries(file, child, translatable, keeps_space, unit)
    elif translatable:
        sources = element.elements("seg-source") or element.elements("source")
        if not sources:
            raise file.error(element.line, f"unit {unit!r} has no <source>. Export the file again.")
        target = next(iter(element.elements("target")), None)
        keeps_space = keeps_space or sources[0].get("space") == "preserve"
        yield _Entry(element, sources[0], target, f"unit {unit!r}", keeps_space)


def _tokens(tree: Tree, parent: Element, keeps_space: bool) -> Iterator[Token]:
    for child in parent.children:
        if isinstance(child, str):
            yield from message_tokens(child if keeps_space else _collapsed(child), escape)
            continue
        whole = tree.between(child.start, child.end)
        if child.get("translate") == "no" or child.get("mtype") == "protected":
            yield protected(whole)
        elif child.name in _SPANS and child.children:
            tags = tree.start_tag(child), tree.between(child.inner_end, child.end)
            is_sentence = child.get("mtype") == "seg"
            yield Wall(tags[0]) if is_sentence else Tag(tags[0], f"span {child.start}", True)
            yield from _tokens(tree, child, keeps_space)
            yield Wall(tags[1]) if is_sentence else Tag(tags[1], f"span {child.start}", False)
        elif child.name in _OPENING + _CLOSING:
            yield Tag(whole, "code " + child.get("rid", "startref", "id"), child.name in _OPENING)
        elif child.name == "it" or child.get("ctype", "subtype") in ("lb", "xlf:lb"):
            yield Wall(whole)
        else:
            yield protected(whole)


def _collapsed(text: str) -> str:
    return " ".join(f".{text}.".split())[1:-1] if "\n" in text else text


def _filled(tree: Tree, entry: _Entry, text: str) -> Iterator[Edit]:
    element, source, target = entry.element, entry.source, entry.target
    if target is not None:
        opening, closing = renamed(tree.start_tag(target), "target")
    else:
        closing = renamed(tree.start_tag(source), "target")[1]
        opening = with_attributes(closing.replace("/", ""), {"xml:space": source.get("space") or None})
    if element.name == "segment":
        yield element.start, element.inner_start, with_attributes(tree.start_tag(element), _FOR_REVIEW_2)
    else:
        opening = with_attributes(opening, _FOR_REVIEW_1)
    if target is not None:
        yield target.start, target.end, opening + text + closing
    else:
        yield source.end, source.end, tree.space_before(source) + opening + text + closing
