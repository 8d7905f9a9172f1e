"""Slashes and backslashes in a program's message: alternatives, media types, and escapes such as a literal `\\n`."""

import re

from topicbtg.data.markup.accelerators import MARKERS
from topicbtg.data.markup.stand_ins import StandIns
from topicbtg.data.markup.tags import Wall

_ESCAPE_OR_PATH = re.compile(
    r"(?:(?<!\w)[A-Za-z]:|(?<!\S)\.{1,2}|\\)\\\S{0,260}+|(?P<escape>(?:\\r)?\\n|\\t)"
)
_ALTERNATIVE_LABELS = re.compile(r"[\w&~]{2,40}+(?:/[\w&~]{2,40}+){1,8}(?: ?[:…]|\.\.\.)?")
_NO_MARKERS = str.maketrans("", "", MARKERS)
# "audio/video" and "text/image" are prose, so the subtypes of these types are listed.
_MEDIA_TYPE = re.compile(
    r"(?<![\w/.:=-])(?:(?:application|multipart|inode)/(?:x-|vnd\.|[a-z]+[-+]|json|xml|pdf|g?zip|mixed|directory)"
    r"|(?:text|image|audio|video|font)/(?:x-|vnd\.|plain|html|xml|css|csv|png|jpeg|gif|svg|web[pm]|mp4|mpeg|ogg))"
    r"(?:[.+-]?[a-z0-9]++){0,16}+(?![\w/])"
)


def with_slashes(text: str, stand_ins: StandIns) -> str:
    """Protects media types, and parts a label such as `Import/Export` into labels that are translated alike."""
    if "/" not in text:
        return text
    if _ALTERNATIVE_LABELS.fullmatch(text) and text.translate(_NO_MARKERS).istitle():
        return re.sub("/", lambda found: stand_ins.add(Wall(found[0])), text)
    return _MEDIA_TYPE.sub(lambda found: stand_ins.protect(found[0]), text)


def with_escapes(text: str, stand_ins: StandIns) -> tuple[str, str]:
    """The text with each literal `\\n` as a line break or a mark, and how to write a line break."""
    if "\\" not in text:
        return text, "\n"
    can_break = "\n" not in text and "\\r" not in text

    def replaced(found: re.Match[str]) -> str:
        if not found["escape"]:
            return found[0]
        around = text[max(found.start() - 1, 0) : found.start()], text[found.end() : found.end() + 1]
        is_mentioned = around[0] and around[1] and around[0] in " \"'`(“«„" and around[1] in " \"'`).,”»“"
        if is_mentioned:
            return stand_ins.protect(found[0])
        return "\n" if can_break and found[0] == "\\n" else stand_ins.add(Wall(found[0]))

    return _ESCAPE_OR_PATH.sub(replaced, text), "\\n" if can_break and "\\n" in text else "\n"
