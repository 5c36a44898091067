"""Likert answers that have a given expected value.

Cutting a normal variable at thresholds shrinks every coefficient. Here a normal variable is rounded too,
but its centre is first moved so that the rounded answer has exactly the mean asked for. Regressions on the
answers themselves then have the coefficients that were simulated.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import ndtr

from serendip.stats.arrays import Floats

_GRID = 512
_SPREADS = np.geomspace(0.15, 15, 40)


@dataclass(frozen=True)
class AnswerNoise:
    points: int
    spread: float
    centres: Floats
    """Of the normal variable, for evenly spaced means from 1 to `points`."""

    @classmethod
    def with_variance(cls, points: int, means: Floats, variance: float) -> Self:
        """The noise whose answers scatter around these means with this variance, as nearly as they can."""
        shares = np.bincount(_cell(means, points), minlength=_GRID + 1) / len(means)
        reached = [shares @ _curves(points, spread)[1] for spread in _SPREADS]
        spread = float(np.interp(variance, reached, _SPREADS))
        return cls(points, spread, _curves(points, spread)[0])

    def draw(self, means: Floats, rng: np.random.Generator) -> Floats:
        noise = rng.standard_normal(len(means), dtype=np.float32) * self.spread
        return np.asarray(np.rint(self.centres[_cell(means, self.points)] + noise).clip(1, self.points))


def _cell(means: Floats, points: int) -> np.typing.NDArray[np.intp]:
    return ((means - 1) * (_GRID / (points - 1)) + 0.5).clip(0, _GRID).astype(np.intp)


def _curves(points: int, spread: float) -> tuple[Floats, Floats]:
    """For each mean of the grid, the centre that gives it and the variance of the answers."""
    centres = np.linspace(1.5 - 4 * spread, points - 0.5 + 4 * spread, 200)
    steps = np.arange(1, points)
    above = ndtr((centres[:, None] - steps - 0.5) / spread)
    means = 1 + above.sum(axis=1)
    variances = 1 + above @ (2 * steps + 1) - means**2
    wanted = np.linspace(1, points, _GRID + 1)
    return np.interp(wanted, means, centres), np.interp(wanted, means, variances)
