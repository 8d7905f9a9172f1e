"""Segments that have been translated before, found by their whole text."""

import unicodedata
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from topicbtg.data.markup.segment import PROTECTED, Mark, Segment


class TranslationMemory:
    def __init__(self, pairs: Iterable[tuple[str, str]]) -> None:
        """Of several translations of one source, the last counts."""
        self._targets = {
            _key(source): target.strip() for source, target in pairs if source.strip() and target.strip()
        }

    def __len__(self) -> int:
        return len(self._targets)

    def find(self, segment: Segment) -> Segment | None:
        """The translation, with the segment's protected spans marked in it. One that lacks any of them is no match."""
        target = self._targets.get(_key(segment.text))
        if target is None:
            return None
        spans = [mark for mark in segment.marks if mark.kind == PROTECTED]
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
    from topicbtg.data.formats.parallel import read_pairs

    files = (read_pairs(path, source_language, target_language, encoding=encoding) for path in paths)
    return TranslationMemory(pair for documents in files for pairs in documents for pair in pairs)


def _key(text: str) -> str:
    return unicodedata.normalize("NFC", " ".join(text.split()))
