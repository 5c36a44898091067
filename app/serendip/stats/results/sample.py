"""Results that describe the sample and its scales."""

from typing import Literal, NotRequired, TypedDict

Interval = list[float]
"""[low, high], at 95%."""

Reason = Literal[
    "incomplete", "duplicate", "straight_line", "attention_check", "too_fast", "manual", "outlier"
]


class Sample(TypedDict):
    received: int
    excluded: dict[Reason, int]
    """In the order applied. The first three are always there, the others when their rule is in force."""
    analysed: int
    by_arm: dict[str, int]
    without_arm: int
    categories: dict[str, dict[str, int]]
    """Counts of the analysed answers to each choice question, such as gender."""


class Normality(TypedDict):
    """Mardia's multivariate kurtosis."""

    kurtosis: float
    critical_ratio: float


class Outliers(TypedDict):
    rule: Literal["paper", "p001"]
    dropped: bool
    """Whether the main results leave them out."""
    flagged: int
    limit_reached: bool
    """The paper's rule stopped before the critical ratio fell to 1.96."""
    before: Normality
    after: Normality


class Descriptive(TypedDict):
    """None stands for what a constant variable, or too few answers, leave undefined."""

    n: int
    mean: float
    sd: float | None
    median: float
    minimum: float
    maximum: float
    ks: float | None
    ks_p: float | None
    skewness: float | None
    kurtosis: float | None


class LikertCounts(TypedDict):
    """How many gave answer 1, 2, … to a statement, as it was asked."""

    all: list[int]
    by_arm: dict[str, list[int]]


class Components(TypedDict):
    """Principal components with an eigenvalue above 1, after varimax rotation."""

    count: int
    loadings: dict[str, list[float]]
    variance_shares: list[float]


class ScaleQuality(TypedDict):
    n: int
    alpha: float
    alpha_ci: Interval
    item_total: dict[str, float]
    alpha_if_deleted: dict[str, float]
    """Empty for a scale of two items."""
    eigenvalues: list[float]
    pca: NotRequired[Components]


class Correlation(TypedDict):
    n: int
    rho: float
    ci: Interval
    p: float


class MeasureAgreement(Correlation):
    perception: str


class OddsRatio(TypedDict):
    """For one standard deviation more of the perception."""

    odds_ratio: float
    ci: Interval
    p: float
    p_holm: float


class Predictor(TypedDict):
    auc: float
    alone: OddsRatio
    adjusted: OddsRatio
    """With all other perceptions held constant."""


class Behaviour(TypedDict):
    """A logistic regression of a yes-or-no behaviour on the perceptions."""

    n: int
    events: int
    chi2: float
    df: int
    p: float
    mcfadden_r2: float
    auc: float
    predictors: dict[str, Predictor]
