"""JSON locale files. Translations take the place of the strings in the file's own text, so the rest stays."""

import json
import re
from collections.abc import Iterator

from topicbtg.data.files.limits import DEEPEST_NESTING
from topicbtg.data.formats.input_file import InputFile
from topicbtg.data.formats.locales import nested_keys, resource
from topicbtg.data.formats.locales.nested_keys import Key, Leaf
from topicbtg.data.formats.units import Unit
from topicbtg.data.markup.passages import Engine

_STRING = r'"(?:[^"\\\n]|\\.)*+"?'
_COMMENT = re.compile(rf"{_STRING}|(\A\ufeff|//[^\n]*|/\*[\s\S]*?(?:\*/|\Z))")
_LAST_COMMA = re.compile(rf"{_STRING}|(,)(?=\s*+[\]}}])")
_TOKEN = re.compile(rf"{_STRING}|[\[\]{{}},]")


def read(file: InputFile) -> Iterator[Unit]:
    content = file.text()
    return resource.units(file, nested_keys.values(file, content, _leaves(file, content)))


def translate(file: InputFile, engine: Engine) -> str:
    content = file.text()
    leaves = _leaves(file, content)
    edits = resource.edits(file, nested_keys.values(file, content, leaves), engine)
    return resource.edited(content, [*edits, *nested_keys.language_edits(file, content, leaves)])


def _leaves(file: InputFile, content: str) -> list[Leaf]:
    """Finds each string value and its place. The json module checks the syntax, but gives no places."""
    strict = _strict(file, content)
    leaves = []
    path: list[
        Key | None
    ] = []  # the current key of each open object or list; None while an object awaits one
    for token in _TOKEN.finditer(strict):
        if token[0] in "{[":
            path.append(None if token[0] == "{" else Key("0"))
            if len(path) > DEEPEST_NESTING:
                raise nested_keys.too_deep(file)
        elif token[0] in "}]":
            path.pop()
        elif token[0] == ",":
            last = path[-1]
            path[-1] = Key(str(int(last.name) + 1)) if last and last.end < 0 else None
        elif path and path[-1] is None:
            path[-1] = Key(json.loads(token[0]), *token.span())
        else:
            keys = tuple(filter(None, path))
            separator = "," + _space_before(strict, keys[-1].start if keys else 0)
            leaves.append(Leaf(keys, json.loads(token[0]), *token.span(), _quoted, separator))
    return leaves


def _strict(file: InputFile, content: str) -> str:
    """The text with spaces for what editors allow and JSON does not: comments, and a comma after the last item."""

    def blanked(found: re.Match[str]) -> str:
        return re.sub(r"[^\r\n]", " ", found[0]) if found[1] else found[0]

    strict = _LAST_COMMA.sub(blanked, _COMMENT.sub(blanked, content))
    try:
        json.loads(strict if strict.strip() else "{}", parse_int=str)
    except json.JSONDecodeError as error:
        remedy = (
            "For an object on each line, add --format jsonl." if error.msg == "Extra data" else "Mend it."
        )
        raise file.error(
            error.lineno,
            f"this is not valid JSON: {error.msg.removesuffix(' at').lower()} at column {error.colno}. {remedy}",
        ) from None
    except RecursionError:
        raise nested_keys.too_deep(file) from None
    return strict


def _space_before(text: str, at: int) -> str:
    """The line break and the indentation before this place, or else a space."""
    found = re.search(r"\r?\n[ \t]*\Z", text[max(at - 200, 0) : max(at, 0)])
    return found[0] if found else " "


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
