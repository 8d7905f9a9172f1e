"""The conventions of JSON and YAML locale files: which strings are messages, and which keys make a plural."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from topicbtg.data.files.limits import DEEPEST_NESTING
from topicbtg.data.formats.input_file import InputFile
from topicbtg.data.formats.locales.resource import Edit, Form, Value, is_text
from topicbtg.data.markup.plurals import CATEGORIES, locale_of
from topicbtg.data.text.languages import base_language

_MESSAGE_KEYS = {"message", "defaultMessage", "string", "translation"}
_NOTE_KEYS = {
    "description",
    "placeholders",
    "id",
    "context",
    "comment",
    "developer_comment",
    "meaning",
    "file",
    "hash",
}
_LANGUAGE_KEYS = (("@@locale",), ("locale",))
"""Where Flutter and Angular name the file's language."""
_RAILS_SETTING = re.compile(r"date\.order\.\d|number\..*\.round_mode")
_LANGUAGE_CODE = re.compile(r"[a-z]{2}(?:[-_][A-Za-z]{2,4}){0,2}")
_PLURAL_KEY = re.compile(rf"(?P<stem>.*[_.])?(?P<category>{'|'.join(CATEGORIES)})")


@dataclass(frozen=True)
class Key:
    name: str
    start: int = -1
    end: int = -1
    """The span of its text, with any quotes. An index in a list has none."""


@dataclass(frozen=True)
class Leaf:
    """A string in the file."""

    path: tuple[Key, ...]
    text: str
    start: int
    end: int
    write: Callable[[str], str]
    separator: str
    """What parts one entry of its mapping from the next."""


def values(file: InputFile, content: str, leaves: Sequence[Leaf]) -> list[Value]:
    """The messages among a file's strings. A language that wraps them all, as in Rails, is no part of their keys."""
    depth = _language_root(file, leaves) is not None
    siblings: dict[tuple[Key, ...], set[str]] = defaultdict(set)
    for leaf in leaves:
        for length, key in enumerate(leaf.path):
            siblings[leaf.path[:length]].add(key.name)
    # As in a browser extension's messages.json: {"greeting": {"message": ..., "description": ...}}
    described = {path for path, names in siblings.items() if path[depth:] and _is_described(names)}
    ids = {leaf.path[:-1]: leaf.text for leaf in leaves if leaf.path and leaf.path[-1].name == "id"}
    found = []
    for leaf in leaves:
        names = [key.name for key in leaf.path[depth:]]
        is_note = any(
            leaf.path[:length] in described and key.name in _NOTE_KEYS for length, key in enumerate(leaf.path)
        )
        if is_note or (names and names[0].startswith(("@", "$schema"))) or _names_language(leaf):
            continue
        if leaf.path[:-1] in described and leaf.path[:-1] in ids:
            names[-2] = ids[leaf.path[:-1]]
        if _RAILS_SETTING.fullmatch(name := ".".join(names)):
            file.skipped["not text"] += 1
        elif is_text(file, leaf.text):
            form = _form(content, leaf, name, siblings[leaf.path[:-1]]) if names else None
            found.append(Value(name, [leaf.text], leaf.start, leaf.end, leaf.write, form=form))
    return found


def language_edits(file: InputFile, content: str, leaves: Sequence[Leaf]) -> Iterator[Edit]:
    """Names the target language wherever the file names the source's."""

    def is_source(code: str) -> bool:
        return bool(file.target_language) and base_language(code) == base_language(file.source_language)

    if (root := _language_root(file, leaves)) and is_source(root.name):
        written = content[root.start : root.end]
        # YAML reads Norwegian's bare code as false.
        code = '"no"' if file.target_language == "no" and written == root.name else file.target_language
        yield root.start, root.end, written.replace(root.name, code)
    for leaf in filter(_names_language, leaves):
        if is_source(leaf.text):
            yield leaf.start, leaf.end, leaf.write(file.target_language)


def too_deep(file: InputFile) -> Exception:
    return file.error(
        None, f"its values are nested over {DEEPEST_NESTING} deep. Check that it is a locale file."
    )


def _is_described(names: set[str]) -> bool:
    return len(names & _MESSAGE_KEYS) == 1 and names <= _MESSAGE_KEYS | _NOTE_KEYS


def _names_language(leaf: Leaf) -> bool:
    return tuple(key.name for key in leaf.path) in _LANGUAGE_KEYS and bool(
        _LANGUAGE_CODE.fullmatch(leaf.text)
    )


def _language_root(file: InputFile, leaves: Sequence[Leaf]) -> Key | None:
    if not leaves or any(len(leaf.path) < 2 for leaf in leaves):
        return None
    roots = list(dict.fromkeys(leaf.path[0] for leaf in leaves))
    if not all(_LANGUAGE_CODE.fullmatch(root.name) and locale_of(root.name) for root in roots):
        return None
    known = base_language(file.source_language), base_language(file.target_language)
    if all(known) and not any(base_language(root.name) in known for root in roots):
        return None
    if len({root.name for root in roots}) > 1:
        names = ", ".join(root.name for root in roots[:5])
        raise file.error(None, f"it holds several languages: {names}. Give each its own file.")
    return roots[0]


def _form(content: str, leaf: Leaf, key: str, siblings: set[str]) -> Form | None:
    """The plural form that a key names: i18next's `files_one`, or `one` in a mapping of categories, as in Rails."""
    own = leaf.path[-1]
    found = _PLURAL_KEY.fullmatch(own.name)
    if not found or not (found["stem"] or siblings <= {*CATEGORIES, *_NOTE_KEYS}):
        return None
    category = found["category"]
    before, _, after = content[own.start : leaf.start].rpartition(category)

    def entry(name: str, value: str) -> str:
        return before + name + after + value + leaf.separator

    return Form(key.removesuffix(category), category, own.start, entry, key.endswith(f"_ordinal_{category}"))
