"""gettext catalogues. polib reads them; translations are written into the file's own lines, so the rest stays."""

import gettext
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import polib

from topicbtg.data.formats.input_file import InputFile, line_ending, split_mark
from topicbtg.data.formats.passages import Engine, fill
from topicbtg.data.formats.placeholders import PLACEHOLDER
from topicbtg.data.formats.plural_forms import usual_plural_forms
from topicbtg.data.formats.tags import message_tokens, template
from topicbtg.data.formats.units import Unit, unnamed

_CHARSET = re.compile(rb'^"Content-Type:[^"\n]*charset=(?!CHARSET)([\w.-]+)', re.MULTILINE | re.IGNORECASE)
_STRING_LINE = re.compile(r'(?:(?:msgctxt|msgid|msgid_plural|msgstr|msgstr\[\d\])\s+)?"(?:[^"\\]|\\.)*+"')
_FALSE_LINE_BREAKS = re.compile("[\r\v\f\x1c-\x1e\x85\u2028\u2029]")
_UNREAD_ESCAPE = re.compile(r'(?<!\\)(?:\\\\)*+\\[^ntrvbf"\\]')
"""polib leaves these as they are, so that \\033 cannot be told from \\\\033."""
_LAYOUT = re.compile(r"((?:[\x00-\x1f]| {2})[\x00- ]*)")
"""Line breaks, and the gaps between the columns of a program's help."""
_PLURAL_FORMS = re.compile(r"nplurals\s*=\s*([1-9])\s*;\s*plural\s*=([^;]+)")


@dataclass(frozen=True)
class _Message:
    entry: Any
    start: int
    """The line, from 0, of its first comment."""
    keywords: int
    translation: range


@dataclass(frozen=True)
class _Catalogue:
    lines: list[str]
    header: _Message | None
    messages: list[_Message]
    fields: dict[str, str]
    """The header's, by name in lower case."""

    @property
    def languages(self) -> tuple[str, str]:
        return self.fields.get("x-source-language", ""), self.fields.get("language", "").partition("@")[0]


def read(file: InputFile) -> Iterator[Unit]:
    catalogue = _parse(file, _text(file))
    is_reversed = file.is_reversed(*catalogue.languages)
    count, singular = _plurals(catalogue.fields.get("plural-forms", "")) or (2, 0)
    for entry in (message.entry for message in catalogue.messages):
        pairs = [(entry.msgid, entry.msgstr)]
        if entry.msgid_plural:
            plural = min(int(singular == 0), count - 1) if count < 6 else 3
            pairs = [(entry.msgid, entry.msgstr_plural.get(singular, ""))] if count > 1 else []
            pairs.append((entry.msgid_plural, entry.msgstr_plural.get(plural, "")))
        for source, target in pairs:
            versions = ({}, unnamed(target)) if "fuzzy" in entry.flags else (unnamed(target), {})
            context = f" in the context {entry.msgctxt!r}" if entry.msgctxt else ""
            unit = Unit(source, *versions, "", f"the message {source!r}{context}")
            yield unit.reversed() if is_reversed else unit


def translate(file: InputFile, engine: Engine) -> str:
    text = _text(file)
    catalogue = _parse(file, text)
    file.require_languages(*catalogue.languages)
    lines = catalogue.lines
    empty = [
        message
        for message in catalogue.messages
        if not (message.entry.msgstr or any(message.entry.msgstr_plural.values()))
        and not any(map(_UNREAD_ESCAPE.search, lines[message.keywords : message.translation.start]))
    ]
    fields = _missing_fields(file, catalogue, any(message.entry.msgid_plural for message in empty))
    plurals = _plurals(fields.get("Plural-Forms") or catalogue.fields.get("plural-forms", "")) or (2, 0)
    sources = [_sources(message.entry, *plurals) for message in empty]
    templates = [template(message_tokens(text, walls=_LAYOUT)) for each in sources for text in each.values()]
    translations = iter(fill(templates, engine))

    ending = line_ending(text)
    for message, keywords in zip(empty, sources, strict=True):
        new = "".join(_field(keyword, next(translations), ending) for keyword in keywords)
        _replace(lines, message.translation, new)
        _mark_fuzzy(lines, message, ending)
    if fields:
        _set_fields(catalogue, fields, ending)
    return "".join(lines)


def _text(file: InputFile) -> str:
    """Without a byte order mark, which gettext refuses."""
    content = file.content()
    declared = _CHARSET.search(content)
    return split_mark(file.decode(content, declared[1].decode() if declared else None))[1]


