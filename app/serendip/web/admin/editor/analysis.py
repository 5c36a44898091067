"""The path models, checked as they are typed, and the rest of the analysis plan."""

from typing import Any

from fastapi import APIRouter, Request
from starlette.datastructures import FormData
from starlette.responses import Response

from serendip.design.document import design_to_data
from serendip.design.editing import with_models
from serendip.design.model_syntax import ModelError, parse_model
from serendip.design.model_table import summarise_model
from serendip.design.study import StudyDesign
from serendip.web.admin.deps import Posted, StudyToView
from serendip.web.admin.editor.saving import PREFIX, EditDep, render_editor
from serendip.web.admin.findings import as_sentence
from serendip.web.admin.forms import FormError, checked, filled, text, texts, ticks

router = APIRouter(prefix=PREFIX)

_MODELS = ("model", "hypothesised_model")


@router.get("/model")
def model_page(request: Request, study: StudyToView) -> Response:
    plan, posted = study.design.analysis, request.state.form
    verdicts = {name: _verdict(study.design, posted.get(name, getattr(plan, name))) for name in _MODELS}
    return render_editor(request, study, "model", verdicts=verdicts)


@router.post("/model")
def save_models(edit: EditDep) -> Response:
    return edit.save(_with_models, lambda: model_page(edit.request, edit.study), "/model")


@router.post("/model/check")
def check_typed_model(request: Request, study: StudyToView, form: Posted) -> Response:
    return render_editor(request, study, "verdict", verdict=_verdict(study.design, form.get("text", "")))


@router.get("/analysis")
def analysis_page(request: Request, study: StudyToView) -> Response:
    plan = study.design.analysis
    moderated = [(path.cause, path.effect) for path in plan.moderated_paths]
    observed = [path for path in parse_model(plan.model).paths if set(path) <= set(study.design.variables)]
    label = study.design.label
    return render_editor(
        request,
        study,
        "analysis",
        paths=[(f"{a} {b}", f"{label(a)} → {label(b)}") for a, b in dict.fromkeys([*observed, *moderated])],
        moderated=[" ".join(path) for path in moderated],
        variables=[(name, label(name)) for name in study.design.variables],
        groupings=[(name, label(name)) for name in _groupings(study.design)],
    )


@router.post("/analysis")
def save_analysis(edit: EditDep) -> Response:
    return edit.save(_with_plan, lambda: analysis_page(edit.request, edit.study), "/analysis")


def _verdict(design: StudyDesign, syntax: object) -> dict[str, Any]:
    try:
        summary = summarise_model(str(syntax), design.variables)
    except ModelError as error:
        return {"problem": as_sentence(str(error)), "summary": None}
    return {"problem": "", "summary": summary if summary.observed else None}


def _with_models(form: FormData, design: StudyDesign) -> StudyDesign:
    problems = {name: _verdict(design, form.get(name, ""))["problem"] for name in _MODELS}
    if any(problems.values()):
        raise FormError({name: problem for name, problem in problems.items() if problem})
    return with_models(design, *(text(form, name) for name in _MODELS))


def _groupings(design: StudyDesign) -> list[str]:
    """Scales, and the questions outside them that can split people into groups."""
    items = {item for scale in design.scales for item in scale.items}
    questions = [name for name, each in design.questions.items() if each.kind != "text" and name not in items]
    return list(
        dict.fromkeys([*design.analysis.groups, *(scale.name for scale in design.scales), *questions])
    )


def _with_plan(form: FormData, design: StudyDesign) -> StudyDesign:
    paths = (
        [path.partition(" ") for path in texts(form, "moderated_paths")] if text(form, "moderator") else []
    )
    plan = {
        **{name: getattr(design.analysis, name) for name in _MODELS},
        **filled(
            form, "moderator", "mediator", "outcome", "pairwise_test", "correction", "bootstrap", "seed"
        ),
        "moderated_paths": [{"cause": cause, "effect": effect} for cause, _, effect in paths],
        "groups": texts(form, "groups"),
        "cfa": texts(form, "cfa"),
        "screening": filled(form, "minimum_seconds", "outliers")
        | ticks(form, "duplicates", "straight_lines", "attention_checks"),
    }
    return checked(form, StudyDesign, design_to_data(design) | {"analysis": plan})
