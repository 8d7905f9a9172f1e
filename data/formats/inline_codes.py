"""The inline elements that TMX and XLIFF share, which stand for the markup of the original file."""

import re

from topicbtg.data.formats.xml_tree import Element

NATIVE_CODE = ("bpt", "ept", "it", "ph", "ut")
"""Elements whose content is the original file's markup, not text."""

_BREAK_TYPE = re.compile(
    r"(?:x-|xlf:)?(?:x?html-)?(?:[lpc]b|br|tab|nbsp|p|li|(?:line|page|column)[-_]?break|newline|softreturn)",
    re.IGNORECASE,
)
_BREAK_CODE = re.compile(
    r"""</?(?:\w+:)?(?:br|cr|tab|hr|p|li|div|td|linebreak)[\s/>]"""
    r"""|<mq:ch\s+val="(?:\s|\\[nrt])*"|^\{?\\(?:line|par|tab)\b|^(?:\s|\\[nrt]|&nbsp;)+$""",
    re.IGNORECASE,
)


def is_break(code: Element, native: str) -> bool:
    """Tells whether a code parts the words round it, as a line break or a tab does.

    `native` is the original markup that the code stands for, if the file gives it.
    """
    kinds = code.get("type"), code.get("ctype"), code.get("subtype")
    return any(map(_BREAK_TYPE.fullmatch, kinds)) or _BREAK_CODE.search(native) is not None


def joined(parts: list[str | None]) -> str:
    """Joins text, with one space for each None that has no white space beside it already."""
    texts: list[str] = []
    is_parted = False
    for part in parts:
        if part is None:
            is_parted = True
        elif part:
            if is_parted and texts and not texts[-1][-1].isspace() and not part[0].isspace():
                texts.append(" ")
            texts.append(part)
            is_parted = False
    return "".join(texts)
