"""The fields that a catalogue's header needs before gettext can read its translations."""

import re

from topicbtg.data.formats.input_file import InputFile
from topicbtg.data.formats.po.catalogue import Catalogue
from topicbtg.data.formats.po.plural_forms import forms_of, usual_plural_forms


def missing_fields(file: InputFile, catalogue: Catalogue, has_plurals: bool) -> dict[str, str]:
    """The fields to set, by name: charset, language and plural rule. A template lacks all three."""
    fields = {}
    if not re.search(r"charset=utf-?8", catalogue.fields.get("content-type", ""), re.IGNORECASE):
        fields["Content-Type"] = "text/plain; charset=UTF-8"
    language = catalogue.languages[1] or file.target_language.replace("-", "_")
    if not catalogue.fields.get("language") and (fields or "language" in catalogue.fields):
        fields["Language"] = language
    stated = catalogue.fields.get("plural-forms", "")
    if (has_plurals or stated) and not forms_of(stated):
        usual = usual_plural_forms(language) or usual_plural_forms(file.target_language)
        if usual is None:
            raise file.error(
                None, f"its header has no usable Plural-Forms. `msginit --locale {language}` adds them."
            )
        fields["Plural-Forms"] = usual
    return fields


def with_fields(header: str, fields: dict[str, str]) -> str:
    """The header's text with these fields changed where they stand, or added at its end."""
    new = {name.lower(): f"{name}: {value}" for name, value in fields.items()}
    kept = [new.pop(line.partition(":")[0].strip().lower(), line) for line in header.splitlines()]
    return "".join(f"{line}\n" for line in [*kept, *new.values()])
