"""The plot of `tune --plot`: BLEU by round, as an SVG file."""

import math

from topicbtg.reports.axes import COLOURS, GRID, ticks
from topicbtg.reports.elements import tag
from topicbtg.tuning.loop import TuningResult

_WIDTH, _HEIGHT = 680, 380
_LEFT, _RIGHT, _TOP, _BOTTOM = 64, 540, 48, 324
_MOST_LABELS = 12


def tuning_plot(result: TuningResult, title: str) -> str:
    """Every run starts from the same weights, at round 0."""
    runs: dict[int, list[float]] = {}
    for trial in result.history:
        if trial.run:
            runs.setdefault(trial.run, [result.start_bleu]).append(trial.bleu)
    runs = runs or {1: [result.start_bleu]}
    rounds = max(*map(len, runs.values()), 2) - 1
    marks = ticks([trial.bleu for trial in result.history])

    def x(round_number: int) -> float:
        return _LEFT + round_number / rounds * (_RIGHT - _LEFT)

    def y(bleu: float) -> float:
        return _BOTTOM - (bleu - marks[0]) / (marks[-1] - marks[0]) * (_BOTTOM - _TOP)

    shapes = [
        tag("title", title),
        tag("rect", width=_WIDTH, height=_HEIGHT, fill="white"),
        tag("text", title, x=_LEFT, y=26, font_size=15, font_weight=600, text_anchor="start"),
        tag("text", "Round", x=(_LEFT + _RIGHT) / 2, y=_BOTTOM + 42),
        tag("text", "Lower-cased BLEU", transform=f"translate(18 {(_TOP + _BOTTOM) / 2}) rotate(-90)"),
    ]
    for mark in marks:
        shapes.append(tag("line", x1=_LEFT, x2=_RIGHT, y1=y(mark), y2=y(mark), stroke=GRID))
        shapes.append(tag("text", f"{mark:g}", x=_LEFT - 8, y=y(mark) + 4, text_anchor="end"))
    for label in range(0, rounds + 1, math.ceil(rounds / _MOST_LABELS)):
        shapes.append(tag("text", str(label), x=x(label), y=_BOTTOM + 20))

    kept = {"stroke": "#444444", "stroke_dasharray": "5 4"}
    shapes.append(tag("line", x1=_LEFT, x2=_RIGHT, y1=y(result.bleu), y2=y(result.bleu), **kept))
    legend = [(f"Kept: {result.bleu:.2f}", kept)]
    for run, scores in runs.items():
        colour = COLOURS[(run - 1) % len(COLOURS)]
        stroke = {"stroke": colour, "stroke_width": "2"}
        points = " ".join(f"{x(at):.1f},{y(bleu):.1f}" for at, bleu in enumerate(scores))
        shapes.append(tag("polyline", points=points, fill="none", **stroke))
        for at, bleu in enumerate(scores):
            tip = tag("title", f"Run {run}, round {at}: {bleu:.2f}")
            shapes.append(tag("circle", tip, cx=x(at), cy=y(bleu), r=3.5, fill=colour))
        legend.append((f"Run {run}", stroke))
    # Once the colours repeat, they no longer name a run.
    for row, (name, stroke) in enumerate(legend if len(runs) <= len(COLOURS) else legend[:1]):
        level = _TOP + 20 * row
        shapes.append(tag("line", x1=_RIGHT + 18, x2=_RIGHT + 42, y1=level, y2=level, **stroke))
        shapes.append(tag("text", name, x=_RIGHT + 48, y=level + 4, text_anchor="start"))
    drawing = tag(
        "svg",
        shapes,
        xmlns="http://www.w3.org/2000/svg",
        viewBox=f"0 0 {_WIDTH} {_HEIGHT}",
        width=_WIDTH,
        height=_HEIGHT,
        font_family="system-ui, sans-serif",
        font_size=12,
        text_anchor="middle",
    )
    return drawing.markup + "\n"
