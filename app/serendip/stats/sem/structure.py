"""A parameter table as matrices, in RAM form: Σ = (I - A)⁻¹ Ψ (I - A)⁻ᵀ, cut to the observed variables.

Every function takes stacks, so that all bootstrap samples or all groups are handled in one call.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from serendip.design.model_syntax import ModelSpec, Term
from serendip.design.model_table import build_table
from serendip.stats.arrays import Flags, Floats, Integers, diagonal


@dataclass(frozen=True)
class Cells:
    """Where terms stand: in A (a directed effect of `columns` on `rows`), or else in Ψ."""

    rows: Integers
    columns: Integers
    directed: Flags


@dataclass(frozen=True)
class Implied:
    values: Floats
    """Of every term, free or fixed."""
    direct: Floats
    residual: Floats
    total: Floats
    """(I - A)⁻¹."""
    covariances: Floats
    """Of the observed variables, then the latent ones."""


class Structure:
    def __init__(self, spec: ModelSpec) -> None:
        self.spec = spec
        self.table = build_table(spec)
        self.terms = self.table.terms
        self.size = len(spec.observed)
        self.place = {name: index for index, name in enumerate(self.table.variables)}
        self.cells = self.locate(self.terms)
        self.fixed = np.array([term.fixed or 0.0 for term in self.terms])
        slots = np.array([-1 if slot is None else slot for slot in self.table.slots])
        self.uses = (slots[:, None] == np.arange(self.table.free)).astype(float)
        """Terms by free parameters: 1 where the term takes its value from the parameter."""

    def locate(self, terms: Sequence[Term]) -> Cells:
        ends = [(t.right, t.left) if t.operator == "=~" else (t.left, t.right) for t in terms]
        rows, columns = np.array([[self.place[name] for name in pair] for pair in ends]).reshape(-1, 2).T
        return Cells(rows, columns, np.array([term.operator != "~~" for term in terms]))

    @cached_property
    def has_closed_form(self) -> bool:
        """Regressions alone, with free covariances among the causes and none among the residuals."""
        outcomes = self.spec.regressions
        pairs = [(t.left, t.right) for t in self.terms if t.operator == "~~" and t.left != t.right]
        causes = self.size - len(outcomes)
        return (
            not self.spec.loadings
            and self.table.free == len(self.terms)
            and len(pairs) == causes * (causes - 1) // 2
            and not any(name in outcomes for pair in pairs for name in pair)
        )

    def parameters(self, values: Floats) -> Floats:
        """From a value for each term; terms constrained to be equal give their mean."""
        return np.asarray(values @ self.uses / self.uses.sum(axis=0))

    def implied(self, parameters: Floats) -> Implied:
        values = self.fixed + parameters @ self.uses.T
        rows, columns, directed = self.cells.rows, self.cells.columns, self.cells.directed
        identity = np.eye(len(self.place))
        direct, residual = np.zeros((2, *values.shape[:-1], *identity.shape))
        direct[..., rows[directed], columns[directed]] = values[..., directed]
        residual[..., rows[~directed], columns[~directed]] = values[..., ~directed]
        residual[..., columns[~directed], rows[~directed]] = values[..., ~directed]
        # Without loops A is nilpotent, so the inverse is the finite product (I + A)(I + A²)(I + A⁴)…
        total, power = identity + direct, direct
        while (power := power @ power).any() and np.isfinite(power).all():
            total = total + total @ power
        return Implied(values, direct, residual, total, total @ residual @ total.mT)

    def observed(self, implied: Implied) -> Floats:
        return implied.covariances[..., : self.size, : self.size]

    def standardised(self, implied: Implied) -> Floats:
        """Every term as lavaan's `std.all`."""
        rows, columns = self.cells.rows, self.cells.columns
        sd, residual_sd = np.sqrt(diagonal(implied.covariances)), np.sqrt(abs(diagonal(implied.residual)))
        spread = np.where(
            rows == columns, sd[..., rows] ** 2, residual_sd[..., rows] * residual_sd[..., columns]
        )
        divisor = np.where(self.cells.directed, sd[..., rows] / sd[..., columns], spread)
        return implied.values / np.where(divisor == 0, np.inf, divisor)

    def discrepancy(self, implied: Implied, sample: Floats) -> Floats:
        """F = ln|Σ| - ln|S| + tr(SΣ⁻¹) - p; infinite where Σ is not positive definite."""
        model = self.observed(implied)
        finite = np.asarray(np.isfinite(model).all(axis=(-2, -1)))
        usable = finite & (np.linalg.eigvalsh(np.where(finite[..., None, None], model, 0))[..., 0] > 0)
        ratio = np.linalg.solve(np.where(usable[..., None, None], model, sample), sample)
        return np.where(
            usable, diagonal(ratio).sum(axis=-1) - np.linalg.slogdet(ratio)[1] - self.size, np.inf
        )

    def derivatives(self, implied: Implied, sample: Floats) -> tuple[Floats, Floats]:
        """The score and the expected information of one observation, for the free parameters."""
        directions = self.directions(implied, self.cells)
        score = self.score(implied, sample, directions)
        return score @ self.uses, self.uses.T @ information(directions, directions) @ self.uses

    def directions(self, implied: Implied, cells: Cells) -> tuple[Floats, Floats]:
        """Moving one cell changes Σ by uv' + vu'. These are u and v, in coordinates where Σ is I."""
        whiten = self._whitening(implied)
        effects = whiten @ implied.total[..., : self.size, :]
        covariances = whiten @ implied.covariances[..., : self.size, :]
        undirected = effects[..., cells.columns] * np.where(cells.rows == cells.columns, 0.5, 1)
        return effects[..., cells.rows], np.where(cells.directed, covariances[..., cells.columns], undirected)

    def score(self, implied: Implied, sample: Floats, directions: tuple[Floats, Floats]) -> Floats:
        whiten = self._whitening(implied)
        misfit = whiten @ sample @ whiten.mT - np.eye(self.size)
        return np.asarray((directions[0] * (misfit @ directions[1])).sum(axis=-2))

    def _whitening(self, implied: Implied) -> Floats:
        return np.asarray(np.linalg.inv(np.linalg.cholesky(self.observed(implied))))


def information(first: tuple[Floats, Floats], second: tuple[Floats, Floats]) -> Floats:
    """½ tr(Σ⁻¹ ∂Σ Σ⁻¹ ∂Σ) between two sets of cells, from their directions."""
    (u, v), (x, y) = first, second
    return np.asarray((u.mT @ x) * (v.mT @ y) + (u.mT @ y) * (v.mT @ x))
