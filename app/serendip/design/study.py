"""A whole study design, and the rules that hold between its parts."""

from typing import Self

from pydantic import Field, model_validator

from serendip.design.arms import ALGORITHM_LABELS, Allocation, Arm, ModelSettings
from serendip.design.columns import is_reserved
from serendip.design.fieldwork import Ethics, Presentation, Recruiting, TimeZone
from serendip.design.model_syntax import check_model
from serendip.design.plan import AnalysisPlan
from serendip.design.questionnaire import Choice, Likert, Number, Page, Question, Scale
from serendip.design.values import Label, Language, Value, in_language, require_distinct

CURIOSITY = "curiosity"
FIXED_STEPS = ("consent", "picks", "complete")


class StudyDesign(Value):
    title: Label = Field(min_length=1)
    languages: tuple[Language, ...] = Field(("en", "zh-Hans"), min_length=1, max_length=30)
    time_zone: TimeZone = "UTC"
    ethics: Ethics
    presentation: Presentation = Presentation()
    recruiting: Recruiting = Recruiting()
    arms: tuple[Arm, ...] = Field(min_length=2, max_length=12)
    allocation: Allocation = Allocation()
    recommender: ModelSettings = ModelSettings()
    pages: tuple[Page, ...] = Field(min_length=1, max_length=20)
    scales: tuple[Scale, ...] = Field((), max_length=100)
    analysis: AnalysisPlan = AnalysisPlan()

    @property
    def questions(self) -> dict[str, Question]:
        return {question.name: question for page in self.pages for question in page.questions}

    @property
    def variables(self) -> tuple[str, ...]:
        """Everything numeric that a model can name: Likert items, numbers and scales."""
        items = [name for name, question in self.questions.items() if isinstance(question, Likert | Number)]
        return (*items, *(scale.name for scale in self.scales))

    @property
    def statements(self) -> tuple[Likert, ...]:
        """The Likert items about the recommendation, without attention checks."""
        shown = [question for page in self.pages if page.shows_item for question in page.questions]
        return tuple(q for q in shown if isinstance(q, Likert) and q.expected is None)

    @property
    def perceptions(self) -> tuple[str, ...]:
        """The variables that arms are compared on: each statement, or the scales that it belongs to."""
        names: list[str] = []
        for statement in self.statements:
            names += [scale.name for scale in self.scales if statement.name in scale.items] or [
                statement.name
            ]
        return tuple(dict.fromkeys(names))

    @property
    def page_order(self) -> tuple[Page, ...]:
        """The pages as asked. An adaptive arm needs the curiosity score, so then it comes first for all."""
        if not any(arm.algorithm == "adaptive" for arm in self.arms):
            return self.pages
        return tuple(sorted(self.pages, key=lambda page: page not in self._curiosity_pages()))

    @property
    def has_outside_calls(self) -> bool:
        """An arm runs the researcher's code or asks their service, and may take up to its timeout."""
        return any(arm.algorithm in ("plugin", "http") for arm in self.arms)

    def scale(self, name: str) -> Scale | None:
        return next((scale for scale in self.scales if scale.name == name), None)

    def label(self, variable: str) -> str:
        named = self.scale(variable) or self.questions.get(variable)
        return (named and named.label) or variable.replace("_", " ").capitalize()

    def group_label(self, variable: str, value: str) -> str:
        """One answer to a choice question, or one side of a median split."""
        question = self.questions.get(variable)
        if isinstance(question, Choice):
            return next((in_language(each.text) for each in question.options if each.value == value), value)
        return value[:1].upper() + value[1:]

    def arm_label(self, name: str) -> str:
        own = next((arm.label for arm in self.arms if arm.name == name), "")
        return own or ALGORITHM_LABELS.get(name, name)

    def _curiosity_pages(self) -> list[Page]:
        scale = self.scale(CURIOSITY)
        return [page for page in self.pages if scale and any(q.name in scale.items for q in page.questions)]

    @model_validator(mode="after")
    def _names_are_distinct(self) -> Self:
        require_distinct(self.languages, "language")
        require_distinct((arm.name for arm in self.arms), "arm name")
        require_distinct((*FIXED_STEPS, *(page.name for page in self.pages)), "page name")
        columns = [question.name for page in self.pages for question in page.questions]
        columns += [scale.name for scale in self.scales]
        require_distinct(columns, "name")
        if reserved := [name for name in columns if is_reserved(name)]:
            raise ValueError(f"the name '{reserved[0]}' is taken by a column of the export; choose another")
        return self

    @model_validator(mode="after")
    def _pages_fit_the_arms(self) -> Self:
        if not any(page.shows_item for page in self.pages):
            raise ValueError("one page must show the recommendation")
        if any(arm.algorithm == "adaptive" for arm in self.arms):
            pages = self._curiosity_pages()
            if not pages or any(page.shows_item for page in pages):
                raise ValueError("the adaptive arm needs the curiosity scale on a page of its own")
        return self

    @model_validator(mode="after")
    def _scales_score_likert_items(self) -> Self:
        questions = self.questions
        for scale in self.scales:
            items = [questions.get(name) for name in scale.items]
            for name, item in zip(scale.items, items, strict=True):
                if not isinstance(item, Likert):
                    raise ValueError(
                        f"the scale '{scale.name}' uses '{name}', which is not a Likert question"
                    )
            if len({item.points for item in items if isinstance(item, Likert)}) > 1:
                raise ValueError(f"the items of the scale '{scale.name}' differ in their number of points")
        return self

    @model_validator(mode="after")
    def _plan_names_what_is_asked(self) -> Self:
        plan, variables = self.analysis, self.variables
        check_model(plan.model, variables)
        check_model(plan.hypothesised_model, variables)
        needs: dict[str, tuple[list[str | None], tuple[str, ...]]] = {
            "moderator": ([plan.moderator], variables),
            "mediator": ([plan.mediator], variables),
            "outcome": ([plan.outcome], variables),
            "grouping variable": (list(plan.groups), (*variables, *self.questions)),
            "scale": (list(plan.cfa), tuple(scale.name for scale in self.scales)),
        }
        for role, (names, known) in needs.items():
            for name in names:
                if name is not None and name not in known:
                    raise ValueError(f"the analysis uses the {role} '{name}', which this study does not have")
        return self
