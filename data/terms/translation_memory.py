"""Segments that have been translated before, found by their whole text."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from topicbtg.data.markup.segment import PROTECTED, Mark, Segment

_FORM = re.compile(r"\(plural form for [0-9]+\)\Z")


class TranslationMemory:
    def __init__(self, entries: Iterable[tuple[str, str, str]]) -> None:
        """Each entry is a source, its translation and its context. In each context, the last one counts."""
        self._targets: dict[str, dict[str, str]] = {}
        for source, target, context in entries:
            if source.strip() and target.strip():
                # Putting each back at the end keeps both dictionaries in the order of their latest entries.
                by_context = self._targets.pop(key := memory_key(source), {})
                by_context.pop(context, None)
                by_context[context], self._targets[key] = target.strip(), by_context

    def __len__(self) -> int:
        return len(self._targets)

    def pairs(self) -> Iterator[tuple[str, str]]:
        """Each source with its last translation, the latest last."""
        return ((source, next(reversed(targets.values()))) for source, targets in self._targets.items())

    def find(self, segment: Segment) -> Segment | None:
        """The translation for the segment's context, or else the one without a context, or else the last."""
        targets = self._targets.get(memory_key(segment.text), {})
        targets = {
            context: each for context, each in targets.items() if is_same_form(context, segment.context)
        }
        preferred = [targets[context] for context in (segment.context, "") if context in targets]
        return next(
            filter(None, (with_marks(segment, each) for each in [*preferred, *reversed(targets.values())])),
            None,
        )


def form_context(context: str, number: int) -> str:
    """The context of one form of a plural message, named by the first number that takes it."""
    return f"{context} (plural form for {number})".lstrip()


def is_same_form(first: str, second: str) -> bool:
    """Whether two contexts name one plural form, or none. Only then can one's translation serve for the other."""
    return _FORM.findall(first) == _FORM.findall(second)


def with_marks(segment: Segment, target: str) -> Segment | None:
    """A stored translation with the segment's protected spans marked in it, or None if it does not have the same."""
    spans = [mark for mark in segment.marks if mark.kind == PROTECTED]
    if spans and "$" in target:
        from topicbtg.data.markup.placeholders import is_unnumbered, without_numbers

        # The translator has reordered printf's arguments. The marks say so instead, and the format numbers them again.
        arguments = [mark for mark in spans if mark.text[0] == "%" and is_unnumbered(mark.text)]
        if (plain := without_numbers(segment.text, target)) and len(plain[1]) == len(arguments):
            target, order = plain
            spans = [arguments[at] for at in order] + [mark for mark in spans if mark not in arguments]
    found: list[Mark] = []
    unclaimed = target
    # The longest first, since %1 is also the start of %10.
    for mark in sorted(spans, key=lambda mark: -len(mark.text)):
        offset = unclaimed.find(mark.text)
        if offset < 0 or target.count(mark.text) != segment.text.count(mark.text):
            return None
        found.append(replace(mark, offset=offset))
        unclaimed = unclaimed.replace(mark.text, "\0" * len(mark.text), 1)
    return Segment(target, tuple(sorted(found, key=lambda mark: mark.offset)))


def read_memory(
    paths: Iterable[Path], source_language: str, target_language: str, encoding: str
) -> TranslationMemory:
    from topicbtg.data.formats.parallel import read_entries

    files = (read_entries(path, source_language, target_language, encoding=encoding) for path in paths)
    return TranslationMemory(entry for entries in files for entry in entries)


def memory_key(text: str) -> str:
    """Two sources are the same if their keys are: white space and composed accents make no difference."""
    return unicodedata.normalize("NFC", " ".join(text.split()))
