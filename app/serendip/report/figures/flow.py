"""The flow of participants: stages down the page, losses to the side, and the arms at the foot."""

from collections.abc import Sequence
from dataclasses import dataclass

from serendip.report.figures.canvas import FONT_SIZE, INK, PAGE_WIDTH, PALE_BLUE, WHITE, Canvas, Drawing
from serendip.report.metrics import wrap

_LINE = FONT_SIZE * 1.2
_STAGE_WIDTH, _LOSS_WIDTH = 150, 190
_SPINE = PAGE_WIDTH / 2
_ARMS_PER_ROW = 6


@dataclass(frozen=True)
class Stage:
    lines: Sequence[str]
    losses: Sequence[str] = ()
    """Who left between this stage and the next."""


def flow_chart(
    stages: Sequence[Stage], arms: Sequence[Sequence[str]], description: str, simulated: bool
) -> Drawing:
    canvas, y = Canvas(), 2.0
    for stage in stages:
        last = stage is stages[-1]
        y += _box(
            canvas, _SPINE - _STAGE_WIDTH / 2, y, _STAGE_WIDTH, stage.lines, PALE_BLUE if last else WHITE
        )
        if not last:
            y = _losses(canvas, y, stage.losses)
    for first in range(0, len(arms), _ARMS_PER_ROW):
        y = _arms(canvas, y, arms[first : first + _ARMS_PER_ROW], linked=first == 0)
    return canvas.finish(PAGE_WIDTH, y + 3, description, simulated)


def _wrapped(texts: Sequence[str], width: float) -> list[str]:
    return [line for text in texts for line in wrap(text, width - 10, FONT_SIZE)]


def _box(
    canvas: Canvas, left: float, top: float, width: float, texts: Sequence[str], fill: str, least: int = 0
) -> float:
    lines = _wrapped(texts, width)
    height = max(len(lines), least) * _LINE + 10
    canvas.box((left, top), (width, height), fill, INK, 1.5)
    canvas.lines_of_text((left + width / 2, top + height / 2), lines)
    return height


def _arrow(canvas: Canvas, start: tuple[float, float], tip: tuple[float, float]) -> None:
    canvas.line([start, tip])
    canvas.arrowhead(start, tip, length=5)


def _losses(canvas: Canvas, top: float, losses: Sequence[str]) -> float:
    lines = _wrapped(losses, _LOSS_WIDTH)
    height = len(lines) * _LINE + 10 if lines else 0
    if lines:
        left, middle = PAGE_WIDTH - _LOSS_WIDTH - 2, top + 8 + height / 2
        canvas.box((left, top + 8), (_LOSS_WIDTH, height), WHITE, INK, 1.5)
        canvas.lines_of_text((left + 6, middle), lines, "start")
        _arrow(canvas, (_SPINE, middle), (left, middle))
    _arrow(canvas, (_SPINE, top), (_SPINE, top + height + 18))
    return top + height + 18


def _arms(canvas: Canvas, top: float, arms: Sequence[Sequence[str]], linked: bool) -> float:
    pitch = min(130, (PAGE_WIDTH + 2) / len(arms))
    centres = [_SPINE + (index - (len(arms) - 1) / 2) * pitch for index in range(len(arms))]
    if linked:
        canvas.line([(_SPINE, top), (_SPINE, top + 10)])
        canvas.line([(centres[0], top + 10), (centres[-1], top + 10)])
        for x in centres:
            _arrow(canvas, (x, top + 10), (x, top + 24))
    top += 24 if linked else 6
    width = pitch - 6
    most = max(len(_wrapped(arm, width)) for arm in arms)
    heights = [
        _box(canvas, x - width / 2, top, width, arm, PALE_BLUE, most)
        for x, arm in zip(centres, arms, strict=True)
    ]
    return top + heights[0]
