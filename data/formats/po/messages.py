"""gettext catalogues. Translations are written into the file's own lines, so the rest stays."""

import re
from collections.abc import Iterator
from typing import Any

import polib

from topicbtg.data.formats.input_file import InputFile, line_ending
from topicbtg.data.formats.po.catalogue import Catalogue, Message, catalogue_text, parse_catalogue
from topicbtg.data.formats.po.plural_forms import count_and_singular, usual_plural_forms
from topicbtg.data.formats.units import Unit, unnamed
from topicbtg.data.markup.passages import Engine, fill
from topicbtg.data.markup.placeholders import PLACEHOLDER
from topicbtg.data.markup.tags import message_tokens, template

_UNREAD_ESCAPE = re.compile(r'(?<!\\)(?:\\\\)*+\\[^ntrvbf"\\]')
"""polib leaves these as they are, so that \\033 cannot be told from \\\\033."""
_LAYOUT = re.compile(r"((?:[\x00-\x1f]| {2})[\x00- ]*)")
"""Line breaks, and the gaps between the columns of a program's help."""


def read(file: InputFile) -> Iterator[Unit]:
    catalogue = parse_catalogue(file, catalogue_text(file))
    is_reversed = file.is_reversed(*catalogue.languages)
    count, singular = count_and_singular(catalogue.fields.get("plural-forms", "")) or (2, 0)
    for entry in (message.entry for message in catalogue.messages):
        pairs = [(entry.msgid, entry.msgstr)]
        if entry.msgid_plural:
            plural = min(int(singular == 0), count - 1) if count < 6 else 3
            pairs = [(entry.msgid, entry.msgstr_plural.get(singular, ""))] if count > 1 else []
            pairs.append((entry.msgid_plural, entry.msgstr_plural.get(plural, "")))
        for source, target in pairs:
            versions = ({}, unnamed(target)) if "fuzzy" in entry.flags else (unnamed(target), {})
            context = f" in the context {entry.msgctxt!r}" if entry.msgctxt else ""
            unit = Unit(
                source,
                *versions,
                "",
                f"the message {source!r}{context}",
                catalogue.languages[1],
                entry.msgctxt or "",
            )
            yield unit.reversed() if is_reversed else unit


def translate(file: InputFile, engine: Engine) -> str:
    text = catalogue_text(file)
    catalogue = parse_catalogue(file, text)
    file.require_languages(*catalogue.languages)
    lines = catalogue.lines
    empty = [
        message
        for message in catalogue.messages
        if not (message.entry.msgstr or any(message.entry.msgstr_plural.values()))
        and not any(map(_UNREAD_ESCAPE.search, lines[message.keywords : message.translation.start]))
    ]
    fields = _missing_fields(file, catalogue, any(message.entry.msgid_plural for message in empty))
    plurals = count_and_singular(fields.get("Plural-Forms") or catalogue.fields.get("plural-forms", "")) or (
        2,
        0,
    )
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


def _missing_fields(file: InputFile, catalogue: Catalogue, has_plurals: bool) -> dict[str, str]:
    """What the header needs for gettext to read the result. A template lacks all of it."""
    fields = {}
    if not re.search(r"charset=utf-?8", catalogue.fields.get("content-type", ""), re.IGNORECASE):
        fields["Content-Type"] = "text/plain; charset=UTF-8"
    if not catalogue.fields.get("language") and (fields or "language" in catalogue.fields):
        fields["Language"] = file.target_language
    stated = catalogue.fields.get("plural-forms", "")
    if (has_plurals or stated) and not count_and_singular(stated):
        usual = usual_plural_forms(file.target_language)
        if usual is None:
            raise file.error(
                None,
                f"its header has no usable Plural-Forms. `msginit --locale {file.target_language}` adds them.",
            )
        fields["Plural-Forms"] = usual
    return fields


def _set_fields(catalogue: Catalogue, fields: dict[str, str], ending: str) -> None:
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


def _mark_fuzzy(lines: list[str], message: Message, ending: str) -> None:
    if "fuzzy" in message.entry.flags:
        return
    comments = range(message.start, message.keywords)
    flags = [number for number in comments if lines[number].lstrip().startswith("#,")]
    if flags:
        lines[flags[-1]] = lines[flags[-1]].replace("#,", "#, fuzzy,", 1)
    else:
        place = next((number for number in comments if lines[number].startswith("#|")), message.keywords)
        lines[place] = f"#, fuzzy{ending}{lines[place]}"
