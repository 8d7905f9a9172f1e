"""The YAML, TOML or JSON settings at the top of a site's page. Its title and description are translated."""

import json
import re
import tomllib
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from topicbtg.data.formats.html.templating import string_template
from topicbtg.data.formats.input_file import InputFile
from topicbtg.data.markup.draft import Draft
from topicbtg.data.markup.passages import Composite

_TEXT_KEYS = "title|linktitle|subtitle|description|summary|excerpt|tagline|sidebar_label|pagination_label"
_MENTIONS_TEXT = re.compile(_TEXT_KEYS, re.IGNORECASE)
_FRONT_MATTER = re.compile(
    # Without a setting or a comment on its first line, `---` is a horizontal rule.
    r"\s*+(?P<fence>---|\+\+\+)[ \t]*\r?\n(?=(?P=fence)|\s*+(?:[#\[{]|[^\r\n:=]*+[:=]))"
    r"(?P<settings>(?:.*+\n)*?)(?:(?P=fence)|\.\.\.)[ \t]*(?:\r?\n|\Z)"
    r"|(?P<json>\{[ \t]*\r?\n\s*+\"(?:.*+\n)*?\})[ \t]*(?:\r?\n|\Z)"
)
_TOML_TEXT = re.compile(
    rf"^(?:\[|(?:{_TEXT_KEYS})[ \t]*=[ \t]*"
    r"""("{3}[\s\S]*?"{3}|'{3}[\s\S]*?'{3}|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+'))""",
    re.IGNORECASE | re.MULTILINE,
)

_Value = tuple[int, int, str, Callable[[str], str]]
"""Where a value is spelt in the settings, its text, and how to spell another."""


def hold_front_matter(text: str, file: InputFile, draft: Draft) -> tuple[str, str]:
    """Return the front matter, with a key of the draft for each of its texts, and the rest of the page."""
    found = _FRONT_MATTER.match(text)
    if found is None:
        return "", text
    parts: list[str] = []
    done = 0
    offset, end = found.span("json" if found["json"] else "settings")
    settings = text[offset:end]
    if _MENTIONS_TEXT.search(settings):
        try:
            values = list(
                _toml_values(settings) if found["fence"] == "+++" else _yaml_values(settings, file.skipped)
            )
        except ValueError:
            values = []
            file.skipped["in front matter that cannot be parsed"] += 1
        for start, end, value, spell in values:
            whole = Composite([string_template(value)], partial(_spelt, spell))
            parts += text[done : offset + start], draft.hold([whole], settings[start:end])
            done = offset + end
    return "".join([*parts, text[done : found.end()]]), text[found.end() :]


def _spelt(spell: Callable[[str], str], results: Sequence[str]) -> str:
    return spell(results[0])


def _toml_values(settings: str) -> Iterator[_Value]:
    for found in _TOML_TEXT.finditer(settings):
        if found[1] is None:
            return  # The top-level keys end at the first table.
        yield *found.span(1), tomllib.loads(f"value = {found[1]}")["value"], _double_quoted


def _yaml_values(settings: str, skipped: Counter[str]) -> Iterator[_Value]:
    """JSON is YAML too."""
    import yaml

    from topicbtg.data.formats.yaml_nodes import STRING_TAG, Loader

    # JSON may be indented with tabs, which YAML forbids.
    spaced = settings.replace("\t", " ") if settings.startswith("{") else settings
    try:
        root = yaml.compose(spaced, Loader)
    except (yaml.YAMLError, RecursionError, OverflowError) as error:
        raise ValueError from error
    for key, node in root.value if isinstance(root, yaml.MappingNode) else []:
        is_text = key.tag == node.tag == STRING_TAG and isinstance(node, yaml.ScalarNode)
        if not (is_text and isinstance(key, yaml.ScalarNode) and _MENTIONS_TEXT.fullmatch(key.value)):
            continue
        start = node.start_mark.index
        # An alias is spelt where its anchor is, and the anchor may serve other keys.
        if re.match(r"(?:!\S*+\s++)?&", settings[start : node.end_mark.index]):
            skipped["in front matter, under a YAML anchor"] += 1
        else:
            end = start + len(settings[start : node.end_mark.index].rstrip())
            is_plain = not node.style and not root.flow_style
            yield start, end, node.value.rstrip("\n"), _plain if is_plain else _double_quoted


def _plain(text: str) -> str:
    """Leave the quotation marks off only if every version of YAML still reads a string."""
    is_safe = re.fullmatch(r"[^\W\d_](?:(?!:\s|\s#).)*+(?<![\s:])", text) and text.isprintable()
    is_keyword = text.lower() in ("y", "n", "yes", "no", "on", "off", "true", "false", "null")
    return text if is_safe and not is_keyword else _double_quoted(text)


def _double_quoted(text: str) -> str:
    """A JSON string means the same in YAML and TOML."""
    return json.dumps(text, ensure_ascii=False)
