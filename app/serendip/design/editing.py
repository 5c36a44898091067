"""Adding, changing and reordering the parts of a design. Each function returns a new, checked design."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Sequence
from itertools import count
from typing import Any, Literal, TypeVar

from serendip.design.arms import Arm
from serendip.design.columns import RECORD_COLUMNS, is_reserved
from serendip.design.document import revise
from serendip.design.instruments import Instrument
from serendip.design.model_syntax import parse_model
from serendip.design.questionnaire import Likert, Page, Question, Scale
from serendip.design.references import with_renamed
from serendip.design.study import StudyDesign
from serendip.design.values import Value, Wording
from serendip.errors import NotFoundError, SerendipError

Kind = Literal["arm", "page", "question", "scale"]
Part = TypeVar("Part", bound=Arm | Page | Question | Scale)

_NAME_LENGTH = 32


def name_from(text: str, taken: Collection[str], fallback: str) -> str:
    """A free name made of the text's first words, or of `fallback` if it has no Latin ones."""
    plain = unicodedata.normalize("NFKD", text.casefold()).encode("ascii", "ignore").decode()
    stem = "_".join(re.findall("[a-z0-9]+", plain)[:4])[:_NAME_LENGTH].strip("_")
    if not stem[:1].isalpha() or is_reserved(f"{stem}_"):
        stem = f"{fallback}_{stem}".strip("_")
    return free_name(stem, {*taken, *RECORD_COLUMNS})


def free_name(stem: str, taken: Collection[str]) -> str:
    candidates = (stem if number == 1 else f"{stem}_{number}" for number in count(1))
    return next(name for name in candidates if name not in taken)


def column_names(design: StudyDesign) -> set[str]:
    return {*design.questions, *(scale.name for scale in design.scales)}


def named(parts: Iterable[Part], name: str, kind: Kind) -> Part:
    for part in parts:
        if part.name == name:
            return part
    raise NotFoundError(f"This study has no {kind} '{name}'.")


def page_of(design: StudyDesign, question_name: str) -> Page:
    question = named(design.questions.values(), question_name, "question")
    return next(page for page in design.pages if question in page.questions)


def put_arm(design: StudyDesign, arm: Arm, replacing: str | None = None) -> StudyDesign:
    return _revised(design, arms=_put(design.arms, arm, replacing))


def put_page(design: StudyDesign, page: Page, replacing: str | None = None) -> StudyDesign:
    return _revised(design, pages=_put(design.pages, page, replacing))


def put_scale(design: StudyDesign, scale: Scale, replacing: str | None = None) -> StudyDesign:
    """A new name follows the scale into the models and the plan."""
    if replacing:
        design = with_renamed(design, replacing, scale.name)
    return _revised(design, scales=_put(design.scales, scale, replacing and scale.name))


def add_questions(
    design: StudyDesign, page: Page, questions: Sequence[Question], scales: Sequence[Scale] = ()
) -> StudyDesign:
    """At the end of the page. A page that is new to the design comes last, and already holds them."""
    if page in design.pages:
        pages = _put(design.pages, _holding(page, [*page.questions, *questions]), page.name)
    else:
        pages = [*design.pages, page]
    return _revised(design, pages=pages, scales=[*design.scales, *scales])


def change_question(design: StudyDesign, name: str, question: Question, page: Page) -> StudyDesign:
    """Puts it on `page`, which may be new. A page that is left empty goes."""
    home = page_of(design, name)
    design = with_renamed(design, name, question.name)
    pages = []
    for each in design.pages:
        questions = [other for other in each.questions if other.name != question.name]
        if each.name == page.name == home.name:
            questions = _put(each.questions, question, question.name)
        elif each.name == page.name:
            questions.append(question)
        if questions:
            pages.append(_holding(each, questions))
    is_new = all(each.name != page.name for each in design.pages)
    return _revised(design, pages=[*pages, page] if is_new else pages)


def scale_mates(design: StudyDesign, name: str) -> set[str]:
    """The question, and every item that must have as many points because scales tie them together."""
    mates = {name}
    while more := {i for scale in design.scales if mates & set(scale.items) for i in scale.items} - mates:
        mates |= more
    return mates


def with_anchors(design: StudyDesign, names: Collection[str], anchors: Sequence[Wording]) -> StudyDesign:
    def changed(question: Question) -> Any:
        is_chosen = question.name in names and isinstance(question, Likert)
        return question.model_dump() | {"anchors": anchors} if is_chosen else question

    pages = [page.model_dump() | {"questions": list(map(changed, page.questions))} for page in design.pages]
    return revise(design, pages=pages)


def has_instrument(design: StudyDesign, instrument: Instrument) -> bool:
    return all(question.name in design.questions for question in instrument.page.questions)


def add_instrument(design: StudyDesign, instrument: Instrument) -> StudyDesign:
    """Adds what the design lacks of it, so it also brings back items that were removed."""
    if has_instrument(design, instrument):
        raise SerendipError("The study already has these questions.")
    missing = [question for question in instrument.page.questions if question.name not in design.questions]
    page = next((page for page in design.pages if page.name == instrument.page.name), None)
    design = add_questions(design, page or _holding(instrument.page, missing), missing)
    for scale in instrument.scales:
        design = put_scale(design, scale, scale.name if design.scale(scale.name) else None)
    return design


def move(design: StudyDesign, kind: Kind, name: str, step: int) -> StudyDesign:
    """By `step` places among its own kind. A question stays on its page."""
    if kind == "question":
        page = page_of(design, name)
        return put_page(design, _holding(page, _moved(page.questions, kind, name, step)), page.name)
    return _revised(design, **{f"{kind}s": _moved(getattr(design, f"{kind}s"), kind, name, step)})


def with_models(design: StudyDesign, model: str, hypothesised_model: str) -> StudyDesign:
    """A path that leaves the model is no longer tested for moderation."""
    plan = design.analysis
    dropped = set(parse_model(plan.model).paths) - set(parse_model(model).paths)
    kept = [path for path in plan.moderated_paths if (path.cause, path.effect) not in dropped]
    changes = {"model": model, "hypothesised_model": hypothesised_model, "moderated_paths": kept}
    return revise(design, analysis=plan.model_dump() | changes)


def _put(parts: Sequence[Part], part: Part, replacing: str | None) -> list[Part]:
    if replacing is None:
        return [*parts, part]
    return [part if each.name == replacing else each for each in parts]


def _moved(parts: Sequence[Part], kind: Kind, name: str, step: int) -> list[Part]:
    part, order = named(parts, name, kind), list(parts)
    place = order.index(part)
    order.insert(max(place + step, 0), order.pop(place))
    return order


def _holding(page: Page, questions: Sequence[Question]) -> Page:
    return page.model_copy(update={"questions": tuple(questions)})


def _revised(design: StudyDesign, **changes: Sequence[Value]) -> StudyDesign:
    # As data, because Pydantic does not check a value again that is already of the right class.
    data = {field: [part.model_dump() for part in parts] for field, parts in changes.items()}
    return revise(design, **data)
