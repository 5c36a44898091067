"""Whether a path's strength depends on a trait: products of standardised variables added to the model."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np

from serendip.design.model_syntax import ModelSpec, Term
from serendip.stats.arrays import Floats, covariance, is_regular, standardise
from serendip.stats.cases import Cases
from serendip.stats.inference import Z95, add_holm, around, normal_p
from serendip.stats.mediation import causes_of
from serendip.stats.notes import NotComputableError, listed
from serendip.stats.results.models import (
    Interaction,
    Moderation,
    PathEffect,
    Region,
    ScreenedInteraction,
    Slope,
)
from serendip.stats.sem.effects import Draws, estimate, resample
from serendip.stats.sem.estimation import Solution, solve
from serendip.stats.sem.fit_indices import fit_indices
from serendip.stats.sem.structure import Implied, Structure
from serendip.stats.sem.summary import path_key

Path = tuple[str, str]
MAX_SCREENED_PATHS = 100


def interaction_key(moderator: str, cause: str, effect: str) -> str:
    return path_key(f"{moderator} x {cause}", effect)


def moderation(cases: Cases, main: Solution, *, planned_only: bool = False) -> Moderation:
    """The planned interactions in one model; then each path's on its own, with Holm's correction."""
    moderator = cases.design.analysis.moderator or ""
    possible = _testable_paths(main.structure.spec, moderator)
    wanted = list(dict.fromkeys((path.cause, path.effect) for path in cases.design.analysis.moderated_paths))
    planned = [path for path in wanted if path in possible]
    products = _Products.of(cases, main, moderator, possible)
    _warn_of_untested(cases, main.structure.spec, [path for path in wanted if path not in possible])
    result: Moderation = {"moderator": moderator, "n": len(products.values), "interactions": {}, "screen": {}}
    if planned:
        solution = products.fit(planned)
        rows = products.values[:, products.places(solution.structure.spec.observed)]
        draws = None if planned_only else resample(cases, solution, rows, "the moderated model")
        result["interactions"] = _planned(products, solution, planned, draws)
        result["fit"] = fit_indices(solution)
        if draws:
            result["bootstrap"] = draws.record
    if not planned_only:
        result["screen"] = cases.notes.attempt("screen", _screen, products, possible, planned) or {}
    return result


@dataclass(frozen=True)
class _Products:
    """The model's variables, the moderator, and its product with each cause."""

    main: Solution
    moderator: str
    names: list[str]
    values: Floats
    sample: Floats

    @classmethod
    def of(cls, cases: Cases, main: Solution, moderator: str, paths: list[Path]) -> "_Products":
        names = list(dict.fromkeys([*main.structure.spec.observed, moderator]))
        values = cases.complete(names)
        cases.covariance(values, names, "a test of moderation")
        if not paths:
            raise NotComputableError(
                f"The model has no path between observed variables for {cases.label(moderator)} to moderate."
            )
        z = dict(zip(names, standardise(values).T, strict=True))
        products = {f"{moderator} x {cause}": z[moderator] * z[cause] for cause, _ in paths}
        values = np.column_stack([values, *products.values()])
        return cls(main, moderator, [*names, *products], values, covariance(values))

    def places(self, names: Sequence[str]) -> list[int]:
        return [self.names.index(name) for name in names]

    def sd(self, name: str) -> float:
        return float(self.sample.diagonal()[self.names.index(name)] ** 0.5)

    def term(self, path: Path) -> Term:
        return Term(path[1], "~", f"{self.moderator} x {path[0]}")

    def fit(self, paths: list[Path]) -> Solution:
        """Each moderated equation gets the product and the moderator, which covary with all other causes."""
        base = self.main.structure
        added = [term for path in paths for term in (Term(path[1], "~", self.moderator), self.term(path))]
        new = list(dict.fromkeys(term.right for term in added if term.right not in base.place))
        explained = {*base.spec.regressions, *(name for each in base.spec.loadings.values() for name in each)}
        causes = [name for name in base.place if name not in explained]
        added += [Term(name, "~~", other) for at, name in enumerate(new) for other in (*causes, *new[:at])]
        present = {term.key for term in base.terms}
        terms = (*base.terms, *(term for term in dict.fromkeys(added) if term.key not in present))
        structure = Structure(ModelSpec(terms, equalities=base.spec.equalities))
        places = self.places(structure.spec.observed)
        sample = self.sample[np.ix_(places, places)]
        if not is_regular(sample):
            raise NotComputableError(
                "The covariance matrix is singular once the products with the moderator are added."
            )
        return solve(structure, sample, len(self.values), self.main.values)

    def weights(self, solution: Solution, paths: list[Path], draws: Draws | None) -> list[PathEffect]:
        """The products' paths, as if every variable had been standardised beforehand."""
        rows = [solution.structure.terms.index(self.term(path)) for path in paths]
        units = [self.sd(effect) for _, effect in paths]

        def quantities(implied: Implied) -> Floats:
            return np.stack(
                [implied.values[:, rows] / units, solution.structure.standardised(implied)[:, rows]]
            )

        effects = zip(paths, estimate(solution, quantities, draws), strict=True)
        return [{"cause": cause, "effect": effect, **weight} for (cause, effect), weight in effects]


