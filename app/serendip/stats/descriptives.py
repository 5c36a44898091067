"""The sample, each variable on its own, and rank correlations. Conventions are those of SPSS."""

from itertools import combinations

import numpy as np
from scipy.special import ndtr, stdtr

from serendip.design.columns import MEASURE_PREFIX
from serendip.design.model_syntax import parse_model
from serendip.design.questionnaire import Choice, Number
from serendip.stats.arrays import Floats, correlation, covariance, ranks
from serendip.stats.cases import ARM, Cases
from serendip.stats.inference import Z95, around
from serendip.stats.notes import NotComputableError, require_responses
from serendip.stats.results.sample import Correlation, Descriptive, LikertCounts, MeasureAgreement, Sample
from serendip.stats.screening import Screened

# Above .1, p is a polynomial in Stephens's modified statistic: (its upper limit, the coefficients).
_STEPHENS = (
    (0.302, (1.0,)),
    (0.5, (2.76773, -19.828315, 80.709644, -138.55152, 81.218052)),
    (0.9, (-4.901232, 40.662806, -97.490286, 94.029866, -32.355711)),
    (1.31, (6.198765, -19.558097, 23.186922, -12.234627, 2.423045)),
)


def describe_sample(kept: Cases, screened: Screened) -> Sample:
    by_arm = kept.categories[ARM].counts() if ARM in kept.categories else {}
    choices = [name for name, question in kept.design.questions.items() if isinstance(question, Choice)]
    return {
        "received": len(screened.valid),
        "excluded": {reason: int(rows.sum()) for reason, rows in screened.excluded.items()},
        "analysed": kept.n,
        "by_arm": by_arm,
        "without_arm": kept.n - sum(by_arm.values()),
        "categories": {name: kept.categories[name].counts() for name in choices if name in kept.categories},
    }


def descriptives(cases: Cases) -> dict[str, Descriptive]:
    """Of the perceptions, the scales, the number questions and whatever else the model names."""
    design = cases.design
    names = [*design.perceptions, *(scale.name for scale in design.scales)]
    names += [name for name, question in design.questions.items() if isinstance(question, Number)]
    names += parse_model(design.analysis.model).observed
    present = [name for name in dict.fromkeys(names) if name in cases.numbers]
    return cases.notes.each(present, lambda name: _describe(cases, name))


def _describe(cases: Cases, name: str) -> Descriptive:
    values = cases.complete([name])[:, 0]
    n = len(values)
    require_responses(n, 1, f"a description of {cases.label(name)}")
    levels, counts = np.unique(values, return_counts=True)
    mean, sd = float(values.mean()), float(values.std(ddof=1)) if len(levels) > 1 else 0.0
    result: Descriptive = {
        "n": n,
        "mean": mean,
        "sd": sd if n > 1 else None,
        "median": float(np.median(values)),
        "minimum": float(levels[0]),
        "maximum": float(levels[-1]),
        "ks": None,
        "ks_p": None,
        "skewness": None,
        "kurtosis": None,
    }
    if sd and n >= 5:
        z = (levels - mean) / sd
        above = counts.cumsum() / n - ndtr(z)
        result["ks"] = distance = float(max(above.max(), (counts / n - above).max()))
        result["ks_p"] = lilliefors_p(distance, n)
        result["skewness"] = n / ((n - 1) * (n - 2)) * float(counts @ z**3)
        fourth = n * (n + 1) / (n - 1) * float(counts @ z**4)
        result["kurtosis"] = (fourth - 3 * (n - 1) ** 2) / ((n - 2) * (n - 3))
    elif not sd and n >= 5:
        cases.notes.warn(f"{cases.label(name)} is constant: everyone has the value {mean:g}.")
    return result


def lilliefors_p(distance: float, n: int) -> float:
    """By Dallal and Wilkinson (1986), and by Stephens (1974) above .1. Checked against nortest."""
    size = min(n, 100)
    scaled = distance * (n / size) ** 0.49
    exponent = -7.01256 * scaled**2 * (size + 2.78019) + 2.99587 * scaled * (size + 2.78019) ** 0.5
    p = float(np.exp(exponent - 0.122119 + 0.974598 / size**0.5 + 1.67997 / size))
    if p <= 0.1:
        return p
    modified = (n**0.5 - 0.01 + 0.85 / n**0.5) * distance
    weights = next((weights for limit, weights in _STEPHENS if modified <= limit), (0.0,))
    return float(np.clip(np.polyval(weights[::-1], modified), 0, 1))


def likert_counts(cases: Cases) -> dict[str, LikertCounts]:
    require_responses(cases.n, 1, "counts of answers")
    arms = cases.categories[ARM].at_least(1) if ARM in cases.categories else None
    counts: dict[str, LikertCounts] = {}
    for statement in cases.design.statements:
        if statement.name in cases.numbers:
            answers = cases.numbers[statement.name]
            levels = np.where(np.isin(answers, range(1, statement.points + 1)), answers - 1, -1).astype(
                np.intp
            )
            by_arm = (
                zip(arms.names, arms.table(levels, statement.points).tolist(), strict=True) if arms else ()
            )
            overall = np.bincount(levels[levels >= 0], minlength=statement.points)
            counts[statement.name] = {"all": overall.tolist(), "by_arm": dict(by_arm)}
    return counts


def spearman_matrix(cases: Cases) -> dict[str, dict[str, Correlation]]:
    """Among the perceptions that vary, on the rows that have all of them."""
    values = cases.complete(cases.perceptions)
    require_responses(len(values), 5, "correlations")
    varied = {name: ranks(x) for name, x in zip(cases.perceptions, values.T, strict=True) if np.ptp(x)}
    if len(varied) < 2:
        raise NotComputableError("Correlations need two perceptions that are not constant.")
    rho = correlation(covariance(np.column_stack(list(varied.values()))))
    matrix: dict[str, dict[str, Correlation]] = {name: {} for name in varied}
    for (row, first), (column, second) in combinations(enumerate(varied), 2):
        matrix[first][second] = matrix[second][first] = _rank_correlation(rho[row, column], len(values))
    return matrix


def measure_agreement(cases: Cases) -> dict[str, MeasureAgreement]:
    """Each offline measure of the item shown, against the perception of the same name."""

    def agreement(name: str) -> MeasureAgreement:
        pair = [MEASURE_PREFIX + name, name]
        # Equal measures can differ in their last digits, which must not break their tie.
        values = cases.complete(pair).round(12)
        require_responses(len(values), 5, "a correlation")
        cases.require_variation(values, pair)
        rho = correlation(covariance(np.column_stack([ranks(column) for column in values.T])))[0, 1]
        return {**_rank_correlation(rho, len(values)), "perception": name}

    return cases.notes.each([n for n in cases.perceptions if MEASURE_PREFIX + n in cases.numbers], agreement)


def _rank_correlation(rho: float, n: int) -> Correlation:
    """p by the t approximation; the interval by Fisher's z with the variance of Bonett and Wright (2000)."""
    inside = float(np.clip(rho, -1 + 1e-15, 1 - 1e-15))
    t = inside * ((n - 2) / (1 - inside**2)) ** 0.5
    limits: Floats = np.tanh(around(np.arctanh(inside), Z95 * ((1 + inside**2 / 2) / (n - 3)) ** 0.5))
    return {"n": n, "rho": inside, "ci": limits.tolist(), "p": float(2 * stdtr(n - 2, -abs(t)))}
