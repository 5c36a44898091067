"""The analysis that a study commits to before it sees its data."""

from typing import Literal

from pydantic import Field

from serendip.design.values import Name, Prose, Value

OutlierRule = Literal["keep", "paper", "p001"]


class Screening(Value):
    """Incomplete responses and those excluded by hand are always left out."""

    duplicates: bool = True
    straight_lines: bool = True
    attention_checks: bool = True
    minimum_seconds: float | None = Field(None, gt=0, le=86_400)
    outliers: OutlierRule = "keep"


class Path(Value):
    cause: Name
    effect: Name


class AnalysisPlan(Value):
    model: Prose = Field("", description="The main path model, in lavaan syntax.")
    hypothesised_model: Prose = ""
    moderator: Name | None = None
    moderated_paths: tuple[Path, ...] = Field((), max_length=100)
    groups: tuple[Name, ...] = Field((), max_length=20, description="Variables for multi-group tests.")
    mediator: Name | None = Field(None, description="What the arms' effect on `outcome` may run through.")
    outcome: Name | None = None
    screening: Screening = Screening()
    pairwise_test: Literal["mann_whitney", "dunn"] = "mann_whitney"
    correction: Literal["bonferroni", "holm"] = "bonferroni"
    cfa: tuple[Name, ...] = Field((), max_length=20, description="Scales that get a factor analysis.")
    bootstrap: int = Field(500, ge=0, le=20_000)
    seed: int = Field(1, ge=0, lt=2**31)
