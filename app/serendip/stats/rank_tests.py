"""Kruskal-Wallis, Mann-Whitney and Dunn, with effect sizes, all from one table of groups by values."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
from scipy.special import stdtrit

from serendip.stats.arrays import Floats, mid_ranks
from serendip.stats.cases import Cases, Groups
from serendip.stats.inference import ALPHA, Z95, around, chi_square, corrected, normal_p, share_interval
from serendip.stats.notes import NotComputableError
from serendip.stats.results.arms import GroupSummary, Pair, RankTest
from serendip.stats.results.sample import Interval

SMALLEST_GROUP = 5


def pairs_of(names: Sequence[str]) -> dict[str, tuple[str, str]]:
    return {f"{first} vs {second}": (first, second) for first, second in combinations(sorted(names), 2)}


def rank_test(cases: Cases, name: str, groups: Groups) -> RankTest:
    """Corrected for ties, with no continuity correction. Rows without the value or a group are left out."""
    values = cases.column(name)
    rows = ~np.isnan(values) & (groups.codes >= 0)
    levels, level = np.unique(values[rows], return_inverse=True)
    answering = groups.take(rows).at_least(SMALLEST_GROUP)
    if len(answering.names) < 2:
        raise NotComputableError(
            f"Too few responses: fewer than two groups have {SMALLEST_GROUP} answers to {cases.label(name)}."
        )
    table = answering.table(level, len(levels)).astype(float)
    totals, sizes = table.sum(axis=0), table.sum(axis=1)
    n, variance = int(sizes.sum()), _rank_variance(totals)
    if not variance:
        raise NotComputableError(f"All values of {cases.label(name)} are tied, so there is nothing to rank.")
    mean_ranks = table @ mid_ranks(totals) / sizes
    test = chi_square(sizes @ (mean_ranks - (n + 1) / 2) ** 2 / variance, len(sizes) - 1)
    counts = dict(zip(answering.names, table, strict=True))
    summaries = {group: _summary(levels, row) for group, row in counts.items()}
    pairs = {key: _pair(pair, counts, summaries, totals) for key, pair in pairs_of(answering.names).items()}
    _adjust(list(pairs.values()), cases)
    return {
        "n": n,
        "h": test["chi2"],
        "df": test["df"],
        "p": test["p"],
        "p_holm": test["p"],
        "epsilon_squared": test["chi2"] / (n - 1),
        "epsilon_squared_ci": share_interval(test["chi2"], test["df"], n - 1),
        "mean_ranks": dict(zip(answering.names, mean_ranks.tolist(), strict=True)),
        "groups": summaries,
        "pairs": pairs,
        "outperforms": _outperforms(answering.names, pairs, cases.design.analysis.pairwise_test),
    }


def mann_whitney(first: Floats, second: Floats) -> tuple[Floats, Floats]:
    """U and z from counts of each value in ascending order, or from stacks of them. All tied gives z = 0."""
    m, n = first.sum(axis=-1), second.sum(axis=-1)
    u = (first * (second.cumsum(axis=-1) - second / 2)).sum(axis=-1)
    variance = m * n / (m + n) * _rank_variance(first + second)
    return u, (u - m * n / 2) / np.sqrt(np.where(variance > 0, variance, np.inf))


def _rank_variance(counts: Floats) -> Floats:
    n = counts.sum(axis=-1)
    return np.asarray((n**3 - (counts**3).sum(axis=-1)) / (12 * (n - 1)))


def _summary(levels: Floats, counts: Floats) -> GroupSummary:
    n = int(counts.sum())
    mean = float(levels @ counts / n)
    sd = float(np.sqrt(counts @ (levels - mean) ** 2 / (n - 1)))
    middle = levels[np.searchsorted(counts.cumsum(), [(n + 1) // 2, n // 2 + 1])]
    margin = float(stdtrit(n - 1, 1 - ALPHA / 2)) * sd / n**0.5
    return {"n": n, "mean": mean, "sd": sd, "median": float(middle.mean()), "ci": around(mean, margin)}


def _pair(
    names: tuple[str, str], counts: dict[str, Floats], summaries: dict[str, GroupSummary], totals: Floats
) -> Pair:
    first, second = (counts[name] for name in names)
    m, n = first.sum(), second.sum()
    u, z = map(float, mann_whitney(first, second))
    rank_gap = (first / m - second / n) @ mid_ranks(totals)
    dunn = float(rank_gap / np.sqrt(_rank_variance(totals) * (1 / m + 1 / n)))
    delta = float(2 * u / (m * n) - 1)
    one, other = (summaries[name] for name in names)
    return {
        "first": names[0],
        "second": names[1],
        "u": u,
        "z": z,
        "p": normal_p(z),
        "p_bonferroni": 1.0,
        "p_holm": 1.0,
        "dunn_z": dunn,
        "dunn_p": normal_p(dunn),
        "p_adjusted": 1.0,
        "cliffs_delta": delta,
        "cliffs_delta_ci": _cliff_interval(first, second, delta),
        "mean_difference": one["mean"] - other["mean"],
        "mean_difference_ci": around(one["mean"] - other["mean"], _welch_margin(one, other)),
    }


def _cliff_interval(first: Floats, second: Floats, delta: float) -> Interval:
    """Cliff's (1996) asymmetric interval, from his consistent estimate of the variance."""
    m, n = float(first.sum()), float(second.sum())
    if abs(delta) == 1:
        bound = (min(m, n) - Z95**2) / (min(m, n) + Z95**2)
        return sorted([delta * bound, delta])
    wins = 2 * (second.cumsum() - second / 2) / n - 1
    losses = 1 - 2 * (first.cumsum() - first / 2) / m
    each = (m * n * (1 - delta**2) - first @ second) / ((m - 1) * (n - 1))
    by_first, by_second = first @ (wins - delta) ** 2 / (m - 1), second @ (losses - delta) ** 2 / (n - 1)
    rest = 1 - delta**2
    variance = max(float(((n - 1) * by_first + (m - 1) * by_second + each) / (m * n)), rest / (m * n - 1))
    margin = Z95 * np.sqrt(variance * (rest**2 + Z95**2 * variance))
    return [limit / (rest + Z95**2 * variance) for limit in around(delta * rest, margin)]


