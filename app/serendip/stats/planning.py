"""What a study hopes to detect, and from formulas, about how many participants that takes."""

import math
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Literal

import numpy as np
from scipy.special import ndtr, ndtri

from serendip.design.model_syntax import parse_model
from serendip.design.study import StudyDesign
from serendip.errors import SerendipError
from serendip.stats.inference import ALPHA
from serendip.stats.population import Population, paper_population
from serendip.stats.scoring import points

Kind = Literal["arms", "path", "interaction"]
USUAL_POWER = 0.8
SMALL_EFFECTS: dict[Kind, float] = {"arms": 0.2, "path": 0.1, "interaction": 0.05}
_RANK_TEST_EFFICIENCY = 0.96


@dataclass(frozen=True)
class Target:
    """One effect to detect, with the population in which it holds and the test that looks for it."""

    kind: Kind
    description: str
    size: float
    variable: str
    population: Population
    causes: tuple[str, ...] = ()
    """The predictors of `variable`; the first is the one whose path or interaction is tested."""
    arms: tuple[int, ...] = ()
    tests: int = 1
    """The family that Bonferroni's correction divides the level by."""

    def critical_z(self, alpha: float) -> float:
        return float(ndtri(1 - alpha / self.tests / 2))


@dataclass(frozen=True)
class PowerCheck:
    kind: Kind
    description: str
    effect: float
    needed: int
    """Usable responses, over all arms, for 80% power."""
    power: float | None


def quick_power(design: StudyDesign, participants: int | None = None) -> list[PowerCheck]:
    checks = []
    for target in usual_targets(design):
        shift = abs(_z_per_root_n(design, target))
        power = float(ndtr(shift * participants**0.5 - target.critical_z(ALPHA))) if participants else None
        checks.append(PowerCheck(target.kind, target.description, target.size, needed(design, target), power))
    return checks


def needed(design: StudyDesign, target: Target, power: float = USUAL_POWER, alpha: float = ALPHA) -> int:
    """By the normal approximation."""
    return math.ceil(((target.critical_z(alpha) + float(ndtri(power))) / _z_per_root_n(design, target)) ** 2)


def usual_targets(design: StudyDesign) -> list[Target]:
    """A small difference between arms, the model's weakest path, and the planned interactions."""
    plan, paths = design.analysis, _likert_paths(design)
    outcomes = [name for name in (plan.outcome, *design.perceptions) if name and points(design, name)]
    targets = [arms_target(design, name) for name in outcomes[:1]]
    if paths:
        known = paper_population(design).coefficients
        weakest = min(paths, key=lambda path: abs(known.get(path[1], {}).get(path[0], SMALL_EFFECTS["path"])))
        targets.append(path_target(design, *weakest))
    for path in plan.moderated_paths:
        if (path.cause, path.effect) in paths and _can_moderate(design, path.cause, path.effect):
            targets.append(interaction_target(design, path.cause, path.effect))
    return targets


def arms_target(
    design: StudyDesign, variable: str, between: tuple[str, str] | None = None, size: float | None = None
) -> Target:
    """By default between the two arms with the fewest places, which is the hardest pair."""
    _require_likert(design, variable)
    names = [arm.name for arm in design.arms]
    pair = between or tuple(arm.name for arm in sorted(design.arms, key=lambda arm: arm.weight)[:2])
    if pair[0] == pair[1] or not set(pair) <= set(names):
        raise SerendipError(f"Name two different arms out of {', '.join(names)}.")
    size = SMALL_EFFECTS["arms"] if size is None else size
    which = " and ".join(map(design.arm_label, pair)) if between else "two arms"
    return Target(
        "arms",
        f"a difference in {design.label(variable)} between {which}",
        size,
        variable,
        Population(arm_effects={variable: {pair[0]: size / 2, pair[1]: -size / 2}}),
        arms=tuple(map(names.index, pair)),
        tests=math.comb(len(names), 2),
    )


