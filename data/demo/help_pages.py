"""Pairs the paragraphs of LibreOffice's Chinese and English help pages, which share their HTML ids."""

import re
from collections import defaultdict
from pathlib import Path

from lxml import etree

from topicbtg.data.demo.splits import Document, Pair
from topicbtg.data.progress import Advance, ignore_progress

_PARAGRAPHS = etree.XPath(
    "//div[@id='DisplayArea']//*[@id]"
    "[self::p or self::h1 or self::h2 or self::h3 or self::h4 or self::h5 or self::h6]"
)
_HAN = re.compile(r"[\u4e00-\u9fff]")


def pair_pages(chinese: Path, english: Path, advance: Advance = ignore_progress) -> list[Document]:
    """Return a document for each page that is in both folders and is at least partly translated."""
    pages = [path.relative_to(chinese) for path in sorted(chinese.rglob("*.html"))]
    documents = []
    for page in pages:
        if (english / page).is_file() and (pairs := _pair_paragraphs(chinese / page, english / page)):
            documents.append(Document(page.with_suffix("").as_posix(), pairs))
        advance(1 / len(pages))
    return documents


def _pair_paragraphs(chinese: Path, english: Path) -> list[Pair]:
    sources, targets = _read_paragraphs(chinese), _read_paragraphs(english)
    pairs = (Pair(source, targets[key]) for key, source in sources.items() if key in targets)
    # A reference page repeats "Syntax" and "Example" for each function; once is enough.
    return [pair for pair in dict.fromkeys(pairs) if _is_translated(pair)]


def _is_translated(pair: Pair) -> bool:
    # An English paragraph that quotes Chinese characters stands unchanged on both sides.
    return bool(pair.target and _HAN.search(pair.source)) and pair.source != pair.target


def _read_paragraphs(page: Path) -> dict[tuple[str, int], str]:
    """Return a page's paragraphs in reading order, keyed by HTML id and occurrence.

    An id recurs where a page embeds parts of other pages.
    """
    root = etree.fromstring(page.read_bytes(), etree.HTMLParser(encoding="utf-8", remove_comments=True))
    if root is None:
        return {}
    paragraphs = {}
    occurrences: defaultdict[str, int] = defaultdict(int)
    for element in _PARAGRAPHS(root):
        name = element.get("id")
        occurrences[name] += 1
        paragraphs[name, occurrences[name]] = " ".join(_shown_text(element).split())
    return paragraphs


def _shown_text(element: etree._Element) -> str:
    if element.tag == "br":
        return " "
    if element.get("class") == "switchinline" and len(element):
        # Alternative wordings for each system or program, such as Command and Ctrl. A reader sees only one.
        defaults = (wording for wording in element if wording.get("id", "").startswith("default"))
        return _shown_text(next(defaults, element[0]))
    return (element.text or "") + "".join(_shown_text(child) + (child.tail or "") for child in element)
