"""JSON lines: an object a line, whose keys are named as a table's columns are."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

from topicbtg.data.formats.input_file import InputFile
from topicbtg.data.formats.tables.columns import HYPOTHESIS, TARGET, Role, roles_of
from topicbtg.data.formats.tables.sources import source_template
from topicbtg.data.formats.units import Unit
from topicbtg.data.markup.passages import Engine, fill

_HALF_A_CHARACTER = re.compile("[\ud800-\udfff]")


@dataclass(frozen=True)
class _Record:
    whole: dict[str, Any]
    holder: dict[str, Any]
    """The object with the texts: the whole, or its "translation" as in Hugging Face's data sets."""
    keys: dict[Role, list[str]]
    texts: dict[Role, list[str]]
    document: str | None


def read(file: InputFile) -> Iterator[Unit]:
    for record in _records(file):
        source = next(iter(record.texts["source"]), None)
        references = {
            str(number or ""): text for number, text in enumerate(record.texts["target"]) if text.strip()
        }
        # `translate --output-format jsonl` puts its translation under "text".
        is_ours = record.keys.get("source") == ["text"] and "score" in record.whole
        outputs = record.texts["source" if is_ours else "output"]
        yield Unit(source, references, {"": outputs[0]} if outputs else {}, record.document)


def translate(file: InputFile, engine: Engine) -> str:
    records = list(_records(file))
    sources = [("".join(record.texts["source"][:1]), record.document) for record in records]
    translations = fill([source_template(file, text, name) for text, name in sources], engine)
    has_references = any(text.strip() for record in records for text in record.texts["target"])
    for record, translation in zip(records, translations, strict=True):
        if has_references or "output" in record.keys:
            key = record.keys.get("output", [HYPOTHESIS])[0]
        else:
            key = record.keys.get(
                "target", [TARGET if record.holder is record.whole else file.target_language]
            )[0]
        record.holder[key] = translation
    text = "".join(json.dumps(record.whole, ensure_ascii=False) + "\n" for record in records)
    return _HALF_A_CHARACTER.sub(lambda half: f"\\u{ord(half[0]):x}", text)


def _records(file: InputFile) -> Iterator[_Record]:
    @cache
    def keys_of(names: tuple[str, ...]) -> dict[Role, list[str]]:
        return {role: [names[at] for at in positions] for role, positions in roles_of(names, file).items()}

    document = None
    for number, line in enumerate(file.lines(), start=1):
        if not line.strip():
            continue
        whole = _object(file, number, line)
        holder = whole["translation"] if isinstance(whole.get("translation"), dict) else whole
        keys = keys_of(tuple(holder))
        if "source" not in keys and (file.source_language or keys.keys() <= {"document"}):
            raise file.error(
                number,
                f'there is no "source" among the keys {", ".join(holder)[:200]}. Give the text that key.',
            )
        roles: tuple[Role, ...] = "source", "target", "output"
        texts = {
            role: [text for key in keys.get(role, []) for text in _texts(file, number, key, holder[key])]
            for role in roles
        }
        ids = [
            whole[key] for key in keys_of(tuple(whole)).get("document", []) if whole[key] not in (None, "")
        ]
        document = str(ids[0]) if ids else document
        yield _Record(whole, holder, keys, texts, document)


def _object(file: InputFile, number: int, line: str) -> dict[str, Any]:
    try:
        value = json.loads(line)
    except (ValueError, RecursionError):
        value = None
    if not isinstance(value, dict):
        raise file.error(
            number,
            f'{line[:40]!r} is not a JSON object. Write one on each line, such as {{"source": "..."}}.',
        )
    return value


def _texts(file: InputFile, number: int, key: str, value: object) -> list[str]:
    """The texts under a key: one, or several references if the value is a list."""
    texts = ["" if each is None else each for each in (value if isinstance(value, list) else [value])]
    if not all(isinstance(text, str) and not _HALF_A_CHARACTER.search(text) for text in texts):
        raise file.error(number, f'"{key}" is {ascii(value)[:40]}, which is not text. Give a valid string.')
    return [str(text) for text in texts]
