"""Dot plots as inline SVG."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from topicbtg.reports import axes
from topicbtg.reports.elements import Element, tag

_WIDTH, _LEFT, _RIGHT = 760, 110, 20
_STEP, _PADDING = 13, 7
_LEGEND_LINE, _LEGEND_CHARACTER = 20, 7.5
_PUBLISHED_COLOURS = ("#6b7280", "#a3a3a3")


@dataclass(frozen=True)
class Mark:
    row: str
    series: str
    value: float
    interval: Sequence[float] | None = None
    dots: Sequence[float] = ()
    published: bool = False


@dataclass(frozen=True)
class Plot:
    axis: str
    marks: Sequence[Mark]
    """The marks of one row must be next to each other."""


def svg(plot: Plot, title: str) -> Element:
    ticks = axes.ticks(
        [0.0, *(v for mark in plot.marks for v in (mark.value, *(mark.interval or ()), *mark.dots))]
    )

    def x(value: float) -> float:
        return round(_LEFT + (value - ticks[0]) / (ticks[-1] - ticks[0]) * (_WIDTH - _LEFT - _RIGHT), 1)

    shapes, colours = [], {}
    left, y = float(_LEFT), 12.0
    for published, palette in ((False, axes.COLOURS), (True, _PUBLISHED_COLOURS)):
        for number, series in enumerate(
            dict.fromkeys(m.series for m in plot.marks if m.published == published)
        ):
            colours[series] = palette[number % len(palette)]
            width = 32 + _LEGEND_CHARACTER * len(series)
            if left + width > _WIDTH:
                left, y = _LEFT, y + _LEGEND_LINE
            shapes += [_point(left, y, colours[series], published), _text(left + 10, y + 4, series, "start")]
            left += width

    top = y = y + 14
    for row, grouped in groupby(plot.marks, lambda mark: mark.row):
        marks = list(grouped)
        height = len(marks) * _STEP + 2 * _PADDING
        shapes += [_line(0, y, _WIDTH, y, class_="grid"), _text(_LEFT - 12, y + height / 2 + 4, row, "end")]
        for number, mark in enumerate(marks):
            level, colour = y + _PADDING + (number + 0.5) * _STEP, colours[mark.series]
            if mark.interval:
                shapes.append(_line(x(mark.interval[0]), level, x(mark.interval[1]), level, stroke=colour))
            shapes += [tag("circle", cx=x(dot), cy=level, r=2.2, fill=colour) for dot in mark.dots]
            tip = tag("title", f"{row}, {mark.series}: {mark.value:+.3f}")
            shapes.append(tag("g", tip, _point(x(mark.value), level, colour, mark.published)))
        y += height

    grid = [_line(x(tick), top, x(tick), y, class_="grid" if tick else "axis") for tick in ticks]
    grid += [_text(x(tick), y + 16, f"{tick:g}", "middle") for tick in ticks]
    grid.append(_text((_LEFT + _WIDTH) / 2, y + 36, plot.axis, "middle"))
    box = f"0 0 {_WIDTH} {y + 44}"
    return tag("svg", grid, shapes, viewBox=box, width=_WIDTH, role="img", aria_label=title)


def _point(x: float, y: float, colour: str, published: bool) -> Element:
    if published:
        return tag("path", d=f"M{x} {y - 5}l5 5-5 5-5-5z", class_="hollow", stroke=colour, stroke_width=1.5)
    return tag("circle", cx=x, cy=y, r=4.5, fill=colour)


def _line(x1: float, y1: float, x2: float, y2: float, **style: str) -> Element:
    return tag("line", x1=x1, y1=y1, x2=x2, y2=y2, **style)


def _text(x: float, y: float, text: str, anchor: str) -> Element:
    return tag("text", text, x=x, y=y, text_anchor=anchor)
