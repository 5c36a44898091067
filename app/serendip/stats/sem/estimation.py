"""Maximum-likelihood estimates of a model, with the Wishart likelihood that Amos uses."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from serendip.design.model_syntax import ModelSpec
from serendip.design.model_table import too_many_parameters
from serendip.stats.arrays import Floats, correlation, diagonal
from serendip.stats.cases import Cases
from serendip.stats.notes import NotComputableError, listed
from serendip.stats.sem.scoring import Likelihood
from serendip.stats.sem.starting import least_squares, rough_values, semopy_values
from serendip.stats.sem.structure import Implied, Structure

Estimator = Literal["closed_form", "scoring", "semopy"]
Values = Mapping[tuple[str, ...], float]
"""By the key of a term."""

_UNIDENTIFIED = 1e-9
_CELLS_AT_ONCE = 500_000


@dataclass(frozen=True)
class Solution:
    structure: Structure
    sample: Floats
    n: int
    parameters: Floats
    estimator: Estimator

    @cached_property
    def implied(self) -> Implied:
        return self.structure.implied(self.parameters)

    @cached_property
    def information(self) -> Floats:
        return self.structure.derivatives(self.implied, self.sample)[1] * (self.n - 1)

    @cached_property
    def sampling_covariance(self) -> Floats:
        return np.asarray(np.linalg.inv(self.information))

    @property
    def values(self) -> Values:
        return dict(zip((t.key for t in self.structure.terms), self.implied.values.tolist(), strict=True))

    def refit(self, samples: Floats) -> Floats:
        """The parameters for each of a stack of covariance matrices, without those that do not converge."""
        if self.structure.has_closed_form:
            return least_squares(self.structure, samples)
        likelihood = Likelihood.of_one_group(self.structure)
        found = []
        for some in np.array_split(
            samples, 1 + len(samples) * len(self.structure.terms) ** 2 // _CELLS_AT_ONCE
        ):
            fitted, converged = likelihood.maximise(
                self.parameters, some[:, None], tolerance=1e-9, rounds=120
            )
            found.append(fitted[converged])
        return np.concatenate(found)


def fit_model(cases: Cases, spec: ModelSpec, near: Solution | None = None) -> Solution:
    """On the rows that have all of the model's variables. `near` is a solution for similar data."""
    if not spec.terms:
        raise NotComputableError("The analysis plan has no path model.")
    structure = near.structure if near and near.structure.spec is spec else Structure(spec)
    if structure.table.df < 0:
        raise NotComputableError(too_many_parameters(structure.table))
    values = cases.complete(spec.observed)
    sample = cases.covariance(values, spec.observed, f"a model of {len(spec.observed)} variables")
    if near is None and (spec.loadings or spec.covariances) and not structure.has_closed_form:
        return solve(structure, sample, len(values), semopy_values(structure, sample, len(values)), "semopy")
    return solve(structure, sample, len(values), near.values if near else {})


def solve(
    structure: Structure, sample: Floats, n: int, start: Values, source: Estimator = "scoring"
) -> Solution:
    if structure.has_closed_form:
        return Solution(structure, sample, n, least_squares(structure, sample), "closed_form")
    if not structure.table.free:
        raise NotComputableError("The model fixes every parameter, so there is nothing to estimate.")
    cause = "The model did not converge: it may not suit these data, or need more responses."
    for parameters, estimator in _starts(structure, sample, start, source):
        fitted, converged = Likelihood.of_one_group(structure).maximise(parameters, sample[None, None])
        if not converged[0]:
            continue
        solution = Solution(structure, sample, n, fitted[0], estimator)
        if not (flaw := _flaw(solution)):
            return solution
        cause = flaw
    raise NotComputableError(cause)


def _starts(
    structure: Structure, sample: Floats, start: Values, source: Estimator
) -> Iterator[tuple[Floats, Estimator]]:
    rough = rough_values(structure, sample)
    if start:
        given = [start.get(term.key, guess) for term, guess in zip(structure.terms, rough, strict=True)]
        yield structure.parameters(np.array(given)), source
    if not structure.spec.loadings:
        yield least_squares(structure, sample), "scoring"
    yield structure.parameters(rough), "scoring"


def _flaw(solution: Solution) -> str | None:
    """Why a converged solution cannot be reported, if it cannot."""
    structure = solution.structure
    sizes, directions = np.linalg.eigh(correlation(solution.information))
    if sizes[0] < _UNIDENTIFIED:
        involved = structure.uses @ np.square(directions[:, sizes < _UNIDENTIFIED]).sum(axis=1) > 0.01
        terms = [
            f"'{t.left} {t.operator} {t.right}'" for t, i in zip(structure.terms, involved, strict=True) if i
        ]
        return f"The model is not identified: the data cannot determine {listed(terms, 4)}."
    variances = diagonal(solution.implied.covariances)
    if (variances <= 0).any():
        name = structure.table.variables[int(variances.argmin())]
        return f"The model gives {name} a negative variance, so it does not suit these data."
    return None
