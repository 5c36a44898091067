"""How participants are reached, what they are told, and what they see."""

from functools import lru_cache
from typing import Annotated, Literal, Self
from zoneinfo import available_timezones

from pydantic import AfterValidator, AwareDatetime, Field, StringConstraints, model_validator

from serendip.design.values import Origin, Value, WebAddress, Wording

Parameter = Annotated[str, StringConstraints(pattern=r"^[A-Za-z_][A-Za-z0-9_.-]{0,63}$")]
CardField = Literal["image", "description", "price", "category"]


@lru_cache(maxsize=100)  # listing the zones reads hundreds of files
def _known_zone(name: str) -> str:
    if name != "UTC" and name not in available_timezones():
        raise ValueError(f"'{name}' is not a time zone; write it like Europe/Berlin")
    return name


TimeZone = Annotated[str, AfterValidator(_known_zone)]


class Panel(Value):
    """A recruiting platform that sends people with an id and takes them back by URL."""

    name: Literal["prolific", "other"] = "other"
    id_parameter: Parameter
    submission_parameter: Parameter | None = Field(None, description="A per-visit secret that may resume.")
    study_parameter: Parameter | None = None
    complete_url: WebAddress = Field(description="`{id}` stands for the panel's id of the person.")
    no_consent_url: WebAddress | None = None
    screen_out_url: WebAddress | None = None


class Recruiting(Value):
    open_link: bool = True
    panel: Panel | None = None
    embed_origins: tuple[Origin, ...] = Field((), max_length=20)


class Schedule(Value):
    """When new people may start. Not part of the design, so it can change after launch."""

    target_size: int | None = Field(None, ge=1, le=100_000_000)
    opens_at: AwareDatetime | None = None
    closes_at: AwareDatetime | None = None

    @model_validator(mode="after")
    def _opens_first(self) -> Self:
        if self.opens_at and self.closes_at and self.opens_at >= self.closes_at:
            raise ValueError("the study must open before it closes")
        return self


class Ethics(Value):
    consent: Wording
    debriefing: Wording
    lottery: Wording | None = Field(None, description="Describes the prize and turns the lottery on.")


class Presentation(Value):
    domain: Literal["products", "films", "music", "news", "books", "other"] = "products"
    list_length: int = Field(1, ge=1, le=10)
    card: tuple[CardField, ...] = ("image", "description", "price")
    minimum_picks: int = Field(3, ge=1, le=20)
    picture_origins: tuple[Origin, ...] = Field(
        (), max_length=20, description="Other hosts that pictures may load from. The consent page names them."
    )
