"""The bases of all request and response bodies, and the few that several routes share."""

from datetime import UTC, datetime
from typing import Annotated, Any, Literal

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field, StringConstraints

Line = Annotated[str, StringConstraints(min_length=1, max_length=200, pattern=r"^[^\x00-\x1f]+$")]
"""One line of text, such as an id or a name."""

Moment = Annotated[
    AwareDatetime,
    Field(
        ge=datetime(1970, 1, 1, tzinfo=UTC),
        le=datetime(9000, 1, 1, tzinfo=UTC),
        description="With its zone.",
        examples=["2026-03-01T14:30:00+08:00"],
    ),
]


class Body(BaseModel):
    """A request. An unknown field is an error, so that a typing mistake cannot pass unnoticed."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Reply(BaseModel):
    """A response. `model_validate` fills it from any object that has its fields."""

    model_config = ConfigDict(from_attributes=True)


class Problem(Reply):
    code: str = Field(examples=["not_found"])
    message: str = Field(examples=["There is no study 'spring'."])


class ErrorReply(Reply):
    error: Problem


class JobReply(Reply):
    id: int = Field(examples=[7])
    kind: str = Field(examples=["build_model"])
    state: Literal["queued", "running", "done", "failed"]
    progress: float = Field(description="From 0 to 1.", examples=[0.4])
    step: str = Field(examples=["Finding similar items"])
    result: dict[str, Any] | None
    error: str | None = Field(description="Why it failed.")
    created_at: datetime
    finished_at: datetime | None