def path_target(design: StudyDesign, cause: str, effect: str, size: float | None = None) -> Target:
    """By default of the paper's size, or small if the paper has no such path."""
    population = _population(design, cause, effect)
    causes = population.coefficients[effect]
    causes[cause] = (causes[cause] or SMALL_EFFECTS["path"]) if size is None else size
    description = f"the path from {design.label(cause)} to {design.label(effect)}"
    return Target("path", description, causes[cause], effect, population, (*dict.fromkeys((cause, *causes)),))


def interaction_target(design: StudyDesign, cause: str, effect: str, size: float | None = None) -> Target:
    population, moderator = _population(design, cause, effect), design.analysis.moderator or ""
    if not _can_moderate(design, cause, effect):
        raise SerendipError("An interaction needs a plan whose moderator is a scale outside the path model.")
    paper = paper_population(design)
    if size is None:
        known = paper.interactions if moderator == paper.moderator else {}
        size = known.get((cause, effect), SMALL_EFFECTS["interaction"])
    return Target(
        "interaction",
        f"{design.label(moderator)} moderating the path from {design.label(cause)} to {design.label(effect)}",
        size,
        effect,
        replace(population, interactions={(cause, effect): size}, moderator=moderator),
        (*dict.fromkeys((cause, *population.coefficients[effect], moderator)),),
    )


def _likert_paths(design: StudyDesign) -> list[tuple[str, str]]:
    likert = {name for name in design.variables if points(design, name)}
    return [path for path in parse_model(design.analysis.model).paths if likert.issuperset(path)]


def _can_moderate(design: StudyDesign, cause: str, effect: str) -> bool:
    moderator = design.analysis.moderator
    outcomes = parse_model(design.analysis.model).regressions
    return bool(moderator and points(design, moderator) and moderator not in (cause, effect, *outcomes))


def _require_likert(design: StudyDesign, *names: str) -> None:
    for name in names:
        if name not in design.variables or not points(design, name):
            raise SerendipError(
                f"'{name}' is not a Likert item or a scale of this study, such as {design.variables[0]}."
            )


def _population(design: StudyDesign, cause: str, effect: str) -> Population:
    """The design's model and this path. Paths and correlations are the paper's, or else zero."""
    _require_likert(design, cause, effect)
    paper = paper_population(design)
    coefficients: dict[str, dict[str, float]] = {}
    for x, y in (*_likert_paths(design), (cause, effect)):
        coefficients.setdefault(y, {})[x] = paper.coefficients.get(y, {}).get(x, 0.0)
    used = {design.analysis.moderator, *(name for causes in coefficients.values() for name in causes)}
    place = {name: at for at, name in enumerate(paper.order()) if name in used and name not in coefficients}
    matrix = paper.correlation_matrix()
    return Population(coefficients, {(a, b): matrix[place[a], place[b]] for a, b in combinations(place, 2)})


def _z_per_root_n(design: StudyDesign, target: Target) -> float:
    """The test statistic to expect, divided by the root of the sample size."""
    if abs(target.size) < 1e-6:
        raise SerendipError("No number of participants can detect an effect of zero.")
    if target.kind == "arms":
        weights = np.array([arm.weight for arm in design.arms])
        shares = weights[list(target.arms)] / weights.sum()
        return float(target.size * np.sqrt(_RANK_TEST_EFFICIENCY / (1 / shares).sum()))
    order = target.population.order()
    places = [order.index(name) for name in (target.variable, *target.causes)]
    correlations = target.population.correlation_matrix()[np.ix_(places, places)]
    unexplained = 1 / np.linalg.inv(correlations)[0, 0]
    if target.kind == "path":
        own_variance = 1 / np.linalg.inv(correlations[1:, 1:])[0, 0]
    else:
        own_variance = 1 + correlations[1, -1] ** 2
    return float(target.size * np.sqrt(own_variance / unexplained))
