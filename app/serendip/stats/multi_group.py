"""Whether a model's paths are the same in several groups of participants."""

from dataclasses import dataclass

import numpy as np

from serendip.stats.arrays import Floats, Integers
from serendip.stats.cases import Cases, Groups
from serendip.stats.inference import Z95, add_holm, around, chi_square, equality_test
from serendip.stats.notes import NotComputableError, require_responses
from serendip.stats.results.models import Model, MultiGroup, PathDifference
from serendip.stats.sem.effects import resample
from serendip.stats.sem.estimation import Solution, fit_model
from serendip.stats.sem.scoring import Likelihood
from serendip.stats.sem.summary import path_key, summarise

MAX_GROUPS = 12
MAX_JOINT_PARAMETERS = 3000
SMALLEST_GROUP = 20
_STABLE_GROUP = 100


@dataclass(frozen=True)
class _Joint:
    chi2: float
    parameters: Floats
    places: Integers
    information: Floats


def multi_group(cases: Cases, main: Solution, variable: str) -> MultiGroup:
    """Free against equal regressions, by the likelihood ratio. Any loadings are equal in both models."""
    groups, cut = _split(cases, main, variable)
    solutions, models = _fit_each(cases, main, variable, groups)
    fits = list(solutions.values())
    free = _fit_jointly(fits, main, ("=~",))
    equal = _fit_jointly(fits, main, ("=~", "~"))
    df = len(free.parameters) - len(equal.parameters)
    if not df:
        raise NotComputableError("The model has no free path that could differ between groups.")
    test = chi_square(equal.chi2 - free.chi2, df)
    return {
        "cut": cut,
        "sizes": {name: solution.n for name, solution in solutions.items()},
        "left_out": {name: size for name, size in groups.counts().items() if name not in solutions},
        "chi2_free": free.chi2,
        "chi2_equal": equal.chi2,
        "chi2_difference": test["chi2"],
        "df_difference": df,
        "p": test["p"],
        "groups": models,
        "differences": _path_differences(main, free),
    }


def _split(cases: Cases, main: Solution, variable: str) -> tuple[Groups, float | None]:
    if variable in cases.design.variables:
        groups, cut = cases.median_split(variable)
    else:
        groups, cut = cases.groups(variable).at_least(1), None
    most = min(MAX_GROUPS, MAX_JOINT_PARAMETERS // main.structure.table.free)
    if len(groups.names) > most:
        raise NotComputableError(
            f"{cases.label(variable)} has {len(groups.names):,} groups; at most {most} can be compared."
        )
    return groups, cut


def _fit_each(
    cases: Cases, main: Solution, variable: str, groups: Groups
) -> tuple[dict[str, Solution], dict[str, Model]]:
    spec, label = main.structure.spec, cases.label(variable)
    members = {name: cases.take(rows) for name, rows in groups.rows()}
    called = {name: f"group “{cases.design.group_label(variable, name)}” of {label}" for name in members}
    solutions, causes = {}, []
    for name, member in members.items():
        try:
            require_responses(member.n, SMALLEST_GROUP, "a group")
            solutions[name] = fit_model(member, spec, main)
        except NotComputableError as error:
            causes.append(f"The {called[name]} could not be included. {error}")
    if len(solutions) < 2:
        raise NotComputableError(causes[0] if causes else f"Fewer than two groups of {label} have responses.")
    for cause in causes:
        cases.notes.warn(cause)
    smallest = min(solutions, key=lambda name: solutions[name].n)
    if solutions[smallest].n < _STABLE_GROUP:
        cases.notes.warn(
            f"The {called[smallest]} has only {solutions[smallest].n} responses. In groups under "
            f"{_STABLE_GROUP}, the multi-group test finds differences too easily."
        )
    models = {}
    for name, solution in solutions.items():
        subject, draws = f"the {called[name]}", None
        if variable == cases.design.analysis.moderator:
            draws = resample(members[name], solution, members[name].complete(spec.observed), subject)
        models[name] = summarise(solution, cases.notes, subject, draws)
    return solutions, models


def _fit_jointly(fits: list[Solution], main: Solution, equal: tuple[str, ...]) -> _Joint:
    structure = main.structure
    shared = np.array([term.operator in equal for term in structure.terms]) @ structure.uses > 0
    own = np.arange(len(fits) * len(shared)).reshape(len(fits), -1)
    distinct, places = np.unique(np.where(shared, own[0], own), return_inverse=True)
    start = np.empty(len(distinct))
    start[places] = np.where(shared, main.parameters, [fit.parameters for fit in fits])
    weights = np.array([fit.n - 1.0 for fit in fits])
    likelihood = Likelihood(structure, places, weights / weights.sum())
    samples = np.array([[fit.sample for fit in fits]])
    parameters, converged = likelihood.maximise(start, samples, tolerance=1e-13)
    if not converged[0]:
        raise NotComputableError("The model that holds parameters equal across the groups did not converge.")
    chi2 = max(float(likelihood.discrepancy(parameters, samples)[0] * weights.sum()), 0.0)
    return _Joint(
        chi2, parameters[0], places, likelihood.derivatives(parameters, samples)[1][0] * weights.sum()
    )


def _path_differences(main: Solution, free: _Joint) -> dict[str, PathDifference]:
    spread = np.linalg.inv(free.information)
    differences: dict[str, PathDifference] = {}
    for term, slot in zip(main.structure.terms, main.structure.table.slots, strict=True):
        if term.operator != "~" or slot is None or len(set(places := free.places[:, slot])) == 1:
            continue
        values, covariances = free.parameters[places], spread[np.ix_(places, places)]
        wald = equality_test(values, covariances)
        test: PathDifference = {"chi2": wald["chi2"], "df": wald["df"], "p": wald["p"], "p_holm": 1.0}
        if len(places) == 2:
            contrast = np.array([1, -1])
            test["difference"] = float(contrast @ values)
            test["ci"] = around(test["difference"], Z95 * float(contrast @ covariances @ contrast) ** 0.5)
        differences[path_key(term.right, term.left)] = test
    add_holm(differences.values())
    return differences
