"""HTML pages. Only text, the attributes that people read, and the declared language and charset are rewritten."""

import codecs
import re

import webencodings

from topicbtg.data.formats.front_matter import hold_front_matter
from topicbtg.data.formats.html.attributes import declared_charset
from topicbtg.data.formats.html.content import Content, Spelling
from topicbtg.data.formats.html.events import events_of
from topicbtg.data.formats.input_file import InputFile, split_mark
from topicbtg.data.markup.passages import Engine

_HEAD_BYTES = 1 << 16
_XML_ENCODING = re.compile(r"""\A(\s*<\?xml[^<>]{0,99}encoding\s*=\s*["'])([\w.:-]+)""")
_BYTE_ORDER_MARKS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16", codecs.BOM_UTF16_BE: "utf-16"}


def translate(file: InputFile, engine: Engine) -> str:
    data = file.content()
    mark, text = split_mark(file.decode(data, _declared_encoding(data)))
    text = _XML_ENCODING.sub(
        lambda found: found[0] if found[2].lower() == "utf-8" else f"{found[1]}utf-8", text
    )
    is_xml = text.lstrip().startswith("<?xml") or ".xhtml" in file.name.lower()
    content = Content(file, is_xml)
    front_matter, body = hold_front_matter(text, file, content.draft)
    events = events_of(content.template_tags.hidden(body), is_xml)
    content.tree.place(events, 1 + text.count("\n", 0, len(text) - len(body)))
    return mark + content.draft.finish(front_matter + content.hold(events, Spelling()), engine)


def _declared_encoding(data: bytes) -> str | None:
    """Return Python's name for the encoding that a browser would use, or None if the page names none."""
    for mark, encoding in _BYTE_ORDER_MARKS.items():
        if data.startswith(mark):
            return encoding
    head = data[:_HEAD_BYTES].decode("latin-1")
    in_xml = _XML_ENCODING.match(head)
    label = in_xml[2] if in_xml else next(filter(None, map(declared_charset, events_of(head))), None)
    known = webencodings.lookup(label) if label else None
    if known is None or known.name == "replacement":
        return label
    # The standard's exceptions. A label that could be read as ASCII is not in UTF-16, whatever it says.
    exceptions = {"utf-16le": "utf-8", "utf-16be": "utf-8", "x-user-defined": "cp1252", "gbk": "gb18030"}
    return exceptions.get(known.name, known.codec_info.name)
