"""Simple slopes: one panel for each moderated path, one line for each level of the moderator."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from serendip.report.figures.axes import Axis, axis_over, bottom_axis, left_axis, legend
from serendip.report.figures.canvas import (
    BLUE,
    DARK_ORANGE,
    GREY,
    PAGE_WIDTH,
    WHITE,
    Canvas,
    Drawing,
    Point,
    Shape,
)

_PER_ROW = 3
_PANEL_HEIGHT = 150
_STYLES: tuple[tuple[str, str, Shape, str], ...] = (  # colour, dashes, marker, its fill
    (DARK_ORANGE, "4 2.5", "square", WHITE),
    (GREY, "1 2", "diamond", GREY),
    (BLUE, "", "circle", BLUE),
)


@dataclass(frozen=True)
class Panel:
    cause: str
    effect: str
    lines: Sequence[tuple[float, float]]
    """The level and the slope, from the lowest value of the moderator to the highest."""


def slopes_chart(
    panels: Sequence[Panel], levels: Sequence[str], description: str, simulated: bool
) -> Drawing:
    canvas = Canvas()
    width = PAGE_WIDTH / _PER_ROW
    whole = width * min(_PER_ROW, max(2, len(panels)))
    width = whole / min(_PER_ROW, len(panels))
    keys = [(level, partial(_key, canvas, index)) for index, level in enumerate(levels)]
    top = legend(canvas, (38, 7), whole - 40, keys, 22) + 8
    ends = [level + side * slope for panel in panels for level, slope in panel.lines for side in (-1, 1)]
    for index, panel in enumerate(panels):
        row, column = divmod(index, _PER_ROW)
        left, floor = column * width + 40, top + (row + 1) * _PANEL_HEIGHT - 36
        across = Axis(-1.2, 1.2, 1, left, left + width - 48)
        up = axis_over(ends, floor, top + row * _PANEL_HEIGHT)
        bottom_axis(canvas, across, floor, panel.cause)
        left_axis(canvas, up, left, panel.effect)
        for style, (level, slope) in enumerate(panel.lines):
            points = [(across(side), up(level + side * slope)) for side in (-1, 1)]
            _line(canvas, style, points, points)
    rows = -(-len(panels) // _PER_ROW)
    return canvas.finish(whole, top + rows * _PANEL_HEIGHT - 4, description, simulated)


def _line(canvas: Canvas, style: int, points: list[Point], marked: list[Point]) -> None:
    colour, dashes, shape, fill = _STYLES[style]
    canvas.line(points, colour, 1.2, dashes)
    for point in marked:
        canvas.marker(point, shape, fill, colour, 2.2)


def _key(canvas: Canvas, style: int, at: Point) -> None:
    _line(canvas, style, [at, (at[0] + 22, at[1])], [(at[0] + 11, at[1])])
