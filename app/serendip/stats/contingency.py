"""Tables of counts: Pearson's test, and the rate of a yes-or-no outcome in each arm."""

from collections.abc import Sequence

import numpy as np

from serendip.stats.arrays import Floats, Integers
from serendip.stats.cases import Cases, Groups
from serendip.stats.inference import chi_square, corrected, rate, share_interval
from serendip.stats.notes import NotComputableError
from serendip.stats.rank_tests import pairs_of
from serendip.stats.results.arms import Association, Estimate, Rate, Rates

_PERMUTATIONS = 9999
_SMALL_EXPECTED = 5


def association(cases: Cases, groups: Groups, answers: Groups, subject: str) -> Association:
    """Without continuity correction. Empty rows and columns do not count."""
    full = groups.table(answers.codes, len(answers.names))
    table = full[full.any(axis=1)][:, full.any(axis=0)]
    if len(table) < 2:
        raise NotComputableError(f"Too few responses: {subject} is known in fewer than two arms.")
    if table.shape[1] < 2:
        raise NotComputableError(f"The arms cannot differ in {subject}, because it is the same for everyone.")
    n, expected = int(table.sum()), _expected(table)
    test = chi_square(_pearson(table, expected), (table.shape[0] - 1) * (table.shape[1] - 1))
    largest = n * (min(table.shape) - 1)
    permutation = None
    if expected.min() < _SMALL_EXPECTED:
        permutation = _permutation_p(table, cases.generator(subject))
        cases.notes.warn(
            f"The table of {subject} by arm has expected counts under {_SMALL_EXPECTED}, where the χ² "
            "approximation is poor, so its p comes from a permutation test."
        )
    return {
        **test,
        "n": n,
        "phi": (test["chi2"] / n) ** 0.5,
        "cramers_v": (test["chi2"] / largest) ** 0.5,
        "cramers_v_ci": [limit**0.5 for limit in share_interval(test["chi2"], test["df"], largest)],
        "p_permutation": permutation,
        "counts": {
            name: dict(zip(answers.names, row, strict=True))
            for name, row in zip(groups.names, full.tolist(), strict=True)
        },
    }


def yes_or_no(values: Floats) -> Groups:
    return Groups(("no", "yes"), np.where(np.isnan(values), -1, values != 0).astype(np.intp))


def rates_by_group(groups: Groups, answers: Groups) -> dict[str, Rate]:
    table = groups.table(answers.codes, 2).tolist()
    return {
        name: rate(yes, no + yes) for name, (no, yes) in zip(groups.names, table, strict=True) if no + yes
    }


def compare_rates(cases: Cases, arms: Groups, column: str, subject: str) -> Rates:
    if column not in cases.numbers:
        raise NotComputableError(f"The data do not say anything about {subject}.")
    answers = yes_or_no(cases.numbers[column])
    test, rates = association(cases, arms, answers, subject), rates_by_group(arms, answers)
    differences = {key: _difference(rates[a], rates[b]) for key, (a, b) in pairs_of(list(rates)).items()}
    adjust_pairs(cases, list(differences.values()))
    return {**test, "arms": rates, "differences": differences}


def adjust_pairs(cases: Cases, differences: Sequence[Estimate]) -> None:
    adjusted = corrected([each["p"] for each in differences], cases.design.analysis.correction)
    for difference, p in zip(differences, adjusted, strict=True):
        difference["p"] = p


def _difference(first: Rate, second: Rate) -> Estimate:
    """Newcombe's (1998) interval from the two score intervals; p from Pearson's test of the pair."""
    gap = first["rate"] - second["rate"]
    below = np.hypot(first["rate"] - first["ci"][0], second["ci"][1] - second["rate"])
    above = np.hypot(first["ci"][1] - first["rate"], second["rate"] - second["ci"][0])
    table = np.array([[each["count"], each["n"] - each["count"]] for each in (first, second)])
    statistic = _pearson(table, _expected(table)) if table.any(axis=0).all() else np.array(0.0)
    return {"estimate": gap, "ci": [gap - below, gap + above], "p": chi_square(statistic, 1)["p"]}


def _expected(table: Integers) -> Floats:
    return np.asarray(np.outer(table.sum(axis=1), table.sum(axis=0)) / table.sum())


def _pearson(tables: Integers, expected: Floats) -> Floats:
    return np.asarray((np.square(tables - expected) / expected).sum(axis=(-2, -1)))


def _permutation_p(table: Integers, rng: np.random.Generator) -> float:
    """Over random tables with the same margins, filled cell by cell with hypergeometric draws."""
    expected, statistics = _expected(table), np.zeros(_PERMUTATIONS)
    in_columns = np.tile(table.sum(axis=0)[:, None], _PERMUTATIONS)
    for size, row_expected in zip(table.sum(axis=1), expected, strict=True):
        wanted, later = np.full(_PERMUTATIONS, size), in_columns.sum(axis=0)
        for available, cell_expected in zip(in_columns, row_expected, strict=True):
            later -= available
            drawn = rng.hypergeometric(available, later, wanted)
            available -= drawn
            wanted -= drawn
            statistics += (drawn - cell_expected) ** 2 / cell_expected
    return float(1 + (statistics >= _pearson(table, expected) * (1 - 1e-9)).sum()) / (_PERMUTATIONS + 1)
