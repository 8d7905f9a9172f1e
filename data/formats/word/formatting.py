"""The formatting of a run of text: comparing two, and writing a run in the target language."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from unicodedata import bidirectional

from topicbtg.data.formats.xml_tree import Element, Tree, escape, with_attributes
from topicbtg.data.text.languages import base_language

# Word splits runs for these as it checks spelling or as the keyboard changes. A reader sees no difference.
_UNSEEN = frozenset({"lang", "noproof", "bcs", "ics", "szcs", "kern", "rtl", "cs", "webhidden", "snaptogrid"})
_TYPEFACE = ("rfonts", "sz")
_CODE_STYLE = re.compile(
    r"HTML(?:Code|Preformatted)|VerbatimChar|(?:Source|Inline)?Code(?:Char)?|DoNotTranslate"
)
_AFTER_LANGUAGE = ("eastasianlayout", "specvanish", "omath", "rprchange")
_AFTER_DIRECTION = ("cs", "em", "lang", *_AFTER_LANGUAGE)

Property = tuple[str, frozenset[tuple[str, str]], frozenset["Property"]]
"""A name, its attributes and its children."""


@dataclass(frozen=True)
class Format:
    """A run's properties. Two formats are equal if they look the same."""

    seen: frozenset[Property] = frozenset()
    run: Element | None = field(default=None, compare=False)
    """A run that has this format. A new run copies its tag, which may declare namespaces."""

    @property
    def element(self) -> Element | None:
        """The <w:rPr> as the file has it."""
        return self.run.first("rpr") if self.run else None

    def value(self, name: str) -> str:
        """Returns the `w:val` of a property, or an empty string."""
        return next((dict(values).get("val", "") for each, values, _ in self.seen if each == name), "")

    @property
    def is_raised_or_lowered(self) -> bool:
        return self.value("vertalign") in ("superscript", "subscript")


def format_of(run: Element) -> Format:
    properties = run.first("rpr")
    return Format(_seen(properties) if properties else frozenset(), run)


def _seen(parent: Element) -> frozenset[Property]:
    found = set()
    for child in parent.elements():
        values = {name: value for name, value in child.attributes.items() if name not in ("hint", "id")}
        # `<w:b/>` and `<w:b w:val="true"/>` are the same.
        if values.get("val") in ("1", "true", "on"):
            del values["val"]
        if child.name not in _UNSEEN and (values or child.name != "rfonts"):
            found.add((child.name, frozenset(values.items()), _seen(child)))
    return frozenset(found)


def is_code_style(name: str) -> bool:
    return _CODE_STYLE.fullmatch(name) is not None


def plain_format(texts: Iterable[tuple[str, Format]]) -> Format | None:
    """Picks the format for words that have none of their own: the commonest, less any emphasis.

    In `the **very large** file` most letters are bold, but a word that the translation adds should not be.
    """
    letters: Counter[Format] = Counter()
    for text, format in texts:
        letters[format] += len(text.strip())
    formats = [format for format, count in letters.most_common() if count]
    plainer = (
        each
        for each in formats
        if each.seen <= formats[0].seen
        and not any(name in _TYPEFACE for name, *_ in formats[0].seen - each.seen)
    )
    return min(plainer, key=lambda each: len(each.seen), default=None)


def direction_of(text: str) -> str:
    """Returns `rtl` or `ltr` as most of the letters are written, or an empty string if there are none."""
    classes = Counter(map(bidirectional, filter(str.isalpha, text)))
    return "" if not classes else "rtl" if classes["R"] + classes["AL"] > classes["L"] else "ltr"


class RunWriter:
    """Writes runs for one part of a document."""

    def __init__(self, tree: Tree, language: str) -> None:
        self._tree, self._language = tree, language.replace("_", "-")
        self.prefix = tree.prefix(tree.root)

    def run(self, content: str, format: Format) -> str:
        """Puts XML in a run with the format exactly as the file wrote it."""
        properties = self._tree.edited([], format.element) if format.element else ""
        return self.element("r", properties + content, format.run)

    def text(self, text: str) -> str:
        """Writes text as a run's content."""
        w = self.prefix
        parts = (
            f'<{w}t xml:space="preserve">{escape(part)}</{w}t>' * bool(part) for part in text.split("\u2011")
        )
        return f"<{w}noBreakHyphen/>".join(parts)

    def translated_run(self, text: str, format: Format, is_rtl: bool) -> str:
        """Writes a run that declares the target's language and direction, for Word's proofing and layout."""
        is_rtl = is_rtl and direction_of(text) != "ltr"
        old = format.element.elements() if format.element else []
        properties = [
            (each.name, self._tree.edited([], each)) for each in old if each.name not in ("lang", "rtl", "cs")
        ]
        if is_rtl:
            self._insert(properties, "rtl", f"<{self.prefix}rtl/>", _AFTER_DIRECTION)
        if self._language and self.prefix:
            is_east_asian = base_language(self._language) in ("zh", "ja", "ko")
            slot = "bidi" if is_rtl else "eastAsia" if is_east_asian else "val"
            tag = with_attributes(f"<{self.prefix}lang/>", {self.prefix + slot: self._language})
            self._insert(properties, "lang", tag, _AFTER_LANGUAGE)
        written = "".join(xml for _, xml in properties)
        written = written and self.element("rPr", written, format.element)
        return self.element("r", written + self.text(text), format.run)

    def element(self, name: str, content: str, like: Element | None) -> str:
        """Writes an element, with the attributes of an old one if there is one."""
        if like and like.children:
            return self._tree.enclosed(content, like)
        return f"<{self.prefix}{name}>{content}</{self.prefix}{name}>"

    def _insert(
        self, properties: list[tuple[str, str]], name: str, xml: str, followers: tuple[str, ...]
    ) -> None:
        """Adds a property where the schema wants it: before its followers, and before later versions' extensions."""
        later = (
            place
            for place, (other, written) in enumerate(properties)
            if other in followers or not written.startswith(f"<{self.prefix}")
        )
        properties.insert(next(later, len(properties)), (name, xml))
