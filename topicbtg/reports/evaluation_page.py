"""The page of `evaluate --html`: intervals, scores by document, and the lines that differ most."""

import shlex
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from topicbtg.reports.axes import COLOURS, ticks
from topicbtg.reports.differences import compare, marked
from topicbtg.reports.elements import (
    Content,
    Element,
    long,
    number,
    page,
    signed_bar,
    table,
    tag,
    with_contents,
)
from topicbtg.reports.evaluation import Evaluation, SystemOutputs
from topicbtg.reports.evaluation_tables import bleu_part_rows
from topicbtg.reports.text import METRIC_TITLES, counted, p_value
from topicbtg.reports.verdict import SIGNIFICANT, PairTests, verdict
from topicbtg.tuning.significance import Estimate

_SHOWN_LINES = 10
_PLOT_WIDTH, _PLOT_MARGIN, _ROW = 340, 22, 24


@dataclass(frozen=True)
class BleuByLine:
    statistics: Sequence[NDArray[np.float64]]
    """For each system, a row for each line."""
    score: Callable[[NDArray[np.float64]], float]
    """Computes BLEU from a sum of rows."""
    lowercase: bool


def evaluation_page(evaluation: Evaluation, text: SystemOutputs, bleu: BleuByLine, pairs: PairTests) -> str:
    others = range(1, len(text.systems))
    signatures = evaluation.signatures.items()
    parts: list[tuple[str, str, Content]] = [
        ("scores", "Scores", _scores(evaluation)),
        *([("pairs", "All pairs", _pairs(evaluation, pairs))] if len(others) > 1 else []),
        ("parts", "Parts of BLEU", _bleu_parts(evaluation)),
        ("documents", "BLEU by document", _documents(text, bleu)),
        *((f"lines-{each + 1}", f"System {each + 1} against 1", _lines(text, bleu, each)) for each in others),
        (
            "signatures",
            "Signatures",
            (tag("p", f"{METRIC_TITLES[name]}: ", tag("code", each)) for name, each in signatures),
        ),
    ]
    return page(
        f"{counted(len(text.systems), 'system')} on {counted(len(text.line_numbers), 'line')}",
        tag("p", "References: ", ", ".join(name for name, _ in text.references)),
        tag("p", verdict(evaluation, pairs), class_="conclusion") if others else (),
        (tag("p", notice, class_="notice") for notice in evaluation.notices),
        with_contents(parts),
    )


def _badge(system: int) -> Element:
    """Paths are long and much alike, so most of the page knows a system by its number."""
    return tag("span", str(system + 1), class_="system", style=f"background:{COLOURS[system % len(COLOURS)]}")


def _scores(evaluation: Evaluation) -> Iterator[Element]:
    yield tag(
        "p",
        f"With 95% intervals. p is against system 1, by a two-sided paired bootstrap of {evaluation.samples:,} samples "
        f"of {counted(evaluation.units, evaluation.unit)}. Intervals can overlap even when p is small.",
    )
    rows: list[list[Content]] = [
        [[_badge(position), system.name], *map(_estimate, system.scores.values())]
        for position, system in enumerate(evaluation.systems)
    ]
    yield table(["System", *(number(METRIC_TITLES[each]) for each in evaluation.signatures)], rows, "named")
    yield tag("div", (_intervals(evaluation, metric) for metric in evaluation.signatures), class_="plots")


def _estimate(estimate: Estimate) -> Content:
    return [
        tag("b", number(f"{estimate.score:.2f}")),
        tag("small", number("{:.1f}–{:.1f}".format(*estimate.ci))),
        () if estimate.p is None else _p(estimate.p),
    ]


def _p(p: float) -> Element:
    return tag("small", number(f"p {p_value(p)}"))


def _pairs(evaluation: Evaluation, pairs: PairTests) -> Iterator[Element]:
    yield tag(
        "p",
        f"The BLEU of the row's system less that of the column's, in bold where p < {SIGNIFICANT}. "
        "The p-values are not corrected for the number of pairs.",
    )
    scores = [system.bleu.score for system in evaluation.systems]

    def cell(row: int, column: int) -> Content:
        gain, p = number(f"{scores[row] - scores[column]:+.2f}"), pairs[row][column]
        return [tag("b", gain) if p < SIGNIFICANT else gain, _p(p)] if column < row else ""

    columns = range(len(scores) - 1)
    rows = ([_badge(row), *(cell(row, column) for column in columns)] for row in range(1, len(scores)))
    yield table(["System", *map(_badge, columns)], rows)


def _bleu_parts(evaluation: Evaluation) -> Iterator[Element]:
    (_, *columns), *rows = bleu_part_rows(evaluation, [system.name for system in evaluation.systems])
    yield tag(
        "p", "The n-gram precisions are in percent. The length ratio is the output's over the reference's."
    )
    yield table(
        ["System", *map(number, columns)],
        ([_badge(position), *map(number, row[1:])] for position, row in enumerate(rows)),
    )


