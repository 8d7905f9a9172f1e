"""Words as Moses's files spell them. Moses reserves `|`, `[`, `]` and `<`, and its scripts escape them."""

import re

from topicbtg.models.lm.language_model import spell

_ESCAPES = {
    "&": "&amp;",
    "|": "&#124;",
    "<": "&lt;",
    ">": "&gt;",
    "'": "&apos;",
    '"': "&quot;",
    "[": "&#91;",
    "]": "&#93;",
}
_ESCAPING = str.maketrans(_ESCAPES)
_CHARACTERS = {entity: character for character, entity in _ESCAPES.items()}
_ENTITY = re.compile("|".join(_CHARACTERS))


def to_moses(word: str) -> str:
    """Escape a word as `topicbtg tokenize` followed by Moses's escape-special-chars.perl would."""
    return spell(word).translate(_ESCAPING)


def from_moses(spelling: str) -> str:
    """Undo `to_moses`: decode the entities, and drop the backslash that protects a reserved word such as <s>."""
    word = _ENTITY.sub(lambda entity: _CHARACTERS[entity[0]], spelling)
    return word[1:] if spell(word[1:]) == word else word
