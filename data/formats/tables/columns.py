"""Which column of a table, or key of a JSON object, holds what."""

import re
from collections.abc import Sequence
from typing import Literal

from topicbtg.data.formats.input_file import InputFile
from topicbtg.data.text.languages import base_language

Role = Literal["source", "target", "document", "output"]

TARGET, HYPOTHESIS = "target", "hypothesis"
"""A translation is written under the first name, unless that would overwrite a reference."""

_NAMES: dict[Role, str] = {
    "source": "source|src|original|text|term|原文|源文|源语言|术语",
    "target": "target|tgt|trg|translation|translated|reference|ref|译文|翻译|目标语言",
    "document": "document|doc|docs|file|文档",
    "output": "hypothesis|hyp|mt|machinetranslation",
}
_ROLES = {
    role: re.compile(f"(?:{names})(?:text|sentence|segment|string|term|id|name)?\\d?")
    for role, names in _NAMES.items()
}
_QUALIFIER = re.compile(r"[(（\[].*|(?<=\w)[ _](?:text|term|sentence)\s*$|[:：]\s*$", re.IGNORECASE)
_IDENTIFIER = re.compile(r".+(?:id|name)")
_LANGUAGE_NAMES = {"中文": "zh", "汉语": "zh", "英文": "en", "英语": "en", "français": "fr", "anglais": "en"}


def roles_of(names: Sequence[str], file: InputFile) -> dict[Role, list[int]]:
    """The positions of each role's columns, which are named for the role or for their language."""
    roles: dict[Role, list[int]] = {}
    languages: dict[int, str] = {}
    bare = [_QUALIFIER.sub("", name[:100]).strip().casefold() for name in names]
    # "text" is the source only when no column says so more plainly.
    for position in sorted(range(len(names)), key=lambda position: bare[position] == "text"):
        word = re.sub(r"[\W_]", "", bare[position])
        role = next((role for role, pattern in _ROLES.items() if pattern.fullmatch(word)), None)
        if role == "document" or (role and not _IDENTIFIER.fullmatch(word)):
            roles.setdefault(role, []).append(position)
        elif re.fullmatch(r"\w+(?:[-_]\w{2,4}){0,2}", bare[position]):
            languages[position] = _LANGUAGE_NAMES.get(word) or base_language(bare[position])
    wanted: dict[Role, str] = {"target": file.target_language, "source": file.source_language}
    for role, code in wanted.items():
        matches = [position for position in languages if code and languages[position] == base_language(code)]
        if matches and role not in roles:
            roles[role] = matches[:1]
            del languages[matches[0]]
    # A column in a third language is never taken, unless the command knows no better.
    codes = [position for position, code in languages.items() if re.fullmatch("(?!id|no)[a-z]{2}", code)]
    if not file.source_language and "source" not in roles and len(codes) == 2 - ("target" in roles):
        roles["source"] = codes[:1]
        roles.setdefault("target", codes[1:])
    return roles