def _parse(file: InputFile, text: str) -> _Catalogue:
    lines = re.findall(r"[^\n]*\n|[^\n]+", text)
    bare = [_FALSE_LINE_BREAKS.sub(" ", line).strip() for line in lines]
    for number, line in enumerate(bare, start=1):
        # polib would drop the last character of a string that is not closed.
        if line and not line.startswith("#") and not _STRING_LINE.fullmatch(line):
            raise _syntax_error(file, number, line)
    # polib refuses some comments that gettext allows, so it sees none. The NUL keeps the header among the
    # entries, and the first line break keeps the text from being taken for a file's name.
    essentials = ("" if line.startswith("#") else re.sub(r'^msgid\s+"', 'msgid "\0', line) for line in bare)
    try:
        parsed = polib.pofile("\n" + "\n".join(essentials), encoding="utf-8")
    except OSError as error:
        found = re.search(r"line (\d+)", str(error))
        number = int(found[1]) - 1 if found else 1
        raise _syntax_error(file, number, bare[number - 1]) from None
    places = list(_places(bare))
    if len(places) != len(parsed):
        raise _syntax_error(file, len(bare), "the end of the file")
    header, messages = None, []
    for entry, (start, keywords, translation) in zip(parsed, places, strict=True):
        entry.msgid = entry.msgid.removeprefix("\0")
        flags = (line[2:] for line in bare[start:keywords] if line.startswith("#,"))
        entry.flags = [flag.strip() for line in flags for flag in line.split(",")]
        message = _Message(entry, start, keywords, translation)
        if entry.msgid or entry.msgctxt is not None:
            messages.append(message)
        else:
            header = header or message
    fields = (line.partition(":") for line in (header.entry.msgstr if header else "").splitlines())
    return _Catalogue(
        lines, header, messages, {name.strip().lower(): value.strip() for name, _, value in fields}
    )


def _places(lines: list[str]) -> Iterator[tuple[int, int, range]]:
    """For each entry: where its comments start, where its keywords start, and its msgstr lines."""
    start, keywords, first, last = 0, None, None, 0
    for number, line in enumerate([*lines, "#"]):
        if first is not None and line.startswith(("#", "msgid", "msgctxt")):
            yield start, first if keywords is None else keywords, range(first, last + 1)
            start, keywords, first = number, None, None
        if line.startswith("#~"):
            start = number + 1
        elif line and not line.startswith("#"):
            keywords, last = number if keywords is None else keywords, number
            first = number if first is None and line.startswith("msgstr") else first


def _syntax_error(file: InputFile, line: int, text: str) -> Exception:
    return file.error(line, f"{text[:40]!r} is not valid here in a PO file. `msgfmt --check` tells more.")


def _plurals(plural_forms: str) -> tuple[int, int] | None:
    """How many forms there are, and which of them 1 takes."""
    found = _PLURAL_FORMS.search(plural_forms)
    try:
        return (int(found[1]), gettext.c2py(found[2].strip())(1)) if found else None
    except (ValueError, ArithmeticError, SyntaxError):
        return None


def _sources(entry: Any, count: int, singular: int) -> dict[str, str]:
    """The text to translate for each msgstr."""
    if not entry.msgid_plural:
        return {"msgstr": entry.msgid}
    # In Russian 21 takes the singular too, which then needs its number.
    serves = count == 2 or PLACEHOLDER.findall(entry.msgid) == PLACEHOLDER.findall(entry.msgid_plural)
    return {
        f"msgstr[{form}]": entry.msgid if count > 1 and form == singular and serves else entry.msgid_plural
        for form in range(count)
    }


def _missing_fields(file: InputFile, catalogue: _Catalogue, has_plurals: bool) -> dict[str, str]:
    """What the header needs for gettext to read the result. A template lacks all of it."""
    fields = {}
    if not re.search(r"charset=utf-?8", catalogue.fields.get("content-type", ""), re.IGNORECASE):
        fields["Content-Type"] = "text/plain; charset=UTF-8"
    if not catalogue.fields.get("language") and (fields or "language" in catalogue.fields):
        fields["Language"] = file.target_language
    stated = catalogue.fields.get("plural-forms", "")
    if (has_plurals or stated) and not _plurals(stated):
        usual = usual_plural_forms(file.target_language)
        if usual is None:
            raise file.error(
                None,
                f"its header has no usable Plural-Forms. `msginit --locale {file.target_language}` adds them.",
            )
        fields["Plural-Forms"] = usual
    return fields


def _set_fields(catalogue: _Catalogue, fields: dict[str, str], ending: str) -> None:
    header, names = catalogue.header, {name.lower(): f"{name}: {value}" for name, value in fields.items()}
    old = header.entry.msgstr.splitlines() if header else []
    kept = [names.pop(line.partition(":")[0].strip().lower(), line) for line in old]
    new = _field("msgstr", "".join(f"{line}\n" for line in [*kept, *names.values()]), ending)
    if header:
        _replace(catalogue.lines, header.translation, new)
    else:
        catalogue.lines.insert(0, f'msgid ""{ending}{new}{ending}')


def _field(keyword: str, text: str, ending: str) -> str:
    parts = re.findall(r"[^\n]*\n|[^\n]+", text)
    strings = parts if len(parts) == 1 else ["", *parts]
    return f"{keyword} " + "".join(f'"{polib.escape(string)}"{ending}' for string in strings)


def _replace(lines: list[str], place: range, text: str) -> None:
    """The other lines keep their numbers."""
    lines[place.start : place.stop] = [text, *[""] * (len(place) - 1)]


def _mark_fuzzy(lines: list[str], message: _Message, ending: str) -> None:
    if "fuzzy" in message.entry.flags:
        return
    comments = range(message.start, message.keywords)
    flags = [number for number in comments if lines[number].lstrip().startswith("#,")]
    if flags:
        lines[flags[-1]] = lines[flags[-1]].replace("#,", "#, fuzzy,", 1)
    else:
        place = next((number for number in comments if lines[number].startswith("#|")), message.keywords)
        lines[place] = f"#, fuzzy{ending}{lines[place]}"
