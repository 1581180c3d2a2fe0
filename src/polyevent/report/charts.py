"""Line and bar charts, laid out here and drawn as SVG by `charts.svg`.

A plotting library would cost a second to import, and its pictures could not follow the page's light or dark colours.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from polyevent.text.tabulation import display_width

WIDTH = 400
LEFT, RIGHT, TOP, BOTTOM = 46, 384, 34, 204  # a line chart's plotting area
BAR_LEFT, BAR_RIGHT, BAR_STEP = 10, 350, 38
LEGEND_STEP = 18
CHARACTER = 7  # the width of one, at most, for most text
TICK_GAP = 36
LOG_RATIO = 20  # x values that span this factor get a logarithmic axis


class Point(NamedTuple):
    x: float | None  # None: a bar, or a level line among curves
    y: float
    low: float | None = None
    high: float | None = None

    @property
    def extent(self) -> tuple[float, float]:
        return self.y if self.low is None else self.low, self.y if self.high is None else self.high


class PixelPoint(NamedTuple):
    """A point in pixels. `at`, `low` and `high` lie along the axis of values."""

    place: float
    at: float
    low: float
    high: float
    label: str


@dataclass
class Chart:
    title: str
    width: int
    height: int = 0
    bars: bool = False
    x_label: str = ""
    value_ticks: list[tuple[float, str]] = field(default_factory=list)
    x_ticks: list[tuple[float, str]] = field(default_factory=list)
    series: dict[str, list[PixelPoint]] = field(default_factory=dict)
    levels: set[str] = field(default_factory=set)  # the series that have no x


def chart(title: str, series: Mapping[str, Sequence[Point]], x_label: str = "", *, log: bool = False) -> Chart:
    """Lines where any point has an x, and otherwise a bar for each series. `log` allows a logarithmic x axis."""
    points = [point for curve in series.values() for point in curve]
    drawn = Chart(
        title, max(WIDTH, *(LEFT + 36 + CHARACTER * display_width(text) for text in (title, x_label, *series)))
    )
    xs = sorted({point.x for point in points if point.x is not None})
    edges = [edge for point in points for edge in point.extent]
    ticks = _ticks(edges if xs else [0, *(max(edge, 0) for edge in edges)])
    near, far = (BOTTOM, TOP) if xs else (BAR_LEFT, BAR_RIGHT)

    def at(value: float) -> float:
        return _scaled(max(value, ticks[0]), ticks[0], ticks[-1], near, far)

    scale = math.log if log and len(xs) > 2 and 0 < LOG_RATIO * xs[0] <= xs[-1] else float

    def place(x: float | None, row: int) -> float:
        if not xs:
            return TOP + BAR_STEP * row + 22
        return LEFT if x is None else _scaled(scale(x), scale(xs[0]), scale(xs[-1]), LEFT + 12, RIGHT - 12)

    drawn.value_ticks = [(at(tick), f"{tick:g}") for tick in ticks]
    for row, (name, curve) in enumerate(series.items()):
        curve = sorted(curve, key=lambda point: point.x or 0)
        drawn.series[name] = [
            PixelPoint(place(p.x, row), at(p.y), at(p.extent[0]), at(p.extent[1]), f"{p.y:.1f}") for p in curve
        ]
    for x in xs:
        if not drawn.x_ticks or place(x, 0) - drawn.x_ticks[-1][0] >= TICK_GAP:
            drawn.x_ticks.append((place(x, 0), f"{x:,g}"))
    drawn.bars, drawn.x_label = not xs, x_label + (" (log scale)" if scale is math.log else "")
    drawn.levels = {name for name, curve in series.items() if curve[0].x is None}
    legend = LEGEND_STEP * len(series) if list(series) != [""] else 0
    drawn.height = BOTTOM + 48 + legend if xs else TOP + BAR_STEP * len(series) + 28
    return drawn


def _scaled(value: float, low: float, high: float, near: float, far: float) -> float:
    return round(near + (far - near) * ((value - low) / (high - low) if high > low else 0.5), 1)


def _ticks(values: Iterable[float]) -> list[float]:
    """Round numbers that enclose the values."""
    low, *_, high = sorted([*values] * 2)
    rough = (high - low or abs(high) or 1) / 5
    power = 10 ** math.floor(math.log10(rough))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough * (1 - 1e-9))
    first = math.floor(low / step + 1e-9)
    return [step * n for n in range(first, max(math.ceil(high / step - 1e-9), first + 1) + 1)]
