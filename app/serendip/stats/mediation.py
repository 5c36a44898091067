"""Indirect and total effects in a path model."""

from collections.abc import Iterator
from itertools import islice, pairwise

import numpy as np

from serendip.design.model_syntax import ModelSpec
from serendip.stats.arrays import Floats, diagonal
from serendip.stats.notes import Notes
from serendip.stats.results.models import PathEffect, RouteEffect
from serendip.stats.sem.effects import Draws, estimate
from serendip.stats.sem.estimation import Solution
from serendip.stats.sem.structure import Implied
from serendip.stats.sem.summary import path_key

MAX_ROUTES = 500


def causes_of(spec: ModelSpec) -> dict[str, dict[str, None]]:
    """For each outcome, everything from which a chain of regressions leads to it."""
    found: dict[str, dict[str, None]] = {}
    for effect in spec.causal_order:
        if direct := spec.regressions.get(effect):
            found[effect] = dict.fromkeys([*(far for near in direct for far in found.get(near, ())), *direct])
    return found


def mediation(
    solution: Solution, draws: Draws | None, notes: Notes
) -> tuple[dict[str, PathEffect], dict[str, PathEffect], dict[str, RouteEffect]]:
    """The indirect, total and specific indirect effects."""
    spec, place = solution.structure.spec, solution.structure.place
    causes = causes_of(spec)
    pairs = [(cause, effect) for effect in causes for cause in causes[effect]]
    mediated = [(c, e) for c, e in pairs if any(c in causes.get(near, ()) for near in spec.regressions[e])]
    routes = list(islice(_routes(spec), MAX_ROUTES + 1))
    if len(routes) > MAX_ROUTES:
        del routes[MAX_ROUTES:]
        notes.warn(f"Of the model's specific indirect effects, only the {MAX_ROUTES} shortest are listed.")
    if not pairs:
        return {}, {}, {}
    starts, ends = np.array([[place[c[0]], place[c[-1]]] for c in (*mediated, *pairs, *routes)]).T
    split = len(mediated), len(mediated) + len(pairs)

    def quantities(implied: Implied) -> Floats:
        values = implied.total[:, ends, starts]
        values[:, : split[0]] -= implied.direct[:, ends[: split[0]], starts[: split[0]]]
        for column, route in enumerate(routes, split[1]):
            values[:, column] = np.prod(
                [implied.direct[:, place[b], place[a]] for a, b in pairwise(route)], 0
            )
        sd = np.sqrt(diagonal(implied.covariances))
        return np.stack([values, values * sd[:, starts] / sd[:, ends]])

    effects = iter(estimate(solution, quantities, draws))
    return (
        {path_key(*pair): {"cause": pair[0], "effect": pair[1], **next(effects)} for pair in mediated},
        {path_key(*pair): {"cause": pair[0], "effect": pair[1], **next(effects)} for pair in pairs},
        {
            path_key(*r): {"cause": r[0], "through": [*r[1:-1]], "effect": r[-1], **next(effects)}
            for r in routes
        },
    )


def _routes(spec: ModelSpec) -> Iterator[tuple[str, ...]]:
    """Chains of two or more paths, the shortest first."""
    chains: list[tuple[str, ...]] = list(spec.paths)
    while chains:
        shorter, chains = chains, []
        for chain in shorter:
            for cause in spec.regressions.get(chain[0], ()):
                chains.append((cause, *chain))
                yield chains[-1]
