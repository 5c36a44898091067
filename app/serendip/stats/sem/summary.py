"""An estimated model as a result: its terms, fit, explained variance and the quality of its factors."""

import math
from typing import Any

import numpy as np

from serendip.stats.arrays import SINGULAR, correlation, diagonal
from serendip.stats.notes import Notes
from serendip.stats.results.models import Factor, Model
from serendip.stats.sem.effects import Draws, estimate, term_values
from serendip.stats.sem.estimation import Solution
from serendip.stats.sem.fit_indices import fit_indices


def path_key(*variables: str) -> str:
    return " -> ".join(variables)


def summarise(
    solution: Solution, notes: Notes, subject: str, draws: Draws | None = None, *, keyed: bool = False
) -> Model:
    """`keyed` says that the indicators are a scale's items, already reversed as the scale is scored."""
    structure, spec = solution.structure, solution.structure.spec
    effects = estimate(solution, term_values(structure), draws)
    terms: dict[str, dict[str, Any]] = {"~": {}, "=~": {}, "~~": {}}
    for term, effect in zip(structure.terms, effects, strict=False):
        if term.operator != "~~":
            cause, outcome = (term.right, term.left) if term.operator == "~" else (term.left, term.right)
            terms[term.operator][path_key(cause, outcome)] = {"cause": cause, "effect": outcome, **effect}
        elif term.left != term.right:
            terms["~~"][f"{term.left} ~~ {term.right}"] = effect
    defined = {}
    for definition, effect in zip(spec.definitions, effects[len(structure.terms) :], strict=True):
        if math.isfinite(effect["se"] + effect["standardized_se"]):
            defined[definition.name] = effect
        else:
            notes.warn(f"'{definition.name} := {definition.expression}' has no value at these estimates.")
    unexplained = diagonal(solution.implied.residual) / diagonal(solution.implied.covariances)
    explained = (*spec.regressions, *(name for names in spec.loadings.values() for name in names))
    _warn_if_improper(solution, notes, subject)
    model: Model = {
        "syntax": spec.syntax,
        "estimator": solution.estimator,
        "latent": list(spec.loadings),
        "fit": fit_indices(solution),
        "paths": terms["~"],
        "loadings": terms["=~"],
        "covariances": terms["~~"],
        "defined": defined,
        "r2": {name: 1 - share for name in explained if (share := unexplained[structure.place[name]]) >= 0},
        "factors": {
            name: _factor(solution, name, keyed) for name, items in spec.loadings.items() if len(items) > 1
        },
    }
    if draws:
        model["bootstrap"] = draws.record
    return model


def _factor(solution: Solution, name: str, keyed: bool) -> Factor:
    """McDonald's omega of the sum of the indicators, and Fornell and Larcker's average variance extracted."""
    place, implied = solution.structure.place, solution.implied
    items = [place[item] for item in solution.structure.spec.loadings[name]]
    loadings = implied.direct[items, place[name]] * np.sqrt(implied.covariances[place[name], place[name]])
    among = implied.covariances[np.ix_(items, items)]
    signs = np.where(keyed | (loadings >= 0), 1, -1)
    return {
        "omega": (loadings @ signs) ** 2 / (signs @ among @ signs),
        "ave": np.mean(loadings**2 / diagonal(among)),
    }


def _warn_if_improper(solution: Solution, notes: Notes, subject: str) -> None:
    residual = solution.implied.residual
    variances = dict(zip(solution.structure.place, diagonal(residual), strict=True))
    negative = {name: variance for name, variance in variances.items() if variance < 0}
    for name, variance in negative.items():
        notes.warn(
            f"In {subject}, {name} has a negative variance ({variance:.3g}), which no population can have. "
            "The model is wrong for these data or needs more responses; do not interpret its estimates."
        )
    if not negative and np.linalg.eigvalsh(correlation(residual))[0] < -SINGULAR:
        notes.warn(
            f"In {subject}, the correlations among factors or residuals are impossible (such as above 1). "
            "The data do not tell them apart; do not interpret them."
        )
