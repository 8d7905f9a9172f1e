"""How tuning went: a line of text for each round, and the SVG plot of `tune --plot`."""

import math

from topicbtg.reports.axes import COLOURS, GRID, ticks
from topicbtg.reports.elements import tag
from topicbtg.reports.text import METRIC_TITLES
from topicbtg.tuning.loop import Trial, TuningResult

_WIDTH, _HEIGHT = 680, 380
_LEFT, _RIGHT, _TOP, _BOTTOM = 64, 540, 48, 324
_MOST_LABELS = 12


def round_line(trial: Trial, metric: str, runs: int) -> str:
    score = f"{METRIC_TITLES[metric]} {trial.score:.2f}" + f" (BLEU {trial.bleu:.2f})" * (metric != "bleu")
    if not trial.run:
        return f"{'Average of the runs' if trial.moved else 'Start'}: {score}"
    name = f"Round {trial.round}" if runs == 1 else f"Run {trial.run}, round {trial.round}"
    return f"{name}: {score}, pool of {trial.candidates:,} candidates, weights moved {trial.moved:.1%}"


def tuning_plot(result: TuningResult, metric: str, title: str) -> str:
    """Draws the score by round, with a line for each run. Every run starts from the same weights, at round 0."""
    runs: dict[int, list[float]] = {}
    for trial in result.history:
        if trial.run:
            runs.setdefault(trial.run, [result.start_score]).append(trial.score)
    runs = runs or {1: [result.start_score]}
    rounds = max(*map(len, runs.values()), 2) - 1
    marks = ticks([trial.score for trial in result.history])

    def x(round_number: int) -> float:
        return _LEFT + round_number / rounds * (_RIGHT - _LEFT)

    def y(score: float) -> float:
        return _BOTTOM - (score - marks[0]) / (marks[-1] - marks[0]) * (_BOTTOM - _TOP)

    shapes = [
        tag("title", title),
        tag("rect", width=_WIDTH, height=_HEIGHT, fill="white"),
        tag("text", title, x=_LEFT, y=26, font_size=15, font_weight=600, text_anchor="start"),
        tag("text", "Round", x=(_LEFT + _RIGHT) / 2, y=_BOTTOM + 42),
        tag(
            "text",
            f"Lower-cased {METRIC_TITLES[metric]}",
            transform=f"translate(18 {(_TOP + _BOTTOM) / 2}) rotate(-90)",
        ),
    ]
    for mark in marks:
        shapes.append(tag("line", x1=_LEFT, x2=_RIGHT, y1=y(mark), y2=y(mark), stroke=GRID))
        shapes.append(tag("text", f"{mark:g}", x=_LEFT - 8, y=y(mark) + 4, text_anchor="end"))
    for label in range(0, rounds + 1, math.ceil(rounds / _MOST_LABELS)):
        shapes.append(tag("text", str(label), x=x(label), y=_BOTTOM + 20))

    kept = {"stroke": "#444444", "stroke_dasharray": "5 4"}
    shapes.append(tag("line", x1=_LEFT, x2=_RIGHT, y1=y(result.score), y2=y(result.score), **kept))
    legend = [(f"Kept: {result.score:.2f}", kept)]
    for run, scores in runs.items():
        colour = COLOURS[(run - 1) % len(COLOURS)]
        stroke = {"stroke": colour, "stroke_width": "2"}
        points = " ".join(f"{x(at):.1f},{y(score):.1f}" for at, score in enumerate(scores))
        shapes.append(tag("polyline", points=points, fill="none", **stroke))
        for at, score in enumerate(scores):
            tip = tag("title", f"Run {run}, round {at}: {score:.2f}")
            shapes.append(tag("circle", tip, cx=x(at), cy=y(score), r=3.5, fill=colour))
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
