"""How well a model fits, and which added parameter would help most. Checked against lavaan."""

from itertools import combinations, permutations

import numpy as np

from serendip.design.model_syntax import Term
from serendip.stats.arrays import correlation, diagonal
from serendip.stats.inference import chi_square, noncentrality_interval
from serendip.stats.results.models import Fit, Modification
from serendip.stats.sem.estimation import Solution
from serendip.stats.sem.structure import information

_SMALLEST_INDEX = 3.84
_MOST_MODIFICATIONS = 20


def fit_indices(solution: Solution) -> Fit:
    """χ² = (N - 1)F. The baseline has every variable uncorrelated, the exogenous ones included."""
    structure, sample, n = solution.structure, solution.sample, solution.n
    size, df = structure.size, structure.table.df
    model = structure.observed(solution.implied)
    chi2 = max(float(structure.discrepancy(solution.implied, sample)) * (n - 1), 0.0) if df else 0.0
    baseline, baseline_df = (
        -(n - 1) * float(np.linalg.slogdet(correlation(sample))[1]),
        size * (size - 1) // 2,
    )
    excess = max(chi2 - df, 0.0)
    ratio = np.linalg.solve(model, sample)
    misfit = ratio - np.eye(size)
    gfi = float(1 - np.trace(misfit @ misfit) / np.trace(ratio @ ratio))
    residuals = (sample - model) / np.sqrt(np.outer(diagonal(sample), diagonal(sample)))
    worst = baseline / baseline_df if baseline_df else 1.0
    return {
        "n": n,
        "parameters": structure.table.free,
        "chi2": chi2,
        "df": df,
        "p": chi_square(chi2, df)["p"] if df else None,
        "cfi": 1 - excess / max(baseline - baseline_df, excess) if excess else 1.0,
        "tli": (worst - chi2 / df) / (worst - 1) if df and worst != 1 else 1.0,
        "gfi": gfi,
        "agfi": 1 - size * (size + 1) / (2 * df) * (1 - gfi) if df else 1.0,
        "rmsea": (excess / (df * (n - 1))) ** 0.5 if df else 0.0,
        "rmsea_ci": np.sqrt(noncentrality_interval(chi2, df, 0.9) / (df * (n - 1))).tolist()
        if df
        else [0.0, 0.0],
        "srmr": float(np.sqrt(np.square(residuals[np.triu_indices(size)]).mean())),
        "baseline_chi2": baseline,
        "baseline_df": baseline_df,
    }


def modification_indices(solution: Solution) -> list[Modification]:
    """Score tests of the terms that the model leaves out: the largest of those significant at 5%."""
    structure, implied, weight = solution.structure, solution.implied, solution.n - 1
    candidates = _candidates(solution)
    if not candidates:
        return []
    u, v = added = structure.directions(implied, structure.locate(candidates))
    score = weight * structure.score(implied, solution.sample, added)
    own = weight * ((u * u).sum(axis=0) * (v * v).sum(axis=0) + (u * v).sum(axis=0) ** 2)
    shared = weight * information(added, structure.directions(implied, structure.cells)) @ structure.uses
    remaining = own - ((shared @ solution.sampling_covariance) * shared).sum(axis=1)
    changes = score / np.where(remaining > 1e-7 * own, remaining, np.inf)
    # lavaan scales these by N, although the model's χ² has N - 1.
    indices = changes * score * solution.n / weight
    return [
        {
            "syntax": f"{candidates[row].left} {candidates[row].operator} {candidates[row].right}",
            "index": float(indices[row]),
            "expected_change": float(changes[row]),
        }
        for row in np.argsort(-indices.round(6), kind="stable")[:_MOST_MODIFICATIONS]
        if indices[row] >= _SMALLEST_INDEX
    ]


def _candidates(solution: Solution) -> list[Term]:
    """Cross-loadings, paths into an outcome or a factor that make no loop, and covariances of residuals."""
    spec, place = solution.structure.spec, solution.structure.place
    indicators = [name for name in spec.observed if any(name in each for each in spec.loadings.values())]
    structural = list(dict.fromkeys(name for path in spec.paths for name in path))
    downstream = solution.implied.total != 0
    terms = [Term(factor, "=~", name) for factor in spec.loadings for name in indicators]
    terms += [
        Term(effect, "~", cause)
        for effect, cause in permutations(structural, 2)
        if (effect in spec.regressions or effect in spec.loadings)
        and not downstream[place[cause], place[effect]]
    ]
    for residuals in (indicators, list(spec.regressions)):
        terms += [Term(first, "~~", second) for first, second in combinations(residuals, 2)]
    present = {term.key for term in solution.structure.terms}
    return list({term.key: term for term in terms if term.key not in present}.values())
