"""Tables for a paper or a spreadsheet: LaTeX and CSV, in which users' names stay text."""

import csv
import io
from collections.abc import Iterable, Sequence

from topicbtg.reports.text import printable

_LATEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "±": r"$\pm$", "−": "$-$", "–": "--"}
    # After the `\\` that ends a row, these would be read as its options.
    | {"[": "{[}", "*": "{*}"}
)
_FORMULA_STARTS = ("=", "+", "-", "@")


def latex_table(caption: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """A `table` that needs no package. The first column is set left, and the others right."""

    def row(cells: Sequence[str]) -> str:
        return "    " + " & ".join(map(_latex, cells)) + r" \\"

    lines = [
        r"\begin{table}",
        r"  \centering\small",
        rf"  \begin{{tabular}}{{l{'r' * (len(header) - 1)}}}",
        *(r"    \hline", row(header), r"    \hline", *map(row, rows), r"    \hline"),
        r"  \end{tabular}",
        rf"  \caption{{{_latex(caption)}}}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


def csv_table(header: Sequence[str], rows: Iterable[Sequence[str | float | None]]) -> str:
    """Numbers keep all their digits. Text that a spreadsheet would run as a formula gets an apostrophe first."""
    output = io.StringIO()
    csv.writer(output, lineterminator="\n").writerows(
        [_inert(cell) if isinstance(cell, str) else cell for cell in row] for row in (header, *rows)
    )
    return output.getvalue()


def _latex(text: str) -> str:
    return printable(text).translate(_LATEX)


def _inert(text: str) -> str:
    text = printable(text)
    return "'" + text if text.lstrip().startswith(_FORMULA_STARTS) else text
