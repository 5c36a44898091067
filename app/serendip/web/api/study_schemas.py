"""The bodies of the routes for studies."""

from datetime import datetime
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from serendip.design.document import MAX_DESIGN_CHARACTERS, design_from_toml, revise
from serendip.design.domains import Domain, in_domain
from serendip.design.fieldwork import Schedule
from serendip.design.starters import STARTERS
from serendip.design.study import StudyDesign
from serendip.studies.study import SLUG_PATTERN, State
from serendip.web.api.schemas import Body, JobReply, Line, Moment, Reply

Slug = Annotated[
    str, Field(pattern=SLUG_PATTERN, description="Part of the study's link.", examples=["spring"])
]


class DesignSource(Body):
    design: StudyDesign | None = Field(None, description="The design as JSON.")
    toml: str | None = Field(
        None, max_length=MAX_DESIGN_CHARACTERS, description="Or as the text of a design file."
    )

    @model_validator(mode="after")
    def _not_both(self) -> Self:
        if self.design and self.toml is not None:
            raise ValueError("give the design as `design` or as `toml`, not both")
        return self

    def read(self) -> StudyDesign | None:
        return self.design if self.toml is None else design_from_toml(self.toml)


class NewStudy(DesignSource):
    slug: Slug
    dataset: Line = Field(examples=["shop"])
    template: Literal["paper", "personality", "short", "own"] | None = Field(
        None, description="What to start from, instead of a design. By default `paper`."
    )
    title: Line | None = Field(None, description="Replaces the design's.")
    domain: Domain | None = Field(
        None, description="Fits the nine statements and the card to this kind of item."
    )

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if self.template and (self.design or self.toml is not None):
            raise ValueError("give a `template` or a design, not both")
        return self

    def starting_design(self) -> StudyDesign:
        design = self.read() or STARTERS[self.template or "paper"].design()
        if self.domain:
            design = in_domain(design, self.domain)
        return revise(design, title=self.title or design.title)


class DesignChange(DesignSource):
    revision: int | None = Field(None, description="Refuse the change unless the design is at this revision.")


class Copy(Body):
    slug: Slug


class DatasetChoice(Body):
    dataset: Line = Field(examples=["shop"])


class ScheduleChange(Schedule):
    """What is left out is cleared."""

    opens_at: Moment | None = None
    closes_at: Moment | None = None


class StateChange(Body):
    state: Literal["open", "paused", "closed"] = Field(examples=["paused"])


class StudyReply(Reply):
    slug: Slug
    title: str = Field(examples=["Serendipity and satisfaction"])
    state: State
    simulated: bool
    dataset: str = Field(examples=["shop"])
    url: str = Field(description="The open link.", examples=["https://survey.example.org/s/spring"])
    revision: int = Field(description="Rises with each change of the design.")
    schedule: Schedule
    plan_hash: str | None = Field(description="The SHA-256 of the plan that was frozen at launch.")
    created_at: datetime
    launched_at: datetime | None


class StudyList(Reply):
    studies: list[StudyReply]


class Readiness(Reply):
    obstacles: list[str] = Field(description="Why the study cannot launch yet.")
    stock_consent: bool = Field(description="The consent text is the template's, which does not name you.")
    untranslated: dict[str, list[str]] = Field(description="By language, the parts that lack it.")
    check: JobReply | None = Field(description="The latest pre-launch check.")
