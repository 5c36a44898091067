"""Where the variables of a path diagram go: causes to the left of effects, in rows that keep lines apart."""

from functools import lru_cache
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

Link = tuple[int, int]
Array = NDArray[np.float64]

_ASPECT = 0.36  # a row's pitch as a share of a column's
_FIRST_GAP = 0.55  # extra columns after the first, whose variables send the most paths
_HALF_BOX = 0.47  # in columns
_CLEARANCE = 0.85  # in rows, between a line and the middle of a box that it passes
_NARROW_ANGLE = 0.25  # radians
_WORK = 2.5e7  # bounds the search, so that a large model takes no longer than a small one


def columns_of(count: int, links: tuple[Link, ...]) -> list[int]:
    """Each variable stands one column after its last cause. A link that closes a loop points back."""
    causes: dict[int, list[int]] = {node: [] for node in range(count)}
    for cause, effect in links:
        causes[effect].append(cause)
    columns: dict[int, int] = {}
    while len(columns) < count:
        waiting = [node for node in causes if node not in columns]
        node = min(waiting, key=lambda node: sum(cause not in columns for cause in causes[node]))
        columns[node] = 1 + max((columns[cause] for cause in causes[node] if cause in columns), default=-1)
    return [columns[node] for node in range(count)]


@lru_cache(maxsize=16)
def arrange(count: int, links: tuple[Link, ...]) -> tuple[tuple[float, int], ...]:
    """A column and a row for each variable. Two variables of one column are at least two rows apart."""
    columns = np.array(columns_of(count, links))
    tallest = int(np.bincount(columns).max())
    rows = max(2 * tallest - 1, min(2 * int(columns.max()) + 3, 11, len(links) + 2))
    x = columns + _FIRST_GAP * (columns > 0)
    cost = _Cost(x, links)
    random = np.random.default_rng(0)
    sweeps = _WORK / (count * rows * cost.size)
    tries = [
        _descend(_scatter(columns, rows, random), columns, rows, cost, min(6, int(sweeps) + 1))
        for _ in range(int(np.clip(sweeps / 4, 1, 24)))
    ]
    best = min(tries, key=lambda placed: float(cost(placed[None])[0]))
    return tuple(zip(x.tolist(), (best - best.min()).astype(int).tolist(), strict=True))


def _scatter(columns: NDArray[np.int_], rows: int, random: np.random.Generator) -> Array:
    placed = np.zeros(len(columns))
    for column in np.unique(columns):
        members = np.flatnonzero(columns == column)
        placed[members] = random.permutation(np.arange(0, rows, 2))[: len(members)]
    return placed


def _descend(placed: Array, columns: NDArray[np.int_], rows: int, cost: "_Cost", sweeps: int) -> Array:
    """Moves one variable at a time to its best row, trading places with one that is there."""
    for _ in range(sweeps):
        before = placed
        for node in range(len(placed)):
            options = np.tile(placed, (rows, 1))
            options[(options == np.arange(rows)[:, None]) & (columns == columns[node])] = placed[node]
            options[:, node] = np.arange(rows)
            placed = options[np.argmin(cost(options))]
        if (placed == before).all():
            break
    return placed


class _Cost:
    """How hard layouts are to read. Columns are fixed, so every gap that matters is linear in the rows."""

    def __init__(self, x: Array, links: tuple[Link, ...]) -> None:
        node = np.eye(len(x))
        lines = sorted({(a, b) if x[a] < x[b] else (b, a) for a, b in links if x[a] != x[b]})

        def height(line: Link, at: float) -> Array:
            share = (at - x[line[0]]) / (x[line[1]] - x[line[0]])
            return np.asarray((1 - share) * node[line[0]] + share * node[line[1]])

        def weights(rows: list[Array]) -> Array:
            return np.reshape(rows, (-1, len(x))).T

        crossings, forks = [], []
        for (i, one), (j, other) in combinations(enumerate(lines), 2):
            left, right = max(x[one[0]], x[other[0]]), min(x[one[1]], x[other[1]])
            if left < right and set(one) & set(other):
                forks.append((i, j))
            elif left < right:
                crossings += [height(one, at) - height(other, at) for at in (left, right)]
        passes = [
            height(line, x[box] + side) - node[box]
            for line in lines
            for box in np.flatnonzero((x > x[line[0]]) & (x < x[line[1]]))
            for side in (-_HALF_BOX, _HALF_BOX)
        ]
        stacked = [node[a] - node[b] for a, b in combinations(range(len(x)), 2) if x[a] == x[b]]
        self.crossings, self.passes, self.stacked = weights(crossings), weights(passes), weights(stacked)
        self.slopes = weights([(node[b] - node[a]) * _ASPECT / (x[b] - x[a]) for a, b in lines])
        # The columns of a long model stand close, so a path between neighbours has to slope to fit its label.
        self.short = weights([node[b] - node[a] for a, b in lines if x[b] - x[a] < 1.1 and x.max() > 3])
        self.forks = np.array(forks, dtype=int).reshape(-1, 2).T
        self.size = len(crossings) + len(passes) + len(stacked) + len(forks) + 1

    def __call__(self, layouts: Array) -> Array:
        gaps, passes = layouts @ self.crossings, layouts @ self.passes
        crossed = gaps[:, ::2] * gaps[:, 1::2] < 0
        through = passes[:, ::2] * passes[:, 1::2] <= 0
        nearest = np.where(through, 0, np.minimum(abs(passes[:, ::2]), abs(passes[:, 1::2])))
        angles = np.arctan(layouts @ self.slopes)
        narrow = np.maximum(0, 1 - abs(angles[:, self.forks[0]] - angles[:, self.forks[1]]) / _NARROW_ANGLE)
        return np.asarray(
            1e6 * (abs(layouts @ self.stacked) < 2).sum(1)
            + 30 * np.maximum(0, _CLEARANCE - nearest).sum(1)
            + 20 * (abs(layouts @ self.short) < 2).sum(1)
            + crossed.sum(1)
            + 4 * (narrow**2).sum(1)
            + 1.5 * (angles**2).sum(1)
            + 0.01 * angles.sum(1) ** 2
        )
