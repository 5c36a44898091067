"""Which algorithm people prefer: overall, within the moderator's groups, and whether those differ."""

import numpy as np
from scipy.special import fdtrc, stdtr, stdtrit

from serendip.stats.arrays import Floats, has_blank, standardise
from serendip.stats.cases import ARM, Cases, Groups
from serendip.stats.contingency import adjust_pairs
from serendip.stats.inference import ALPHA, add_holm, around, equality_test
from serendip.stats.notes import NotComputableError, listed
from serendip.stats.rank_tests import SMALLEST_GROUP, pairs_of, rank_test
from serendip.stats.results.arms import (
    ArmInteraction,
    Comparison,
    ComparisonByGroup,
    Estimate,
    HistorySources,
)

_SMALL_ARM = 20
_FEWEST_FOR_A_SLOPE = 10


def compared_arms(cases: Cases) -> Groups:
    return arms_of_size(cases.groups(ARM), SMALLEST_GROUP)


def arms_of_size(arms: Groups, smallest: int) -> Groups:
    arms = arms.at_least(smallest)
    if len(arms.names) < 2:
        raise NotComputableError(
            f"Too few responses: this needs two arms with at least {smallest} each, and "
            f"{'only one has' if arms.names else 'none has'} that many."
        )
    return arms


def planned_arms(cases: Cases) -> list[str]:
    """The design's arms if the data comes from it; otherwise those that the data has."""
    found, planned = cases.groups(ARM).names, [arm.name for arm in cases.design.arms]
    return planned if cases.fielded and set(found) <= set(planned) else list(found)


def compare_arms(cases: Cases) -> Comparison:
    comparison = _compare(cases, compared_arms(cases))
    counts, label = cases.groups(ARM).counts(), cases.design.arm_label
    for name in planned_arms(cases):
        if (size := counts.get(name, 0)) < SMALLEST_GROUP:
            cases.notes.warn(
                f"{label(name)} is left out of the comparison, because an arm needs {SMALLEST_GROUP} usable "
                f"responses and it has {size or 'none'}."
            )
    if small := [label(name) for name, size in counts.items() if SMALLEST_GROUP <= size < _SMALL_ARM]:
        cases.notes.warn(
            f"With fewer than {_SMALL_ARM} responses for {listed(small)}, only very large differences can "
            "show, and p values are approximate."
        )
    return comparison


def compare_within_groups(cases: Cases) -> ComparisonByGroup:
    moderator = cases.design.analysis.moderator or ""
    compared_arms(cases)
    groups, cut = cases.median_split(moderator)
    members = {name: cases.take(rows) for name, rows in groups.rows()}
    results = cases.notes.each(members, lambda name: _compare(members[name], compared_arms(members[name])))
    return {"variable": moderator, "cut": cut, "groups": results}


def compare_history_sources(cases: Cases) -> HistorySources | None:
    sources = cases.groups("history_source").at_least(1)
    if not sources.names:
        return None
    sizes = cases.numbers.get("history_size", np.full(cases.n, np.nan))
    known = {name: sizes[rows & ~np.isnan(sizes)] for name, rows in sources.rows()}
    result: HistorySources = {
        "counts": sources.counts(),
        "median_size": {name: float(np.median(values)) for name, values in known.items() if len(values)},
    }
    if len(sources.names) > 1 and (comparison := cases.notes.attempt("comparison", _compare, cases, sources)):
        result["comparison"] = comparison
    return result


def _compare(cases: Cases, groups: Groups) -> Comparison:
    comparison = cases.notes.each(cases.design.perceptions, lambda name: rank_test(cases, name, groups))
    add_holm(comparison.values())
    return comparison


def arm_by_moderator(cases: Cases) -> dict[str, ArmInteraction]:
    """Significant in one group and not in the other is no difference: this tests the difference itself."""
    moderator = cases.design.analysis.moderator or ""
    compared_arms(cases)
    tests = cases.notes.each(
        [name for name in cases.perceptions if name != moderator],
        lambda name: _slopes(cases, moderator, name),
    )
    add_holm(tests.values())
    return tests


def _slopes(cases: Cases, moderator: str, name: str) -> ArmInteraction:
    """One line for each arm, and a Wald F test of equal slopes with HC3 errors. Checked against sandwich."""
    values, arms = cases.matrix([moderator, name]), cases.groups(ARM)
    rows = ~has_blank(values) & (arms.codes >= 0)
    values = values[rows]
    arms = arms_of_size(arms.take(rows), _FEWEST_FOR_A_SLOPE)
    cases.require_variation(values, [moderator, name])
    z = standardise(values[:, 0])
    lines = {arm: _line(z[members], values[members, 1]) for arm, members in arms.rows()}
    slopes, variances = np.array(list(lines.values())).T
    if not (np.isfinite(variances) & (variances > 1e-20)).all():
        raise NotComputableError(
            f"{cases.label(name)} or {cases.label(moderator)} is constant within an arm."
        )
    df_error = int((arms.codes >= 0).sum()) - 2 * len(lines)
    wald = equality_test(slopes, np.diag(variances))
    f = wald["chi2"] / wald["df"]
    differences = {
        key: _t_estimate(lines[a][0] - lines[b][0], lines[a][1] + lines[b][1], df_error)
        for key, (a, b) in pairs_of(arms.names).items()
    }
    adjust_pairs(cases, list(differences.values()))
    return {
        "f": f,
        "df": wald["df"],
        "df_error": df_error,
        "p": float(fdtrc(wald["df"], df_error, f)),
        "p_holm": 1.0,
        "slopes": {arm: _t_estimate(*line, df_error) for arm, line in lines.items()},
        "differences": differences,
    }


def _line(x: Floats, y: Floats) -> tuple[float, float]:
    """The slope and its HC3 variance."""
    if not np.ptp(x):
        return np.nan, np.nan
    x, y = x - x.mean(), y - y.mean()
    weights = x / (x @ x)
    slope = weights @ y
    leverage = 1 / len(x) + weights * x
    return float(slope), float(np.square(weights * (y - slope * x) / (1 - leverage)).sum())


def _t_estimate(value: float, variance: float, df: int) -> Estimate:
    se = variance**0.5
    margin = float(stdtrit(df, 1 - ALPHA / 2)) * se
    return {"estimate": value, "ci": around(value, margin), "p": float(2 * stdtr(df, -abs(value) / se))}
