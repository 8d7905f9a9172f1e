"""A document in which short keys stand for parts that are set aside, to be put back once they are translated.

Keys let a text hold other texts: a sentence holds a tag, whose `title` is a sentence too. They also hide from a
parser what it would misread, such as `{{< ref "a.md" >}}`. A key is a number between two of Unicode's
noncharacters, which HTML and Markdown both take for letters.
"""

import re
from dataclasses import replace
from functools import partial

from topicbtg.data.markup.passages import Composite, Engine, Passage, Template, fill
from topicbtg.data.markup.segment import Segment

KEY_START = "\ufdd0"
"""A reader must set aside each one that its file already has."""
KEY = re.compile(f"{KEY_START}[0-9]+\ufdd1")
_SPELLED_DEPTH = 3
"""Levels of keys that are written out for a person, who needs only a hint of what a part holds."""


class Draft:
    def __init__(self) -> None:
        self._templates: dict[str, Template] = {}
        self._originals: dict[str, str] = {}
        self._changed: set[str] = set()

    def hold(self, template: Template, original: str | None = None) -> str:
        """Set a part aside and return its key. The part may contain earlier keys.

        If no word in it changes, it comes back as `original`, with the file's own entities and line breaks.
        """
        key = f"{KEY_START}{len(self._templates)}\ufdd1"
        self._templates[key] = self._watched(key, template)
        if original is not None:
            self._originals[key] = original
        return key

    def finish(self, text: str, engine: Engine) -> str:
        """Translate all the parts as one document, and return `text` with each key replaced by its part."""
        finished: dict[str, str] = {}

        def restored(text: str) -> str:
            return KEY.sub(lambda key: finished.get(key[0], key[0]), text)

        for key, filled in zip(self._templates, fill(list(self._templates.values()), engine), strict=True):
            if not self._changed.isdisjoint(KEY.findall(filled)):
                self._changed.add(key)
            finished[key] = restored(filled if key in self._changed else self._originals.get(key, filled))
        return restored(text)

    def _watched(self, key: str, template: Template) -> Template:
        parts = list(template)
        for at, part in enumerate(parts):
            if isinstance(part, Passage):
                parts[at] = replace(part, write=partial(self._write, key, part), spell=self._spelled)
            elif isinstance(part, Composite):
                parts[at] = replace(part, templates=[self._watched(key, each) for each in part.templates])
        return parts

    def _spelled(self, text: str) -> str:
        def original(key: re.Match[str]) -> str:
            kept = "".join(part for part in self._templates.get(key[0], ()) if isinstance(part, str))
            return self._originals.get(key[0], kept)

        for _ in range(_SPELLED_DEPTH):
            text = KEY.sub(original, text)
        return KEY.sub("", text)

    def _write(self, key: str, passage: Passage, translation: Segment) -> str:
        if not is_unchanged(passage.segment, translation):
            self._changed.add(key)
        return passage.write(translation)


def is_unchanged(source: Segment, translation: Segment) -> bool:
    return (source.text, source.marks) == (translation.text, translation.marks)
