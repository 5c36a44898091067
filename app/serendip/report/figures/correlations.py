"""The lower triangle of a correlation matrix, shaded by size. Every cell prints its value."""

from collections.abc import Sequence

from serendip.report.apa import bounded
from serendip.report.figures.axes import shortened
from serendip.report.figures.canvas import BLUE, INK, ORANGE, WHITE, Canvas, Drawing, blend
from serendip.report.metrics import text_width

_WIDTH, _HEIGHT = 36, 21


def correlation_map(
    labels: Sequence[str], matrix: Sequence[Sequence[float | None]], description: str, simulated: bool
) -> Drawing:
    canvas = Canvas()
    names = [f"{number}. {shortened(label, 140)}" for number, label in enumerate(labels, start=1)]
    left = max(text_width(name, 8.5) for name in names) + 10
    for row, name in enumerate(names):
        y = row * _HEIGHT
        canvas.text((2, y + _HEIGHT / 2), name)
        for column, value in enumerate(matrix[row][:row]):
            x, size = left + column * _WIDTH, value or 0
            shade = blend(WHITE, BLUE if size > 0 else ORANGE, min(1, abs(size) * 1.15))
            canvas.box((x, y), (_WIDTH, _HEIGHT), shade, WHITE)
            ink = WHITE if size > 0.58 else INK
            canvas.text((x + _WIDTH / 2, y + _HEIGHT / 2), bounded(value), "middle", fill=ink)
        canvas.text((left + (row + 0.5) * _WIDTH, y + _HEIGHT / 2), "—", "middle")
        canvas.text((left + (row + 0.5) * _WIDTH, len(names) * _HEIGHT + 8), str(row + 1), "middle")
    return canvas.finish(left + len(names) * _WIDTH, len(names) * _HEIGHT + 16, description, simulated)
