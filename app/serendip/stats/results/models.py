"""Results of path models and factor analyses. Paths have keys such as "novelty -> serendipity"."""

from typing import Literal, NotRequired, TypedDict

from serendip.stats.results.sample import Interval, Normality


class Fit(TypedDict):
    """A saturated model (df 0) fits by construction, and has no p."""

    n: int
    parameters: int
    chi2: float
    df: int
    p: float | None
    cfi: float
    tli: float
    gfi: float
    agfi: float
    rmsea: float
    rmsea_ci: Interval
    """At 90%, as is customary."""
    srmr: float
    baseline_chi2: float
    baseline_df: int


class Effect(TypedDict):
    """`se`, `z` and `p` are normal theory. Intervals are bias-corrected when there is a `p_bootstrap`."""

    estimate: float
    se: float
    z: float | None
    p: float | None
    """None for a fixed parameter."""
    ci: Interval
    standardized: float
    standardized_se: float
    standardized_ci: Interval
    p_bootstrap: NotRequired[float]


class PathEffect(Effect):
    cause: str
    effect: str


class RouteEffect(PathEffect):
    through: list[str]


class Bootstrap(TypedDict):
    samples: int
    failed: int


class Factor(TypedDict):
    omega: float
    ave: float


class Modification(TypedDict):
    syntax: str
    """The line to add to the model."""
    index: float
    expected_change: float


class Model(TypedDict):
    syntax: str
    estimator: Literal["closed_form", "scoring", "semopy"]
    latent: list[str]
    fit: Fit
    paths: dict[str, PathEffect]
    loadings: dict[str, PathEffect]
    """From factor to indicator."""
    covariances: dict[str, Effect]
    """Keys are "a ~~ b"; `standardized` is the correlation, of residuals where the two are outcomes."""
    defined: dict[str, Effect]
    """What the syntax defines with `:=`."""
    r2: dict[str, float]
    factors: dict[str, Factor]
    bootstrap: NotRequired[Bootstrap]


class MainModel(Model):
    vif: dict[str, dict[str, float]]
    tolerance: dict[str, dict[str, float]]
    indirect: dict[str, PathEffect]
    total: dict[str, PathEffect]
    specific_indirect: dict[str, RouteEffect]
    """Keys are "a -> m -> y"."""
    modification_indices: list[Modification]


class TrimmedModel(Model):
    removed: list[str]


class WithoutOutliers(TypedDict):
    removed: int
    normality: Normality
    path_model: NotRequired[Model]


class ChiSquare(TypedDict):
    chi2: float
    df: int
    p: float


class FactorModel(Model):
    modification_indices: list[Modification]


class FactorAnalysis(TypedDict):
    one_factor: FactorModel
    subscales: NotRequired[FactorModel]
    difference: NotRequired[ChiSquare]


class PathDifference(ChiSquare):
    """A Wald test that one unstandardised path is the same in all groups."""

    p_holm: float
    difference: NotRequired[float]
    """With two groups: the first less the second."""
    ci: NotRequired[Interval]


class MultiGroup(TypedDict):
    cut: float | None
    """The median, when a number was split into "high" (at or above it) and "low"."""
    sizes: dict[str, int]
    left_out: dict[str, int]
    """Groups that are too small for the model."""
    chi2_free: float
    chi2_equal: float
    chi2_difference: float
    df_difference: int
    p: float
    groups: dict[str, Model]
    differences: dict[str, PathDifference]


class Slope(TypedDict):
    at: float
    """The moderator, in standard deviations from its mean."""
    value: float
    """The same in its own units."""
    level: float
    """The standardised effect at the cause's mean: with `slope`, a line to draw."""
    slope: float
    se: float
    p: float
    ci: Interval


class Region(TypedDict):
    """A stretch of the moderator's observed range, in its own units."""

    low: float
    high: float
    slope: Literal["positive", "negative", "not_significant"]


class Interaction(PathEffect):
    """`estimate` is the weight of the product of standardised variables: the paper's figure."""

    simple_slopes: list[Slope]
    johnson_neyman: list[Region]


class ScreenedInteraction(PathEffect):
    p_holm: float
    planned: bool


class Moderation(TypedDict):
    """Keys are "curiosity x novelty -> serendipity"."""

    moderator: str
    n: int
    interactions: dict[str, Interaction]
    screen: dict[str, ScreenedInteraction]
    fit: NotRequired[Fit]
    bootstrap: NotRequired[Bootstrap]


class Replicated(TypedDict):
    paper: float
    value: float
    ci: Interval
    p: float | None
    replicated: bool
    """Significant, with the paper's sign."""
    paper_in_ci: bool
    same_equation: bool
    """The outcome has the same causes as in the paper, so the two values mean the same."""


class Replication(TypedDict):
    paper_n: int
    paths: dict[str, Replicated]
    interactions: dict[str, Replicated]
    r2: dict[str, dict[Literal["paper", "value"], float]]
