"""The shape of an analysis: plain JSON values, never NaN or infinity."""

from typing import Any, NotRequired, TypedDict

from serendip.stats.results import arms, models, sample


class Caution(TypedDict):
    section: str
    message: str


class Analysis(TypedDict):
    """A section that could not be computed is absent, and `unavailable` says why."""

    settings: dict[str, Any]
    """The design's analysis plan, as run."""
    perceptions: list[str]
    arms: list[str]
    """Those that occur in the responses, in the design's order."""
    labels: dict[str, str]
    arm_labels: dict[str, str]
    unavailable: dict[str, str]
    """A sentence for each missing section or part of one, by its dotted key: "multi_group.age"."""
    warnings: list[Caution]

    sample: sample.Sample
    normality: NotRequired[sample.Normality]
    outliers: NotRequired[sample.Outliers]
    descriptives: NotRequired[dict[str, sample.Descriptive]]
    likert: NotRequired[dict[str, sample.LikertCounts]]
    spearman: NotRequired[dict[str, dict[str, float]]]
    spearman_p: NotRequired[dict[str, dict[str, float]]]
    scales: NotRequired[dict[str, sample.ScaleQuality]]
    cfa: NotRequired[dict[str, models.FactorAnalysis]]

    path_model: NotRequired[models.MainModel]
    hypothesised_model: NotRequired[models.Model]
    trimmed_model: NotRequired[models.TrimmedModel]
    without_outliers: NotRequired[models.WithoutOutliers]
    multi_group: NotRequired[dict[str, models.MultiGroup]]
    moderation: NotRequired[models.Moderation]
    replication: NotRequired[models.Replication]

    comparison: NotRequired[arms.Comparison]
    comparison_by_group: NotRequired[arms.ComparisonByGroup]
    arm_by_moderator: NotRequired[dict[str, arms.ArmInteraction]]
    arm_effects: NotRequired[arms.ArmEffects]
    revisit: NotRequired[arms.Rates]
    purchase: NotRequired[arms.Rates]
    opened_item: NotRequired[arms.Rates]
    randomisation: NotRequired[arms.Randomisation]
    fallback: NotRequired[arms.Fallback]
    history_sources: NotRequired[arms.HistorySources]
    sensitivity: NotRequired[arms.Sensitivity]

    behaviour: NotRequired[dict[str, sample.Behaviour]]
    """By column: revisited, purchased, opened_item."""
    measures: NotRequired[dict[str, sample.MeasureAgreement]]
    """By offline measure, without the prefix of its column."""
