"""The study's own path model, the hypothesised one, and the one found by trimming."""

import numpy as np

from serendip.design.model_syntax import ModelSpec, Term, parse_model
from serendip.design.model_table import model_warnings
from serendip.stats.arrays import correlation, diagonal
from serendip.stats.cases import Cases
from serendip.stats.inference import Z95
from serendip.stats.mediation import mediation
from serendip.stats.notes import NotComputableError
from serendip.stats.results.models import MainModel, Model, TrimmedModel
from serendip.stats.sem.effects import resample
from serendip.stats.sem.estimation import Solution, fit_model, solve
from serendip.stats.sem.fit_indices import modification_indices
from serendip.stats.sem.structure import Structure
from serendip.stats.sem.summary import path_key, summarise

MAX_TRIMMED_VARIABLES = 20
_RESPONSES_PER_PARAMETER = 5
_HIGH_VIF = 10


def main_model(cases: Cases, solution: Solution) -> MainModel:
    notes, table = cases.notes, solution.structure.table
    for warning in model_warnings(table, cases.design.variables):
        notes.warn(warning)
    if solution.n < cases.n:
        notes.warn(
            f"The path model rests on {solution.n:,} of the {cases.n:,} responses, because the others left "
            "one of its optional questions blank."
        )
    if solution.n < _RESPONSES_PER_PARAMETER * table.free:
        notes.warn(
            f"The path model has {table.free} parameters and only {solution.n} responses. With fewer than "
            f"{_RESPONSES_PER_PARAMETER} for each, its estimates and fit indices are unstable."
        )
    draws = resample(cases, solution, cases.complete(table.spec.observed), "the path model")
    indirect, total, specific = mediation(solution, draws, notes)
    vif = _variance_inflation(cases, solution)
    return {
        **summarise(solution, notes, "the path model", draws),
        "vif": vif,
        "tolerance": {effect: {cause: 1 / v for cause, v in row.items()} for effect, row in vif.items()},
        "indirect": indirect,
        "total": total,
        "specific_indirect": specific,
        "modification_indices": modification_indices(solution),
    }


def hypothesised_model(cases: Cases) -> Model:
    solution = fit_model(cases, parse_model(cases.design.analysis.hypothesised_model))
    return summarise(solution, cases.notes, "the hypothesised model")


def trimmed_model(cases: Cases, main: Solution) -> TrimmedModel:
    """From every path that the model's causal order allows, drop the least significant until all are."""
    spec = main.structure.spec
    if spec.loadings or not spec.regressions or len(spec.observed) > MAX_TRIMMED_VARIABLES:
        raise NotComputableError(
            f"Only path models of up to {MAX_TRIMMED_VARIABLES} variables, none of them latent, are trimmed."
        )
    outcomes = [name for name in spec.causal_order if name in spec.regressions]
    exogenous = [name for name in spec.observed if name not in outcomes]
    terms = [Term(y, "~", x) for index, y in enumerate(outcomes) for x in (*exogenous, *outcomes[:index])]
    removed: list[str] = []
    while terms:
        structure = Structure(ModelSpec(tuple(terms)))
        places = [main.structure.place[name] for name in structure.spec.observed]
        solution = solve(structure, main.sample[np.ix_(places, places)], main.n, {})
        z = abs(solution.parameters / np.sqrt(diagonal(solution.sampling_covariance)))[: len(terms)]
        if z.min() > Z95:
            return {**summarise(solution, cases.notes, "the trimmed model"), "removed": removed}
        weakest = terms.pop(int(z.argmin()))
        removed.append(path_key(weakest.right, weakest.left))
    raise NotComputableError("Trimming left nothing, because no path is significant.")


def _variance_inflation(cases: Cases, solution: Solution) -> dict[str, dict[str, float]]:
    """From the sample's correlations, or the model's where a cause is latent."""
    structure, result = solution.structure, {}
    for effect, causes in structure.spec.regressions.items():
        places = [structure.place[cause] for cause in causes]
        source = solution.sample if max(places) < structure.size else solution.implied.covariances
        factors = diagonal(np.linalg.inv(correlation(source[np.ix_(places, places)])))
        result[effect] = dict(zip(causes, factors.tolist(), strict=True))
        if factors.max() > _HIGH_VIF:
            cases.notes.warn(
                f"The causes of {cases.label(effect)} overlap heavily (VIF {factors.max():.1f}), so their "
                "separate paths are imprecise."
            )
    return result
