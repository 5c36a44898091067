"""Diverging bars: the share of each answer, with disagreement to the left of zero."""

from collections.abc import Mapping, Sequence
from functools import partial

from serendip.report.apa import count
from serendip.report.figures.axes import Axis, legend, shortened
from serendip.report.figures.canvas import (
    BLUE,
    FAINT,
    GREY,
    INK,
    ORANGE,
    PAGE_WIDTH,
    WHITE,
    Canvas,
    Drawing,
    Point,
    blend,
)
from serendip.report.metrics import text_width, wrap

_SIZE = 7.5
_LONGEST_NAME = 120
_NEUTRAL = "#efefef"

Bars = Mapping[str, Sequence[int]]
"""The counts of each answer, by the name of the bar. A single bar may have an empty name."""


def likert_chart(
    statements: Sequence[tuple[str, Bars]], anchors: Sequence[str], description: str, simulated: bool
) -> Drawing:
    canvas, colours = Canvas(), _colours(len(anchors))
    names = [name for _, bars in statements for name in bars]
    left = 92 + min(_LONGEST_NAME, max(text_width(name, _SIZE) for name in names))
    shares = [_shares(counts) for _, bars in statements for counts in bars.values()]
    low = -10 * -(-max(map(_below_middle, shares)) // 10)
    high = 10 * -(-max(100 - _below_middle(share) for share in shares) // 10)
    axis = Axis(low, high, 20, left + 6, PAGE_WIDTH - 10)
    keys = [(anchor, partial(_key, canvas, colour)) for anchor, colour in zip(anchors, colours, strict=True)]
    y = top = legend(canvas, (2, 7), PAGE_WIDTH - 4, keys, 9) + 4
    pitch = 9.4 if len(names) > len(statements) else 15
    heights = [max(len(bars) * pitch, 10.2 * len(wrap(label, 86, 8.5))) + 5 for label, bars in statements]
    for x, label in axis.ticks():
        canvas.line([(x, top), (x, top + sum(heights))], GREY if label == "0" else FAINT, 0.5)
        canvas.text((x, top + sum(heights) + 8), f"{label.lstrip('−')}%", "middle", size=8)
    for (label, bars), height in zip(statements, heights, strict=True):
        canvas.lines_of_text((2, y + height / 2), wrap(label, 86, 8.5), "start")
        for row, (name, counts) in enumerate(bars.items()):
            middle = y + height / 2 + (row - (len(bars) - 1) / 2) * pitch
            if name:
                canvas.text((left, middle), shortened(name, _LONGEST_NAME, _SIZE), "end", size=_SIZE)
            _bar(canvas, axis, middle, pitch - 1.2, _shares(counts), colours)
        y += height
    return canvas.finish(PAGE_WIDTH, y + 15, description, simulated)


def _colours(points: int) -> list[str]:
    """Light oranges against dark blues, so that the two sides differ in grey as well."""
    side = points // 2
    steps = [(step + 1) / side for step in range(side)]
    disagree = [blend("#fff4e3", ORANGE, 0.75 * step) for step in reversed(steps)]
    return [*disagree, *[_NEUTRAL] * (points % 2), *(blend("#7fb0dc", BLUE, step) for step in steps)]


def _shares(counts: Sequence[int]) -> list[float]:
    return [100 * number / sum(counts) for number in counts]


def _below_middle(shares: Sequence[float]) -> float:
    middle, odd = divmod(len(shares), 2)
    return sum(shares[:middle]) + odd * shares[middle] / 2


def _bar(
    canvas: Canvas, axis: Axis, y: float, height: float, shares: Sequence[float], colours: Sequence[str]
) -> None:
    start = -_below_middle(shares)
    for share, colour in zip(shares, colours, strict=True):
        x, width = axis(start), axis(start + share) - axis(start)
        if share:
            canvas.box((x, y - height / 2), (width, height), colour, WHITE)
        if width > text_width(count(share), 7) + 3:
            dark = sum(bytes.fromhex(colour[1:])) < 400
            canvas.text((x + width / 2, y), count(share), "middle", size=7, fill=WHITE if dark else INK)
        start += share


def _key(canvas: Canvas, colour: str, at: Point) -> None:
    canvas.box((at[0], at[1] - 4.5), (9, 9), colour, GREY)
