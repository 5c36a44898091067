"""Differences between two arms, turned so that they read in the direction that a sentence needs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

from serendip.stats.results.arms import Estimate, Pair, RankTest


@dataclass(frozen=True)
class Lead:
    """Positive values favour the arm that was named first."""

    points: float
    points_ci: list[float]
    delta: float
    delta_ci: list[float]
    sign: int
    tests: Pair


def leader(test: RankTest) -> str:
    return max(test["mean_ranks"], key=test["mean_ranks"].__getitem__)


def later_first(arms: Sequence[str]) -> list[tuple[str, str]]:
    """Every pair, with the earlier arm second: designs list their baseline first."""
    return [(later, earlier) for earlier, later in combinations(arms, 2)]


def oriented(test: RankTest, arm: str, other: str) -> Lead:
    key, sign = _stored(test["pairs"], arm, other)
    pair = test["pairs"][key]
    return Lead(
        sign * pair["mean_difference"],
        _turned(pair["mean_difference_ci"], sign),
        sign * pair["cliffs_delta"],
        _turned(pair["cliffs_delta_ci"], sign),
        sign,
        pair,
    )


def difference(differences: Mapping[str, Estimate], arm: str, other: str) -> Estimate:
    key, sign = _stored(differences, arm, other)
    found = differences[key]
    return {"estimate": sign * found["estimate"], "ci": _turned(found["ci"], sign), "p": found["p"]}


def _stored(pairs: Mapping[str, object], arm: str, other: str) -> tuple[str, int]:
    return (key, 1) if (key := f"{arm} vs {other}") in pairs else (f"{other} vs {arm}", -1)


def _turned(bounds: Sequence[float], sign: int) -> list[float]:
    return sorted(sign * bound for bound in bounds)
