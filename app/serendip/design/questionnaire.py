"""Questions, the pages that hold them, and the scales that score them."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from serendip.design.values import Label, Name, Prose, Value, Wording, require_distinct


class _Question(Value):
    name: Name
    text: Wording
    label: Label = Field("", description="The short name in tables and figures.")
    required: bool = True


class Likert(_Question):
    """Answered and stored as 1 to `points`."""

    kind: Literal["likert"] = "likert"
    anchors: tuple[Wording, ...] = Field(min_length=2, max_length=11)
    expected: int | None = Field(None, description="Makes it an attention check with this right answer.")

    @property
    def points(self) -> int:
        return len(self.anchors)

    @model_validator(mode="after")
    def _expects_a_point(self) -> Self:
        if self.expected is not None and not 1 <= self.expected <= self.points:
            raise ValueError(f"the expected answer to '{self.name}' must be from 1 to {self.points}")
        return self


class Option(Value):
    value: Name
    text: Wording


class Choice(_Question):
    """Stored as the chosen option's `value`."""

    kind: Literal["choice"] = "choice"
    options: tuple[Option, ...] = Field(min_length=2, max_length=50)

    @model_validator(mode="after")
    def _options_differ(self) -> Self:
        require_distinct((option.value for option in self.options), "option")
        return self


class Number(_Question):
    kind: Literal["number"] = "number"
    minimum: float = 0
    maximum: float = 1_000_000
    whole: bool = True

    @model_validator(mode="after")
    def _range_is_not_empty(self) -> Self:
        if self.minimum > self.maximum:
            raise ValueError(f"the minimum of '{self.name}' is above its maximum")
        return self


class FreeText(_Question):
    kind: Literal["text"] = "text"
    max_length: int = Field(1000, ge=1, le=5000)


Question = Annotated[Likert | Choice | Number | FreeText, Field(discriminator="kind")]


class Page(Value):
    name: Name
    title: Wording
    intro: Wording | None = None
    questions: tuple[Question, ...] = Field(min_length=1, max_length=100)
    shows_item: bool = Field(False, description="The recommendation is on this page.")
    shuffle: bool = Field(False, description="Each participant gets the questions in their own order.")
    citation: Prose = ""


class Scale(Value):
    """The mean of its items, a reversed one counting as points + 1 - answer. Missing if any item is."""

    name: Name
    label: Label = ""
    items: tuple[Name, ...] = Field(min_length=1, max_length=100)
    reversed: tuple[Name, ...] = ()
    factors: dict[Name, tuple[Name, ...]] = Field({}, description="Published subscales, for the CFA.")

    @model_validator(mode="after")
    def _refers_to_its_items(self) -> Self:
        require_distinct(self.items, "item")
        for item in (*self.reversed, *(item for items in self.factors.values() for item in items)):
            if item not in self.items:
                raise ValueError(f"'{item}' is not an item of the scale '{self.name}'")
        return self
