"""Reads and fills gettext catalogues. Translations are written into the file's own lines, so the rest stays."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import polib

from topicbtg.data.formats.input_file import InputFile, line_ending
from topicbtg.data.formats.po.catalogue import Message, catalogue_text, parse_catalogue
from topicbtg.data.formats.po.header import missing_fields, with_fields
from topicbtg.data.formats.po.plural_forms import TWO_FORMS, Forms, forms_of, singular_of
from topicbtg.data.formats.po.plural_messages import form_numbers, form_sources, numbered_pairs, stored_forms
from topicbtg.data.formats.units import Unit, unnamed
from topicbtg.data.markup.message_parts import cell_pairs
from topicbtg.data.markup.messages import message_template
from topicbtg.data.markup.passages import Engine, Template, fill_reviewed
from topicbtg.data.markup.placeholders import syntax_of
from topicbtg.data.markup.review import CONFIRMED, NOTE_PREFIX, worst

_CREDITS = ("translator-credits", "translator_credits", "NAME OF TRANSLATORS", "EMAIL OF TRANSLATORS")
"""GNOME's messages and KDE's contexts under which translators write their own names."""


def read(file: InputFile) -> Iterator[Unit]:
    catalogue = parse_catalogue(file, catalogue_text(file))
    is_reversed = file.is_reversed(*catalogue.languages)
    forms = forms_of(catalogue.fields.get("plural-forms", "")) or forms_of(TWO_FORMS)
    for entry in (message.entry for message in catalogue.messages):
        is_fuzzy, context = "fuzzy" in entry.flags, entry.msgctxt or ""
        for source, target, parts in _pairs(entry, forms):
            versions = ({}, unnamed(target)) if is_fuzzy else (unnamed(target), {})
            key = f"the message {source!r}" + (f" in the context {context!r}" if context else "")
            unit = Unit(
                source, *versions, "", key, catalogue.languages[1], context, () if is_fuzzy else parts
            )
            if entry.msgid_plural and source == entry.msgid_plural and not is_fuzzy:
                stored = stored_forms(entry.msgid, source, entry.msgstr_plural, forms, syntax_of(entry.flags))
                unit = replace(unit, forms=tuple(stored))
            yield unit.reversed() if is_reversed else unit


def _pairs(entry: Any, forms: Forms) -> Iterator[tuple[str, str, tuple[tuple[str, str], ...]]]:
    """The source, target and parts of a message, or of its singular and its plural."""
    if not entry.msgid_plural:
        yield entry.msgid, entry.msgstr, tuple(cell_pairs(entry.msgid, entry.msgstr))
        return
    singular, translations = singular_of(forms), entry.msgstr_plural
    if len(forms) > 1:
        yield entry.msgid, translations.get(singular, ""), ()
    # Arabic's forms for 0, 1 and 2 often leave the number out.
    plural = translations.get(min(int(singular == 0), len(forms) - 1) if len(forms) < 6 else 3, "")
    numbered = [*numbered_pairs(entry.msgid, entry.msgid_plural, translations, forms, syntax_of(entry.flags))]
    yield entry.msgid_plural, plural, ((entry.msgid_plural, plural), *numbered) if numbered else ()


def translate(file: InputFile, engine: Engine) -> str:
    text = catalogue_text(file)
    catalogue = parse_catalogue(file, text)
    file.require_languages(*catalogue.languages)
    lines, ending, empty = catalogue.lines, line_ending(text), []
    for message in catalogue.messages:
        if reason := _why_skipped(message):
            file.skipped[reason] += 1
        else:
            empty.append(message)
        if not reason or "fuzzy" not in message.entry.flags:
            _remove_notes(lines, message)

    fields = missing_fields(file, catalogue, any(message.entry.msgid_plural for message in empty))
    forms = forms_of(fields.get("Plural-Forms") or catalogue.fields.get("plural-forms", ""))
    templates = [dict(_templates(file, message.entry, forms)) for message in empty]
    filled = iter(fill_reviewed([template for each in templates for template in each.values()], engine))
    for message, keywords in zip(empty, templates, strict=True):
        texts, reviews = zip(*(next(filled) for _ in keywords), strict=True)
        new = (_field(keyword, each, ending) for keyword, each in zip(keywords, texts, strict=True))
        _replace(lines, message.translation, "".join(new))
        if all(review is CONFIRMED for review in reviews):
            _unmark_fuzzy(lines, message)
        else:
            _mark_fuzzy(lines, message, ending)
        if any(reviews):
            _add_notes(lines, message, worst([*filter(None, reviews)]).notes(), ending)

    if fields:
        header = catalogue.header
        msgstr = _field("msgstr", with_fields(header.entry.msgstr if header else "", fields), ending)
        if header:
            _replace(lines, header.translation, msgstr)
        else:
            lines.insert(0, f'msgid ""{ending}{msgstr}{ending}')
    return "".join(lines)


def _why_skipped(message: Message) -> str | None:
    entry = message.entry
    translations = entry.msgstr_plural.values() or [entry.msgstr]
    if any(translations):
        if not all(translations):
            return "with only some plural forms"
        return "already translated but fuzzy" if "fuzzy" in entry.flags else "already translated"
    if entry.msgid in _CREDITS or entry.msgctxt in _CREDITS:
        return "for translators' names"
    return "with an escape for a raw byte" if message.has_raw_bytes else None


def _templates(file: InputFile, entry: Any, forms: Forms) -> Iterator[tuple[str, Template]]:
    """The keyword and the template of each msgstr."""
    syntax = syntax_of(entry.flags)
    sources = (
        form_sources(entry.msgid, entry.msgid_plural, forms, syntax)
        if entry.msgid_plural
        else [(entry.msgid, None)]
    )
    numbers = form_numbers(sources, forms) if entry.msgid_plural else [None]
    for form, (text, count) in enumerate(sources):
        yield (
            f"msgstr[{form}]" if entry.msgid_plural else "msgstr",
            message_template(
                [text],
                language=file.target_language,
                context=entry.msgctxt or "",
                syntax=syntax,
                count=count,
                form_number=numbers[form],
                is_for_one=bool(entry.msgid_plural) and len(forms[form]) == 1,
                skipped=file.skipped,
            ),
        )


def _field(keyword: str, text: str, ending: str) -> str:
    parts = re.findall(r"[^\n]*\n|[^\n]+", text)
    strings = parts if len(parts) == 1 else ["", *parts]
    return f"{keyword} " + "".join(f'"{_escaped(string)}"{ending}' for string in strings)


def _escaped(text: str) -> str:
    return re.sub(r"[\x00-\x1f]", lambda found: f"\\{ord(found[0]):03o}", polib.escape(text))


def _replace(lines: list[str], place: range, text: str) -> None:
    """Puts `text` in place of these lines. Here and below, the other lines keep their numbers."""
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


def _unmark_fuzzy(lines: list[str], message: Message) -> None:
    for number in range(message.start, message.keywords):
        if lines[number].lstrip().startswith("#,"):
            rest = re.sub(r",\s*fuzzy\b", "", lines[number])
            lines[number] = "" if rest.strip() == "#" else rest


def _remove_notes(lines: list[str], message: Message) -> None:
    for number in range(message.start, message.keywords):
        if lines[number].startswith(f"# {NOTE_PREFIX}"):
            lines[number] = ""


def _add_notes(lines: list[str], message: Message, notes: list[str], ending: str) -> None:
    """Writes the notes as translator comments, which come before all other kinds."""
    comments = range(message.start, message.keywords)
    place = next((at for at in comments if lines[at].startswith(("#.", "#:", "#,", "#|"))), message.keywords)
    lines[place] = "".join(f"# {note}{ending}" for note in notes) + lines[place]
