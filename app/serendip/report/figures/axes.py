"""Axes and legends for the charts."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from serendip.report.apa import number
from serendip.report.figures.canvas import FAINT, INK, Canvas, Point
from serendip.report.metrics import text_width, wrap
from serendip.report.text import plain

TICK_SIZE = 8


@dataclass(frozen=True)
class Axis:
    """Maps the values from `low` to `high` onto the positions from `start` to `end`."""

    low: float
    high: float
    step: float
    start: float
    end: float

    def __call__(self, value: float) -> float:
        return self.start + (value - self.low) / (self.high - self.low) * (self.end - self.start)

    def ticks(self) -> list[tuple[float, str]]:
        places = max(0, -math.floor(math.log10(self.step) + 1e-9))
        first, last = math.ceil(self.low / self.step - 1e-9), math.floor(self.high / self.step + 1e-9)
        return [(self(i * self.step), number(i * self.step, places)) for i in range(first, last + 1)]


def axis_over(values: Iterable[float], start: float, end: float, most_steps: int = 6) -> Axis:
    """An axis that covers the values and ends on round numbers."""
    known = list(values)
    low, high = min(known), max(known)
    if high - low < 1e-9:
        low, high = low - 0.5, high + 0.5
    unit = 10.0 ** math.floor(math.log10((high - low) / most_steps))
    step = next(unit * factor for factor in (1, 2, 5, 10, 20) if (high - low) / (unit * factor) <= most_steps)
    return Axis(math.floor(low / step) * step, math.ceil(high / step) * step, step, start, end)


def bottom_axis(canvas: Canvas, axis: Axis, y: float, title: str, grid_top: float | None = None) -> None:
    for x, label in axis.ticks():
        if grid_top is not None:
            canvas.line([(x, grid_top), (x, y)], FAINT, 0.4)
        canvas.line([(x, y), (x, y + 3)])
        canvas.text((x, y + 10), label, "middle", size=TICK_SIZE)
    canvas.line([(axis.start, y), (axis.end, y)])
    canvas.text(((axis.start + axis.end) / 2, y + 23), shortened(title, axis.end - axis.start + 20), "middle")


def left_axis(canvas: Canvas, axis: Axis, x: float, title: str) -> None:
    for y, label in axis.ticks():
        canvas.line([(x - 3, y), (x, y)])
        canvas.text((x - 5, y), label, "end", size=TICK_SIZE)
    canvas.line([(x, axis.start), (x, axis.end)], INK)
    title = shortened(title, axis.start - axis.end + 10)
    canvas.text((x - 31, (axis.start + axis.end) / 2), title, "middle", turn=-90)


def legend(
    canvas: Canvas,
    at: Point,
    width: float,
    entries: Iterable[tuple[str, Callable[[Point], None]]],
    key: float,
) -> float:
    """Flows the entries into lines and returns the y below them. Each draws its key, `key` wide."""
    x, y = at
    for label, draw_key in entries:
        label = shortened(label, width - key - 4)
        room = key + 4 + text_width(label, TICK_SIZE)
        if x > at[0] and x + room > at[0] + width:
            x, y = at[0], y + 13
        draw_key((x, y))
        canvas.text((x + key + 4, y), label, size=TICK_SIZE)
        x += room + 12
    return y + 9


def shortened(text: str, width: float, size: float = 8.5) -> str:
    return text if text_width(text, size) <= width else wrap(plain(text), width - size, size)[0] + "…"
