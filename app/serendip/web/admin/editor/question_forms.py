"""Questions, pages and scales as their forms post them."""

import re
from collections.abc import Sequence
from typing import Any

from starlette.datastructures import FormData

from serendip.design import editing
from serendip.design.columns import is_reserved
from serendip.design.instruments import AGREEMENT_5, AGREEMENT_7, EXTENT_5
from serendip.design.questionnaire import Choice, FreeText, Likert, Number, Page, Question, Scale
from serendip.design.study import FIXED_STEPS, StudyDesign
from serendip.design.values import Wording, in_language
from serendip.web.admin.editor.wording import read_list, required_wording
from serendip.web.admin.forms import FormError, checked, filled, text, ticks

ANSWER_SETS = {
    "agreement_5": ("5 points: strongly disagree to strongly agree", AGREEMENT_5),
    "agreement_7": ("7 points: disagree strongly to agree strongly", AGREEMENT_7),
    "extent_5": ("5 points: not at all to extremely", EXTENT_5),
}
_STORED_AS = re.compile(r"\s*\[([a-z][a-z0-9_]*)\]$")
_REVERSED = re.compile(r"\s*[(（]R[)）]$", re.IGNORECASE)


def answer_set_of(anchors: Sequence[Wording]) -> str:
    return next((key for key, (_, known) in ANSWER_SETS.items() if tuple(anchors) == known), "own")


def option_lines(question: Choice, main_lines: str) -> str:
    """Each option's text, and its stored value in brackets where that does not follow from the text."""
    written, taken = [], set[str]()
    for option, line in zip(question.options, main_lines.splitlines(), strict=False):
        is_derived = editing.name_from(line, taken, "option") == option.value and not _STORED_AS.search(line)
        written.append(line if is_derived else f"{line} [{option.value}]")
        taken.add(option.value)
    return "\n".join(written)


def with_question(form: FormData, design: StudyDesign, kind: str, name: str | None) -> StudyDesign:
    stored = editing.named(design.questions.values(), name, "question") if name else None
    question = _question(form, design, stored.kind if stored else kind, stored)
    page = _chosen_page(form, design, [question])
    if name is None:
        return editing.add_questions(design, page, [question])
    if isinstance(question, Likert) and isinstance(stored, Likert):
        mates = editing.scale_mates(design, name)
        if "whole_scale" in form:
            design = editing.with_anchors(design, mates, question.anchors)
        elif question.points != stored.points and len(mates) > 1:
            raise FormError(
                {"whole_scale": "The items of a scale need the same number of points. Tick this."}
            )
    return editing.change_question(design, name, question, page)


def with_statements(form: FormData, design: StudyDesign) -> StudyDesign:
    """A new scale together with its items."""
    label, statements = text(form, "label"), read_list(form, design, "items", [])
    if not label or not statements:
        raise FormError({"items" if label else "label": "Fill this in."})
    name = column_name(form, design, label, "scale", None)
    anchors, taken = _anchors(form, design, []), editing.column_names(design) | {name}
    items, reversed_items = [], []
    for number, statement in enumerate(statements, start=1):
        item = editing.free_name(f"{name[:40]}_{number}", taken)
        taken.add(item)
        if any(map(_REVERSED.search, statement.values())):
            reversed_items.append(item)
        wording = {language: _REVERSED.sub("", line) for language, line in statement.items()}
        values = {"name": item, "label": f"{label} {number}", "text": wording, "anchors": anchors}
        items.append(checked(form, Likert, values))
    names = [item.name for item in items]
    scale = checked(form, Scale, {"name": name, "label": label, "items": names, "reversed": reversed_items})
    return editing.add_questions(design, _chosen_page(form, design, items), items, [scale])


def column_name(form: FormData, design: StudyDesign, source: str, fallback: str, own: str | None) -> str:
    """The name that was typed, if it is free, or one made from `source`."""
    name, taken = text(form, "name"), editing.column_names(design) - {own or ""}
    if name in taken:
        raise FormError({"name": f"Another question or scale is called '{name}'."})
    if is_reserved(name):
        raise FormError({"name": f"'{name}' is taken by a column of the export."})
    return name or editing.name_from(source, taken, fallback)


def _question(form: FormData, design: StudyDesign, kind: str, stored: Question | None) -> Question:
    wording = required_wording(form, design, "text", stored.text if stored else None)
    source = text(form, "label") or in_language(wording)
    name = column_name(form, design, source, "question", stored.name if stored else None)
    values = {"name": name, "text": wording, **filled(form, "label"), **ticks(form, "required")}
    if kind == "likert":
        anchors = _anchors(form, design, stored.anchors if isinstance(stored, Likert) else [])
        return checked(form, Likert, values | filled(form, "expected") | {"anchors": anchors})
    if kind == "choice":
        return checked(form, Choice, values | {"options": _options(form, design, stored)})
    if kind == "number":
        return checked(form, Number, values | filled(form, "minimum", "maximum") | ticks(form, "whole"))
    return checked(form, FreeText, values | filled(form, "max_length"))


def _anchors(form: FormData, design: StudyDesign, stored: Sequence[Wording]) -> Sequence[Wording]:
    known = ANSWER_SETS.get(text(form, "answer_set"))
    return known[1] if known else read_list(form, design, "anchors", stored)


def _options(form: FormData, design: StudyDesign, stored: Question | None) -> list[dict[str, Any]]:
    before = [option.text for option in stored.options] if isinstance(stored, Choice) else []
    options, taken = [], set[str]()
    for wording in read_list(form, design, "options", before):
        language, line = next(iter(wording.items()))
        given = _STORED_AS.search(line)
        value = given[1] if given else editing.name_from(line, taken, "option")
        taken.add(value)
        options.append({"value": value, "text": wording | {language: _STORED_AS.sub("", line)}})
    return options


def _chosen_page(form: FormData, design: StudyDesign, questions: Sequence[Question]) -> Page:
    if name := text(form, "page"):
        return editing.named(design.pages, name, "page")
    title = required_wording(form, design, "title", None)
    name = editing.name_from(
        in_language(title), [*FIXED_STEPS, *(page.name for page in design.pages)], "page"
    )
    return checked(
        form, Page, {"name": name, "title": title, "questions": questions, **ticks(form, "shows_item")}
    )
