"""P-values, intervals and corrections that several analyses share."""

from collections.abc import Iterable, MutableMapping, Sequence
from typing import Any, cast

import numpy as np
from scipy.special import chdtrc, chndtr, chndtrinc, ndtr, ndtri

from serendip.stats.arrays import Floats
from serendip.stats.results.arms import Rate
from serendip.stats.results.models import ChiSquare
from serendip.stats.results.sample import Interval

ALPHA = 0.05
Z95 = float(ndtri(1 - ALPHA / 2))


def normal_p(z: float) -> float:
    return float(2 * ndtr(-abs(z)))


def chi_square(statistic: float | Floats, df: int) -> ChiSquare:
    statistic = max(float(statistic), 0.0)
    return {"chi2": statistic, "df": df, "p": float(chdtrc(df, statistic))}


def around(estimate: float, margin: float) -> Interval:
    return [estimate - margin, estimate + margin]


def holm(p_values: Sequence[float]) -> list[float]:
    order = np.argsort(p_values, kind="stable")
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(np.asarray(p_values)[order] * np.arange(len(order), 0, -1))
    return cast(list[float], adjusted.clip(max=1).tolist())


def corrected(p_values: Sequence[float], correction: str) -> list[float]:
    return holm(p_values) if correction == "holm" else [min(1.0, p * len(p_values)) for p in p_values]


def add_holm(tests: Iterable[Any]) -> None:
    """Give each of a family of results its `p_holm`."""
    family: list[MutableMapping[str, float]] = list(tests)
    for test, adjusted in zip(family, holm([test["p"] for test in family]), strict=True):
        test["p_holm"] = adjusted


def noncentrality_interval(statistic: float, df: int, level: float = 0.95) -> Floats:
    """The noncentralities under which a chi-square statistic is at neither tail."""
    tails = ((1 + level) / 2, (1 - level) / 2)
    return np.array([chndtrinc(statistic, df, t) if chndtr(statistic, df, 0) > t else 0.0 for t in tails])


def share_interval(statistic: float, df: int, total: float) -> Interval:
    """For an effect size of the form statistic / total. It always reaches up to the estimate."""
    # Far below its df, a statistic fits no noncentrality at all, which is luck and not precision.
    low, high = noncentrality_interval(max(statistic, df), df)
    return [min(low / total, 1.0), min(max(high, statistic) / total, 1.0)]


def equality_test(estimates: Floats, covariances: Floats) -> ChiSquare:
    """Wald's test that all estimates are the same."""
    contrasts = np.diff(np.eye(len(estimates)), axis=0)
    gaps = contrasts @ estimates
    return chi_square(gaps @ np.linalg.solve(contrasts @ covariances @ contrasts.T, gaps), len(gaps))


def rate(count: int, n: int) -> Rate:
    """With Wilson's score interval."""
    centre = (count + Z95**2 / 2) / (n + Z95**2)
    low, high = around(centre, Z95 * (count * (n - count) / n + Z95**2 / 4) ** 0.5 / (n + Z95**2))
    return {
        "n": n,
        "count": count,
        "rate": count / n,
        "ci": [low if count else 0.0, high if count < n else 1.0],
    }
