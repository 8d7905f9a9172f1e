"""Users' text, made safe to show and measured for a terminal."""

import re
from collections.abc import Sequence

METRIC_TITLES = {"bleu": "BLEU", "chrf": "chrF", "ter": "TER"}

# Control characters, the overrides of writing direction, and what UTF-8 or XML cannot hold.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """Spells out each character that would act on the display, as Python would."""
    return _UNSAFE.sub(lambda found: " " if found[0].isspace() else ascii(found[0])[1:-1], text)


def aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    """Pads the cells of a table to a terminal's columns, of which a Chinese character takes two."""
    from rich.cells import cell_len  # every command imports this module, and most print no table

    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    return [
        "  ".join(
            cell + " " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)
        ).rstrip()
        for row in rows
    ]


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def p_value(p: float) -> str:
    """Three decimals, but never `0.000`, which no test can show."""
    return "<0.001" if p < 0.001 else f"{p:.3f}"
