"""Scales: a new one with its statements, or one made of questions that the study has."""

from fastapi import APIRouter, Request
from starlette.datastructures import FormData
from starlette.responses import Response

from serendip.design.editing import named, put_scale
from serendip.design.questionnaire import Scale
from serendip.design.study import StudyDesign
from serendip.web.admin.deps import StudyToView
from serendip.web.admin.editor.question_forms import ANSWER_SETS, column_name, with_statements
from serendip.web.admin.editor.saving import PREFIX, EditDep, render_editor
from serendip.web.admin.forms import checked, text

router = APIRouter(prefix=f"{PREFIX}/scales")


@router.get("")
def scales_page(request: Request, study: StudyToView) -> Response:
    return render_editor(request, study, "scales")


@router.get("/new")
def new_scale_page(request: Request, study: StudyToView) -> Response:
    return render_editor(request, study, "new_scale", answer_sets=ANSWER_SETS)


@router.post("/new")
def add_scale(edit: EditDep) -> Response:
    message = "The scale and its statements are added."
    return edit.save(with_statements, lambda: new_scale_page(edit.request, edit.study), "/scales", message)


@router.get("/edit")
def scale_page(request: Request, study: StudyToView, name: str | None = None) -> Response:
    scale = named(study.design.scales, name, "scale") if name else None
    subscales: dict[str, list[str]] = {}
    for factor, items in (scale.factors if scale else {}).items():
        for item in items:
            subscales.setdefault(item, []).append(factor)
    return render_editor(request, study, "scale", scale=scale, subscales=subscales)


@router.post("/edit")
def save_scale(edit: EditDep, name: str | None = None) -> Response:
    return edit.save(
        lambda form, design: _with_scale(form, design, name or None),
        lambda: scale_page(edit.request, edit.study, name),
        "/scales",
    )


def _with_scale(form: FormData, design: StudyDesign, replacing: str | None) -> StudyDesign:
    before = named(design.scales, replacing, "scale").items if replacing else ()
    scoring = {name: text(form, f"item.{name}") for name in (*before, *design.questions)}
    items = [name for name, how in scoring.items() if how]
    factors: dict[str, list[str]] = {}
    for item in items:
        for factor in dict.fromkeys(text(form, f"subscale.{item}").lower().replace(",", " ").split()):
            factors.setdefault(factor, []).append(item)
    values = {
        "name": column_name(form, design, text(form, "label"), "scale", replacing),
        "label": text(form, "label"),
        "items": items,
        "reversed": [item for item in items if scoring[item] == "reversed"],
        "factors": factors,
    }
    return put_scale(design, checked(form, Scale, values), replacing)
