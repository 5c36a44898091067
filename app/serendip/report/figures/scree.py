"""The scree plot of a scale."""

from collections.abc import Sequence

from serendip.report.figures.axes import Axis, axis_over, bottom_axis, left_axis
from serendip.report.figures.canvas import BLUE, GREY, WHITE, Canvas, Drawing

_LEFT, _RIGHT, _TOP, _FLOOR = 40, 300, 8, 140


def scree_plot(eigenvalues: Sequence[float], description: str, simulated: bool) -> Drawing:
    canvas = Canvas()
    across = Axis(0.5, len(eigenvalues) + 0.5, -(-len(eigenvalues) // 15), _LEFT, _RIGHT)
    up = axis_over([0, *eigenvalues], _FLOOR, _TOP)
    bottom_axis(canvas, across, _FLOOR, "Component")
    left_axis(canvas, up, _LEFT, "Eigenvalue")
    canvas.line([(_LEFT, up(1)), (_RIGHT, up(1))], GREY, 0.6, "3 2")
    points = [(across(number), up(value)) for number, value in enumerate(eigenvalues, start=1)]
    canvas.line(points, BLUE, 1.2)
    for point, value in zip(points, eigenvalues, strict=True):
        canvas.marker(point, "circle", BLUE if value > 1 else WHITE, BLUE)
    return canvas.finish(_RIGHT + 8, _FLOOR + 31, description, simulated)
