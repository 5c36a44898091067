"""Lines between the boxes of a path diagram, and a free place on each line for its label."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from serendip.report.figures.canvas import Point
from serendip.report.figures.layout import Array

Mask = NDArray[np.bool_]

_STEPS = np.linspace(0, 1, 241)[:, None]
_BENDS = (0, *(side * bend for bend in range(24, 300, 24) for side in (1, -1)))


@dataclass(frozen=True)
class Box:
    centre: Point
    size: Point
    oval: bool = False

    def holds(self, points: Array, margin: float = 0) -> Mask:
        reach = abs(points - self.centre) / (np.array(self.size) / 2 + margin)
        return np.asarray((np.hypot(*reach.T) if self.oval else reach.max(1)) < 1)

    def overlaps(self, centres: Array, size: Point, margin: float) -> Mask:
        """Which rectangles of this size, at these centres, come within the margin."""
        return np.asarray((abs(centres - self.centre) < (np.array(self.size) + size) / 2 + margin).all(1))


def route(start: Box, end: Box, others: Sequence[Box], curved: bool = False) -> Array:
    """Points from one box's edge to the other's: straight if the way is free, else the gentlest arc."""
    first, last = np.array(start.centre), np.array(end.centre)
    across = np.array([last[1] - first[1], first[0] - last[0]]) / np.hypot(*(last - first))
    centres = np.reshape([box.centre for box in others], (-1, 2))
    reaches = np.reshape([box.size for box in others], (-1, 2)) / 2 + 3
    best, fewest = np.empty(0), np.inf
    for bend in _BENDS[3 if curved else 0 :]:
        control = (first + last) / 2 + bend * across
        points = (1 - _STEPS) ** 2 * first + 2 * _STEPS * (1 - _STEPS) * control + _STEPS**2 * last
        points = points[~(start.holds(points) | end.holds(points, 0.8))]
        blocked = int((abs(points[::3, None] - centres) < reaches).all(2).sum())
        if blocked < fewest:
            best, fewest = points, blocked
        if not blocked:
            break
    return best


def place_labels(
    routes: Sequence[Array], sizes: Sequence[Point], boxes: Sequence[Box], tidy: bool
) -> list[Box] | None:
    """A label on each line that touches no box or other label, and if `tidy` no other line; else None."""
    options = [_options(index, routes, size, boxes) for index, size in enumerate(sizes)]
    placed: dict[int, Box] = {}
    for index in sorted(range(len(routes)), key=lambda index: int((options[index][1] < 1).sum())):
        centres, costs = options[index]
        for label in placed.values():
            costs = np.where(label.overlaps(centres, sizes[index], 2), np.inf, costs)
        if costs.min() >= (1 if tidy else np.inf):
            return None
        x, y = centres[np.argmin(costs)]
        placed[index] = Box((x, y), sizes[index])
    return [placed[index] for index in range(len(routes))]


def _options(index: int, routes: Sequence[Array], size: Point, boxes: Sequence[Box]) -> tuple[Array, Array]:
    """Places along one line and their cost: below 1 where a label would cover no other line."""
    centres = routes[index][:: max(1, len(routes[index]) // 50)]
    costs = 0.3 * abs(np.linspace(-1, 1, len(centres)))
    others = np.concatenate([np.empty((0, 2)), *routes[:index], *routes[index + 1 :]])[::2]
    half = np.array(size) / 2
    others = others[((others > centres.min(0) - half - 8) & (others < centres.max(0) + half + 8)).all(1)]
    gaps = np.maximum(*(abs(centres[:, None, axis] - others[:, axis]) - half[axis] for axis in (0, 1)))
    costs += (gaps < 0.5).sum(1) + 0.6 * (1 - np.clip(gaps.min(1, initial=6), 0, 6) / 6)
    for box in boxes:
        costs[box.overlaps(centres, size, 3)] = np.inf
    costs[Box(tuple(routes[index][-1]), (0, 0)).overlaps(centres, size, 7)] = np.inf
    return centres, costs
