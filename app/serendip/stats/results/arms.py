"""Results that compare arms, or other groups of participants."""

from typing import Literal, NotRequired, TypedDict

from serendip.stats.results.models import Bootstrap, ChiSquare
from serendip.stats.results.sample import Interval


class GroupSummary(TypedDict):
    n: int
    mean: float
    sd: float
    median: float
    ci: Interval


class Pair(TypedDict):
    """Its key is "first vs second", in alphabetical order. Positive values favour the first."""

    first: str
    second: str
    u: float
    z: float
    p: float
    p_bonferroni: float
    p_holm: float
    """These five are Mann-Whitney's."""
    dunn_z: float
    dunn_p: float
    p_adjusted: float
    """By the plan's test and correction."""
    cliffs_delta: float
    cliffs_delta_ci: Interval
    mean_difference: float
    mean_difference_ci: Interval


class RankTest(TypedDict):
    """Kruskal-Wallis, then each pair."""

    n: int
    h: float
    df: int
    p: float
    p_holm: float
    """Over all the variables compared."""
    epsilon_squared: float
    epsilon_squared_ci: Interval
    mean_ranks: dict[str, float]
    groups: dict[str, GroupSummary]
    pairs: dict[str, Pair]
    outperforms: dict[str, list[str]]
    """For each group, those that it is significantly above: the superscripts of the paper's Table 2."""


Comparison = dict[str, RankTest]


class ComparisonByGroup(TypedDict):
    variable: str
    cut: float
    groups: dict[str, Comparison]
    """For "high" and "low"."""


class Estimate(TypedDict):
    estimate: float
    ci: Interval
    p: float


class ArmInteraction(TypedDict):
    """Whether a perception's slope on the moderator (points per standard deviation) differs by arm."""

    f: float
    df: int
    df_error: int
    p: float
    p_holm: float
    slopes: dict[str, Estimate]
    differences: dict[str, Estimate]
    """By pair of arms; `p` has the plan's correction."""


class ArmEffect(TypedDict):
    """In points of the answer scale, against the reference arm."""

    estimate: float
    standardized: float
    ci: Interval
    p: float


class ArmMediation(TypedDict):
    total: ArmEffect
    on_mediator: ArmEffect
    through_mediator: ArmEffect
    other_routes: ArmEffect
    share: float | None
    """Of the total, through the mediator. None unless the total differs from zero."""
    share_ci: Interval | None
    direct: dict[str, ArmEffect]
    """The arm's own path to each variable of the model."""


class ArmEffects(TypedDict):
    reference: str
    mediator: str
    outcome: str
    n: int
    syntax: str
    """The model to whose every variable the arms were added as causes."""
    arms: dict[str, ArmMediation]
    bootstrap: Bootstrap


class Association(ChiSquare):
    """Pearson's test of a table of counts, without continuity correction."""

    n: int
    phi: float
    cramers_v: float
    cramers_v_ci: Interval
    p_permutation: float | None
    """Given, and to be preferred, when an expected count is under 5."""
    counts: dict[str, dict[str, int]]


class Rate(TypedDict):
    n: int
    count: int
    rate: float
    ci: Interval


class Rates(Association):
    arms: dict[str, Rate]
    differences: dict[str, Estimate]
    """By pair of arms; `p` has the plan's correction."""


class Assignment(ChiSquare):
    counts: dict[str, int]
    expected: dict[str, float]


class Balance(TypedDict):
    test: Literal["kruskal_wallis", "chi_square"]
    statistic: float
    df: int
    p: float
    p_holm: float
    effect_size: float
    """Epsilon squared, or Cramér's V."""
    effect_size_ci: Interval
    means: NotRequired[dict[str, float]]
    counts: NotRequired[dict[str, dict[str, int]]]


class Attrition(TypedDict):
    """Among everyone randomised."""

    arms: dict[str, Rate]
    test: NotRequired[Association]
    """Absent when it happened to nobody, or to everybody."""


class Randomisation(TypedDict):
    assignment: Assignment
    balance: dict[str, Balance]
    dropout: Attrition
    exclusion: Attrition
    """Left out for any reason, drop-out included."""
    stopped_at: dict[str, dict[str, int]]
    """By arm, the steps at which those who did not finish stand."""


class Change(TypedDict):
    kind: Literal["path", "interaction", "comparison", "pair"]
    name: str
    """A path's key, a variable, or "variable: first vs second"."""
    p_main: float
    p_alternative: float


class Robustness(TypedDict):
    """The same tests on other rows, and those whose verdict at 5% is then different."""

    n: int
    checked: int
    changed: list[Change]
    comparison: NotRequired[Comparison]


class Sensitivity(Robustness):
    alternative: Literal["without_outliers", "with_outliers"]
    paths: dict[str, dict[Literal["main", "alternative"], float]]
    """Standardised."""
    largest_shift: float


class Fallback(TypedDict):
    failures: dict[str, Rate]
    """By arm, among everyone randomised."""
    without: NotRequired[Robustness]


class HistorySources(TypedDict):
    counts: dict[str, int]
    median_size: dict[str, float]
    comparison: NotRequired[Comparison]