def _welch_margin(first: GroupSummary, second: GroupSummary) -> float:
    a, b = (group["sd"] ** 2 / group["n"] for group in (first, second))
    if not a + b:
        return 0.0
    df = (a + b) ** 2 / (a**2 / (first["n"] - 1) + b**2 / (second["n"] - 1))
    return float(stdtrit(df, 1 - ALPHA / 2) * (a + b) ** 0.5)


def _adjust(pairs: list[Pair], cases: Cases) -> None:
    plan = cases.design.analysis
    mann_whitney_p = [pair["p"] for pair in pairs]
    chosen = [pair["dunn_p"] for pair in pairs] if plan.pairwise_test == "dunn" else mann_whitney_p
    columns = corrected(mann_whitney_p, "bonferroni"), corrected(mann_whitney_p, "holm")
    for pair, *adjusted in zip(pairs, *columns, corrected(chosen, plan.correction), strict=True):
        pair["p_bonferroni"], pair["p_holm"], pair["p_adjusted"] = adjusted


def _outperforms(names: Sequence[str], pairs: dict[str, Pair], test: str) -> dict[str, list[str]]:
    wins = set()
    for pair in pairs.values():
        if pair["p_adjusted"] < ALPHA:
            ahead = (pair["dunn_z"] if test == "dunn" else pair["z"]) > 0
            wins.add((pair["first"], pair["second"]) if ahead else (pair["second"], pair["first"]))
    return {name: [other for other in names if (name, other) in wins] for name in names}