def _testable_paths(spec: ModelSpec, moderator: str) -> list[Path]:
    """Not those of a latent variable, nor those into something that the moderator depends on."""
    barred = {*spec.loadings, moderator}
    upstream = causes_of(spec).get(moderator, {})
    return [path for path in spec.paths if barred.isdisjoint(path) and path[1] not in upstream]


def _warn_of_untested(cases: Cases, spec: ModelSpec, paths: list[Path]) -> None:
    moderator = cases.label(cases.design.analysis.moderator or "")
    by_cause: dict[str, list[str]] = {}
    for path in paths:
        cause = "the model has no such path between observed variables"
        if path in spec.paths and spec.loadings.keys().isdisjoint(path):
            cause = f"the moderator, {moderator}, is an end of that path or follows from it in the model"
        by_cause.setdefault(cause, []).append(" → ".join(map(cases.label, path)))
    for cause, untested in by_cause.items():
        cases.notes.warn(f"The planned moderation of {listed(untested)} was not tested, because {cause}.")


def _screen(products: _Products, paths: list[Path], planned: list[Path]) -> dict[str, ScreenedInteraction]:
    if len(paths) > MAX_SCREENED_PATHS:
        raise NotComputableError(
            f"At most {MAX_SCREENED_PATHS} paths are screened; the model has {len(paths)}."
        )
    screen: dict[str, ScreenedInteraction] = {
        interaction_key(products.moderator, *path): {
            **products.weights(products.fit([path]), [path], None)[0],
            "p_holm": 1.0,
            "planned": path in planned,
        }
        for path in paths
    }
    add_holm(screen.values())
    return screen


def _planned(
    products: _Products, solution: Solution, paths: list[Path], draws: Draws | None
) -> dict[str, Interaction]:
    moderator, structure = products.moderator, solution.structure
    scores = products.values[:, products.names.index(moderator)]
    mean, sd = float(scores.mean()), products.sd(moderator)
    keys = [term.key for term in structure.terms]
    interactions: dict[str, Interaction] = {}
    for (cause, effect), weight in zip(paths, products.weights(solution, paths, draws), strict=True):
        rows = [keys.index(("~", effect, name)) for name in (cause, products.term((cause, effect)).right)]
        units = np.array([products.sd(cause), 1]) / products.sd(effect)
        uses = structure.uses[rows] * units[:, None]
        line = _SlopeLine(solution.implied.values[rows] * units, uses @ solution.sampling_covariance @ uses.T)
        lift = solution.values["~", effect, moderator] * sd / products.sd(effect)
        interactions[interaction_key(moderator, cause, effect)] = {
            **weight,
            "simple_slopes": [line.simple_slope(at, mean + at * sd, at * lift) for at in (-1.0, 0.0, 1.0)],
            "johnson_neyman": line.regions(float(scores.min()), float(scores.max()), mean, sd),
        }
    return interactions


@dataclass(frozen=True)
class _SlopeLine:
    """A path's slope as a function of the standardised moderator: weights[0] + weights[1] * z."""

    weights: Floats
    covariances: Floats

    def at(self, z: float) -> tuple[float, float]:
        point = np.array([1, z])
        return float(point @ self.weights), float(point @ self.covariances @ point) ** 0.5

    def simple_slope(self, z: float, value: float, level: float) -> Slope:
        slope, se = self.at(z)
        p, ci = normal_p(slope / se) if se else 1.0, around(slope, Z95 * se)
        return {"at": z, "value": value, "level": level, "slope": slope, "se": se, "p": p, "ci": ci}

    def regions(self, lowest: float, highest: float, mean: float, sd: float) -> list[Region]:
        """Johnson and Neyman (1936): cut the range where the slope is exactly 1.96 standard errors."""
        form = np.outer(self.weights, self.weights) - Z95**2 * self.covariances
        roots = np.roots([form[1, 1], 2 * form[0, 1], form[0, 0]])
        cuts = sorted(float(mean + sd * root.real) for root in roots if root.imag == 0)
        edges = [lowest, *(cut for cut in cuts if lowest < cut < highest), highest]
        return [
            {"low": low, "high": high, "slope": self._verdict(((low + high) / 2 - mean) / sd)}
            for low, high in pairwise(edges)
        ]

    def _verdict(self, z: float) -> Literal["positive", "negative", "not_significant"]:
        slope, se = self.at(z)
        if abs(slope) <= Z95 * se:
            return "not_significant"
        return "positive" if slope > 0 else "negative"
