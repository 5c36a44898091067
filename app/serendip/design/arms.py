"""The experiment's arms, how people are allocated to them, and the settings of the shared model."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from serendip.design.values import Label, Name, Value, WebAddress

Algorithm = Literal["hot", "rel_cf", "nov_cf", "ser_cf", "random", "adaptive", "plugin", "file", "http"]

ALGORITHM_LABELS: dict[str, str] = {
    "hot": "HOT",
    "rel_cf": "Rel-CF",
    "nov_cf": "Nov-CF",
    "ser_cf": "Ser-CF",
    "random": "Random",
    "adaptive": "Curiosity-adaptive",
    "plugin": "Python plug-in",
    "file": "Precomputed file",
    "http": "HTTP service",
}
_SOURCE_FIELD = {"plugin": "plugin", "file": "file", "http": "url"}


class Arm(Value):
    name: Name
    algorithm: Algorithm
    label: Label = ""
    weight: int = Field(1, ge=1, le=20, description="Places in each block.")
    plugin: Label | None = Field(None, description="An entry point in the group `serendip.recommenders`.")
    file: Label | None = Field(None, description="The name of precomputed recommendations in the dataset.")
    url: WebAddress | None = None
    timeout_seconds: float = Field(2, gt=0, le=10)
    options: dict[Name, bool | int | float | Label] = Field({}, description="Passed to a plug-in.")

    @model_validator(mode="after")
    def _names_its_source(self) -> Self:
        field = _SOURCE_FIELD.get(self.algorithm)
        if field and not getattr(self, field):
            raise ValueError(f"the arm '{self.name}' needs a {field}")
        return self


class Allocation(Value):
    method: Literal["blocks", "simple"] = "blocks"
    refill_after_minutes: int | None = Field(
        None, ge=1, le=10_080, description="Give a place out again when its holder has been idle this long."
    )

    @model_validator(mode="after")
    def _only_blocks_have_places(self) -> Self:
        if self.method == "simple" and self.refill_after_minutes:
            raise ValueError("refilling the places of drop-outs needs block allocation")
        return self


class ModelSettings(Value):
    """The parameters of equations 1-7 of Chen et al. (2019)."""

    alpha_per_day: float = Field(1.0, ge=0, le=1e6)
    neighbours: int = Field(100, ge=1, le=1000)
    min_clickers: int = Field(2, ge=1, le=1_000_000)
    co_clickers: Literal["auto", "exact"] | Annotated[int, Field(ge=2, le=1_000_000)] = Field(
        "auto", description="Ser-CF: exact, sampled to this many per pair, or exact wherever affordable."
    )
    seed: int = Field(1, ge=0, lt=2**31)
