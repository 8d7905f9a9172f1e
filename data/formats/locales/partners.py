"""Finds a locale file's counterpart in another language, by the language code in its path."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from topicbtg.data.formats import LOCALE_FORMATS
from topicbtg.data.formats.input_file import InputFile
from topicbtg.data.text.languages import base_language

_LEVELS = 3
"""The code may be in the file's name or in one of the two folders above it."""
_REGION = r"(?:[-_+](?:r?[A-Z]{2}|[A-Z][a-z]{3}|[0-9]{3}|[a-z]{2})(?![A-Za-z])){0,2}"


def is_locale_file(file: InputFile) -> bool:
    if file.format != "xml" or file.path is None or not file.path.is_file():
        return file.format in LOCALE_FORMATS
    from topicbtg.data.formats.locales.android import ROOT
    from topicbtg.data.formats.xml_tree import root_name, text_of

    return root_name(file, text_of(file)) == ROOT


def language_pair(file: InputFile) -> tuple[InputFile, InputFile] | None:
    """The source and the target file, given either of them: `en.json` and `de.json`, or `values` and `values-de`."""
    if file.path is None or not file.source_language or not file.target_language:
        return None
    path = file.path.absolute()
    if source := next(_counterparts(path, file.target_language, file.source_language, True), None):
        return replace(file, path=source), file
    target = next(_counterparts(path, file.source_language, file.target_language, False), None)
    return (file, replace(file, path=target)) if target else None


def _counterparts(path: Path, own: str, wanted: str, may_be_default: bool) -> Iterator[Path]:
    """Existing files whose path has the `wanted` code in place of `own`, the exact region first."""
    for level in [path, *path.parents][:_LEVELS]:
        rest = path.relative_to(level)
        for found in re.finditer(_code(own), level.name):
            before, after = level.name[: found.start()], level.name[found.end() :]
            pattern = re.compile(re.escape(before) + f"({_code(wanted)})" + re.escape(after))
            names = sorted(filter(pattern.fullmatch, (each.name for each in level.parent.iterdir())), key=len)
            names.sort(key=lambda name: _plain(name) != _plain(before + wanted + after))
            # The default language often has no code: values/strings.xml, messages.json.
            names += [before[:-1] + after] if may_be_default and before[:-1] else []
            yield from filter(
                Path.is_file, (level.with_name(name) / rest for name in names if name != level.name)
            )


def _code(language: str) -> str:
    return rf"(?<![A-Za-z0-9]){re.escape(base_language(language))}(?![A-Za-z0-9]){_REGION}"


def _plain(name: str) -> str:
    return re.sub(r"-r(?=[A-Z]{2})|_", "-", name).lower()
