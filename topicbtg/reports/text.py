"""Users' text, made safe to show and measured for a terminal."""

import re
import unicodedata
from collections.abc import Sequence

METRIC_TITLES = {"bleu": "BLEU", "chrf": "chrF", "ter": "TER"}

# Control characters, the overrides of writing direction, and what UTF-8 or XML cannot hold.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """Spells out each character that would act on the display, as Python would."""
    return _UNSAFE.sub(lambda found: " " if found[0].isspace() else ascii(found[0])[1:-1], text)


def columns(text: str) -> int:
    """A Chinese character takes two columns of a terminal, and an accent none."""
    return sum(
        1 + (unicodedata.east_asian_width(character) in "WF")
        for character in text
        if unicodedata.category(character) not in ("Mn", "Me", "Cf")
    )


def aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(columns, column)) for column in zip(*rows, strict=True)]
    return [
        "  ".join(
            cell + " " * (width - columns(cell)) for cell, width in zip(row, widths, strict=True)
        ).rstrip()
        for row in rows
    ]


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