def _intervals(evaluation: Evaluation, metric: str) -> Element:
    estimates = [system.scores[metric] for system in evaluation.systems]
    marks = ticks([value for estimate in estimates for value in (estimate.score, *estimate.ci)])
    bottom = _ROW * (len(estimates) + 1)

    def x(value: float) -> float:
        return _PLOT_MARGIN + (value - marks[0]) / (marks[-1] - marks[0]) * (_PLOT_WIDTH - 2 * _PLOT_MARGIN)

    title = METRIC_TITLES[metric] + " (lower is better)" * (metric == "ter")
    shapes = [tag("text", title, x=_PLOT_WIDTH / 2, y=14, font_weight=600)]
    for mark in marks:
        shapes.append(tag("line", x1=x(mark), x2=x(mark), y1=_ROW, y2=bottom, class_="grid"))
        shapes.append(tag("text", f"{mark:g}", x=x(mark), y=bottom + 15))
    for system, estimate in enumerate(estimates):
        y, colour, (low, high) = _ROW * (system + 1.5), COLOURS[system % len(COLOURS)], estimate.ci
        shapes += [
            tag("line", x1=x(low), x2=x(high), y1=y, y2=y, stroke=colour, stroke_width=2),
            tag("circle", cx=x(estimate.score), cy=y, r=9, fill=colour),
            tag("text", str(system + 1), x=x(estimate.score), y=y + 4, fill="white"),
        ]
    box = f"0 0 {_PLOT_WIDTH} {bottom + 20}"
    return tag("svg", shapes, viewBox=box, width=_PLOT_WIDTH, role="img", aria_label=f"Intervals of {title}")


def _documents(text: SystemOutputs, bleu: BleuByLine) -> Iterator[Element]:
    if not text.document_starts:
        yield tag("p", "The text is one document. Mark several with --docs to see each one's score.")
        return
    spans = list(pairwise([*text.document_starts, len(text.line_numbers)]))
    scores = np.array(
        [[bleu.score(rows[start:end].sum(axis=0)) for rows in bleu.statistics] for start, end in spans]
    )
    gains = scores[:, 1:] - scores[:, :1]
    header: list[Content] = ["Document", number("Lines"), _badge(0)]
    for system, column in enumerate(gains.T, 1):
        header += [_badge(system), number("Gain"), ""]
        yield tag(
            "p",
            _badge(system),
            f"is above system 1 in {(column > 0).sum():,} of {len(spans):,} documents, "
            f"and below it in {(column < 0).sum():,}.",
        )
    largest, rows = np.abs(gains).max(initial=0), []
    for (start, end), (first, *others) in zip(spans, scores.tolist(), strict=True):
        row: list[Content] = [text.document_names[start], number(f"{end - start:,}"), number(f"{first:.1f}")]
        for score in others:
            row += [
                number(f"{score:.1f}"),
                number(f"{score - first:+.1f}"),
                signed_bar(score - first, largest),
            ]
        rows.append(row)
    yield long(table(header, rows, "named"))


def _lines(text: SystemOutputs, bleu: BleuByLine, system: int) -> Iterator[Element]:
    (_, first), (name, own) = text.systems[0], text.systems[system]
    differing = [line for line in range(len(own)) if own[line] != first[line]]
    # A line's own BLEU would put the shortest lines first.
    total, changes = bleu.statistics[0].sum(axis=0), bleu.statistics[system] - bleu.statistics[0]
    unchanged = bleu.score(total)
    effects = {line: bleu.score(total + changes[line]) - unchanged for line in differing}
    yield tag(
        "p",
        _badge(system),
        f"{name}: {len(differing):,} of {counted(len(own), 'line')} differ. "
        "A line's effect is the change in system 1's BLEU if it took that line alone from this system.",
        " Give --source to see each line's source, and the command that explains it."
        * (not any(text.sources)),
    )
    for heading, sign in (("Largest gains", 1), ("Largest losses", -1)):
        ranked = sorted((-sign * effect, line) for line, effect in effects.items() if sign * effect > 0)
        rows: list[list[Content]] = []
        for _, line in ranked[:_SHOWN_LINES]:
            before, after = compare(first[line], own[line], bleu.lowercase)
            source = text.sources[line]
            versions: list[tuple[Content, Content]] = [
                *([(tag("small", "source"), source)] if source else []),
                *(
                    (tag("small", "ref."), each)
                    for each in dict.fromkeys(lines[line] for _, lines in text.references)
                ),
                (_badge(0), marked(before, "del")),
                (_badge(system), marked(after, "ins")),
                *([(tag("small", "why"), _explain_command(text, line))] if source else []),
            ]
            shown = tag("dl", ([tag("dt", label), tag("dd", each, dir="auto")] for label, each in versions))
            rows.append([str(text.line_numbers[line]), number(f"{effects[line]:+.3f}"), shown])
        if rows:
            yield tag("h3", heading)
            yield table(["Line", "Effect", ""], rows, "versions")


def _explain_command(text: SystemOutputs, line: int) -> Element:
    """A segment that `explain` cannot find in a file is piped to it, without its document."""
    arguments = text.explain_arguments[line]
    pipe = "" if arguments else f"printf %s {shlex.quote(text.sources[line])} | "
    return tag(
        "code", pipe + shlex.join(["topicbtg", "explain", "--model", "MODEL", *arguments]), class_="command"
    )
