"""Algorithms as causes: how much of each arm's effect on the outcome runs through the mediator.

The arms, as indicator variables, become causes of every variable in the path model. Its paths are then
those of the covariances within arms, and the arms' own paths follow from the differences in means.
"""

import numpy as np

from serendip.design.model_syntax import ModelSpec, Term, parse_model
from serendip.stats.arrays import Floats, diagonal, has_blank
from serendip.stats.bootstrap import FEWEST_SAMPLES, bias_corrected, resampled_covariances
from serendip.stats.cases import ARM, Cases
from serendip.stats.comparison import arms_of_size
from serendip.stats.mediation import causes_of
from serendip.stats.notes import NotComputableError
from serendip.stats.results.arms import ArmEffect, ArmEffects, ArmMediation
from serendip.stats.sem.starting import least_squares
from serendip.stats.sem.structure import Structure

_SMALLEST_ARM = 10


def arm_effects(cases: Cases) -> ArmEffects:
    """Against the first arm, in points and in standard deviations, with bias-corrected intervals."""
    plan = cases.design.analysis
    mediator, outcome, arms = plan.mediator or "", plan.outcome or "", cases.groups(ARM)
    structure = _structure(parse_model(plan.model), mediator, outcome)
    names, answers = structure.spec.observed, cases.matrix(structure.spec.observed)
    rows = ~has_blank(answers)
    arms = arms_of_size(arms.take(rows), _SMALLEST_ARM)
    indicators = arms.codes[:, None] == np.arange(1, len(arms.names))
    values = np.column_stack([answers[rows], indicators])[arms.codes >= 0]
    sample = cases.covariance(values, [*names, *arms.names[1:]], "the effects of the arms")
    stacks = resampled_covariances(values, plan.bootstrap, cases.generator("arm_effects"))
    draws = [_effects(structure, stack, mediator, outcome) for stack in stacks]
    succeeded = sum(map(len, draws))
    if succeeded < FEWEST_SAMPLES:
        raise NotComputableError(
            f"Effects through a mediator need at least {FEWEST_SAMPLES} bootstrap samples, and there are "
            f"{succeeded or 'none'}."
        )
    estimates, resampled = _effects(structure, sample[None], mediator, outcome)[0], np.concatenate(draws)
    sd = dict(zip(names, np.sqrt(diagonal(sample)), strict=False))
    units = [sd[name] for name in (outcome, mediator, outcome, outcome, *names)]
    return {
        "reference": arms.names[0],
        "mediator": mediator,
        "outcome": outcome,
        "n": len(values),
        "syntax": structure.spec.syntax,
        "arms": {
            arm: _one_arm(estimates[:, column], resampled[..., column], units, names)
            for column, arm in enumerate(arms.names[1:])
        },
        "bootstrap": {"samples": plan.bootstrap, "failed": plan.bootstrap - succeeded},
    }


def _structure(spec: ModelSpec, mediator: str, outcome: str) -> Structure:
    """The model's regressions among observed variables that lead to the outcome; failing that, one path."""
    if mediator == outcome:
        raise NotComputableError("The plan's mediator is the same variable as its outcome.")
    paths = [(x, y) for x, y in spec.paths if x not in spec.loadings and y not in spec.loadings]
    upstream = causes_of(ModelSpec(tuple(Term(y, "~", x) for x, y in paths))).get(outcome, {})
    if mediator not in upstream:
        paths = [(mediator, outcome)]
    return Structure(ModelSpec(tuple(Term(y, "~", x) for x, y in paths if y == outcome or y in upstream)))


def _effects(structure: Structure, covariances: Floats, mediator: str, outcome: str) -> Floats:
    """(samples, quantities, arms): total, on the mediator, through it, by other routes, then each direct."""
    size, middle, end = structure.size, structure.place[mediator], structure.place[outcome]
    shared = covariances[:, size:, :size]
    gaps = np.linalg.solve(covariances[:, size:, size:], shared).mT
    implied = structure.implied(least_squares(structure, covariances[:, :size, :size] - gaps @ shared))
    through = implied.total[:, end, middle, None] * gaps[:, middle]
    split = np.stack([gaps[:, end], gaps[:, middle], through, gaps[:, end] - through], axis=1)
    return np.concatenate([split, gaps - implied.direct @ gaps], axis=1)


def _one_arm(estimates: Floats, draws: Floats, units: list[float], names: tuple[str, ...]) -> ArmMediation:
    intervals = bias_corrected(estimates, draws)
    effects: list[ArmEffect] = [
        {"estimate": value, "standardized": value / unit, "ci": ci, "p": p}
        for value, unit, ci, p in zip(estimates, units, intervals.limits.tolist(), intervals.p, strict=True)
    ]
    total, on_mediator, through, other_routes, *direct = effects
    result: ArmMediation = {
        "total": total,
        "on_mediator": on_mediator,
        "through_mediator": through,
        "other_routes": other_routes,
        "share": None,
        "share_ci": None,
        "direct": dict(zip(names, direct, strict=True)),
    }
    if total["ci"][0] * total["ci"][1] > 0:
        result["share"] = share = through["estimate"] / total["estimate"]
        shares = draws[:, 2:3] / draws[:, :1]
        result["share_ci"] = (
            bias_corrected(np.array([share]), shares[np.isfinite(shares[:, 0])]).limits[0].tolist()
        )
    return result
