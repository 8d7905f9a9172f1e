"""YAML locale files. PyYAML says where each string stands, and its translation is written there in the same style."""

import json
import re
from collections.abc import Iterator
from functools import partial
from typing import Any

import yaml

from topicbtg.data.files.limits import DEEPEST_NESTING
from topicbtg.data.formats.input_file import InputFile, line_ending, split_mark
from topicbtg.data.formats.locales import nested_keys, resource
from topicbtg.data.formats.locales.nested_keys import Key, Leaf
from topicbtg.data.formats.units import Unit
from topicbtg.data.formats.yaml_nodes import STRING_TAG, Loader
from topicbtg.data.markup.passages import Engine

_BOOLEAN_WORDS = ("yes", "no", "on", "off")
"""Without quotes, these are booleans to Ruby and Python, and words to readers of YAML 1.2."""
_ANCHOR_AND_TAG = re.compile(r"(?:[&!]\S*+(?:\s++|#[^\n]*+)*+)++")
_RUBY_SYMBOL = re.compile(r":[\w.]+")
_RUBY_SYMBOLS = re.compile(r"(?m)(?<=: \[) *+:\w++(?:, *+:\w++)*+ *+(?=\][ \r]*+$)")
"""Rails writes `order: [:day, :month]`, which PyYAML refuses."""
_UNPRINTABLE = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")


def read(file: InputFile) -> Iterator[Unit]:
    content = split_mark(file.text())[1]
    return resource.units(file, nested_keys.values(file, content, _leaves(file, content)))


def translate(file: InputFile, engine: Engine) -> str:
    mark, content = split_mark(file.text())
    leaves = _leaves(file, content)
    edits = resource.edits(file, nested_keys.values(file, content, leaves), engine)
    return mark + resource.edited(content, [*edits, *nested_keys.language_edits(file, content, leaves)])


def _leaves(file: InputFile, content: str) -> list[Leaf]:
    """Finds each string value and its place. No object is built, so no tag is run and no alias is expanded."""
    seen: set[int] = set()
    ending = line_ending(content)

    def under(node: Any, path: tuple[Key, ...], separator: str, in_flow: bool) -> Iterator[Leaf]:
        if id(node) in seen:
            return
        seen.add(id(node))
        if len(path) > DEEPEST_NESTING:
            raise RecursionError
        if isinstance(node, yaml.MappingNode):
            for key, value in node.value:
                seen.add(id(key))
                name = key.value if isinstance(key, yaml.ScalarNode) else ""
                place = Key(name, key.start_mark.index, key.end_mark.index)
                between = ", " if node.flow_style else ending + " " * key.start_mark.column
                yield from under(value, (*path, place), between, bool(node.flow_style))
        elif isinstance(node, yaml.SequenceNode):
            for index, value in enumerate(node.value):
                yield from under(value, (*path, Key(str(index))), "", bool(node.flow_style))
        elif node.tag != STRING_TAG and node.value.lower() in _BOOLEAN_WORDS:
            file.skipped["with a yes, no, on or off that needs quotes to be text"] += 1
        elif node.tag == STRING_TAG and node.value and (node.style or not _RUBY_SYMBOL.fullmatch(node.value)):
            properties = _ANCHOR_AND_TAG.match(content, node.start_mark.index)
            start = properties.end() if properties else node.start_mark.index
            written = content[start : node.end_mark.index]
            written = written.rstrip() if node.style in ("|", ">") else written
            write = partial(_scalar, written, node.value, in_flow, ending)
            yield Leaf(path, node.value, start, start + len(written), write, separator)

    try:
        documents = list(
            yaml.compose_all(_RUBY_SYMBOLS.sub(lambda found: " " * len(found[0]), content), Loader)
        )
        return [leaf for root in documents for leaf in under(root, (), "", False)]
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else None
        raise file.error(
            line, f"this is not valid YAML: {error.problem}. Mend it, or add --format text."
        ) from None
    except yaml.reader.ReaderError as error:
        line = content.count("\n", 0, error.position) + 1
        raise file.error(
            line, f"YAML does not allow the character U+{error.character:04X}. Remove it."
        ) from None
    except RecursionError:
        raise nested_keys.too_deep(file) from None
    except (ValueError, OverflowError):
        raise file.error(None, "an escape in it stands for no character. Mend it.") from None


def _scalar(old: str, old_value: str, in_flow: bool, ending: str, text: str) -> str:
    """The text in the style of the `old` scalar or, if that style cannot spell it, in double quotes."""
    if old[0] in "|>":
        return _block(old, old_value, ending, text)
    if "\n" not in text and old[0] != '"':
        candidate = "'{}'".format(text.replace("'", "''")) if old[0] == "'" else text
        if _reads_as(f"[{candidate}]" if in_flow else f"- {candidate}", text) and not _RUBY_SYMBOL.fullmatch(
            candidate
        ):
            return candidate
    return _UNPRINTABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(text, ensure_ascii=False))


def _block(old: str, old_value: str, ending: str, text: str) -> str:
    """A literal or folded block. Its header and the blank lines after it stay, so its last line breaks do too."""
    header, *old_lines = re.split(r"\r\n?|\n", old)
    first, first_value = (next(filter(str.strip, each), "") for each in (old_lines, old_value.split("\n")))
    margin = " " * (_indentation(first) - _indentation(first_value))
    body = _UNPRINTABLE.sub(" ", text).rstrip()
    if header[0] == ">":
        # Folding turns a lone line break between unindented lines into a space.
        body = re.sub(r"(?m)^(\S.*\n)(?=\n*\S)", r"\1\n", body)
    return ending.join([header, *(margin + line if line else "" for line in body.split("\n"))])


def _indentation(line: str) -> int:
    return len(line) - len(line.lstrip(" "))


def _reads_as(document: str, text: str) -> bool:
    try:
        items = yaml.compose(document, Loader).value
    except (yaml.YAMLError, ValueError, RecursionError):
        return False
    return [(item.tag, item.value) for item in items] == [(STRING_TAG, text)]
