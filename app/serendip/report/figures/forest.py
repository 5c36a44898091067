"""A forest plot: this study's estimates with their intervals, each beside the paper's value."""

from collections.abc import Sequence
from dataclasses import dataclass

from serendip.report.figures.axes import axis_over, bottom_axis, legend, shortened
from serendip.report.figures.canvas import BLUE, DARK_ORANGE, GREY, PAGE_WIDTH, WHITE, Canvas, Drawing, Point

_PITCH = 13
_LABELS = 150


@dataclass(frozen=True)
class Estimate:
    label: str
    value: float
    interval: Sequence[float]
    paper: float


def forest_plot(
    groups: Sequence[tuple[str, Sequence[Estimate]]], paper: str, description: str, simulated: bool
) -> Drawing:
    canvas = Canvas()

    def draw_ours(at: Point, low: float, high: float) -> None:
        canvas.line([(low, at[1]), (high, at[1])], BLUE, 1.2)
        canvas.marker(at, "circle", BLUE, BLUE, 2.1)

    def draw_papers(at: Point) -> None:
        canvas.marker(at, "diamond", WHITE, DARK_ORANGE, 2.3)

    keys = [
        ("This study, with 95% CI", lambda at: draw_ours((at[0] + 8, at[1]), at[0], at[0] + 16)),
        (paper, lambda at: draw_papers((at[0] + 11, at[1]))),
    ]
    y = legend(canvas, (_LABELS + 10, 7), PAGE_WIDTH - _LABELS - 10, keys, 16) + 2
    rows = [row for _, group in groups for row in group]
    axis = axis_over([0, *(x for row in rows for x in (*row.interval, row.paper))], _LABELS + 10, 452, 8)
    bottom = y + (len(rows) + len(groups)) * _PITCH + 4
    bottom_axis(canvas, axis, bottom, "Standardised coefficient", grid_top=y)
    canvas.line([(axis(0), y), (axis(0), bottom)], GREY, 0.7)
    y += _PITCH / 2
    for heading, group in groups:
        canvas.text((2, y), shortened(heading, _LABELS), bold=True)
        for row in group:
            y += _PITCH
            canvas.text((10, y), shortened(row.label, _LABELS - 8))
            draw_papers((axis(row.paper), y + 2.4))
            draw_ours((axis(row.value), y - 2.2), *map(axis, row.interval))
        y += _PITCH
    return canvas.finish(PAGE_WIDTH, bottom + 31, description, simulated)
