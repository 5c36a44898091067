"""The questionnaire: its pages, its questions and the library of instruments."""

from typing import Literal

from fastapi import APIRouter, Request
from starlette.datastructures import FormData
from starlette.responses import Response

from serendip.design import editing
from serendip.design.instruments import LIBRARY
from serendip.design.questionnaire import Choice, Likert, Page
from serendip.design.study import StudyDesign
from serendip.design.untranslated import lacking, page_wordings, question_wordings
from serendip.studies.drafts import with_instrument
from serendip.web.admin.deps import StudyToView
from serendip.web.admin.editor.question_forms import ANSWER_SETS, answer_set_of, option_lines, with_question
from serendip.web.admin.editor.saving import PREFIX, EditDep, render_editor
from serendip.web.admin.editor.wording import boxes, read_wording, required_wording
from serendip.web.admin.forms import checked, filled, text, ticks

router = APIRouter(prefix=f"{PREFIX}/questions")

QuestionKind = Literal["likert", "choice", "number", "text", "attention"]


@router.get("")
def questions_page(request: Request, study: StudyToView) -> Response:
    design = study.design
    return render_editor(
        request,
        study,
        "questions",
        library={key: each for key, each in LIBRARY.items() if not editing.has_instrument(design, each)},
        question_lacks={
            name: lacking(question_wordings(question), design.languages)
            for name, question in design.questions.items()
        },
        page_lacks={page.name: lacking(page_wordings(page), design.languages) for page in design.pages},
    )


@router.post("")
def add_instrument(edit: EditDep) -> Response:
    return edit.save(
        _with_instrument, lambda: questions_page(edit.request, edit.study), "/questions", "Added."
    )


@router.get("/edit")
def question_page(
    request: Request, study: StudyToView, name: str | None = None, kind: QuestionKind = "likert"
) -> Response:
    design = study.design
    question = editing.named(design.questions.values(), name, "question") if name else None
    options = boxes(design, "options", [each.text for each in getattr(question, "options", ())])
    if isinstance(question, Choice):
        options[0] = options[0]._replace(value=option_lines(question, options[0].value))
    return render_editor(
        request,
        study,
        "question",
        question=question,
        kind=question.kind if question else kind,
        page_name=editing.page_of(design, name).name if name else request.query_params.get("page"),
        answer_sets=ANSWER_SETS,
        answer_set=answer_set_of(question.anchors) if isinstance(question, Likert) else "agreement_5",
        option_boxes=options,
        mates=len(editing.scale_mates(design, name)) - 1 if name else 0,
    )


@router.post("/edit")
def save_question(edit: EditDep, name: str | None = None, kind: QuestionKind = "likert") -> Response:
    stored_kind = "likert" if kind == "attention" else kind
    return edit.save(
        lambda form, design: with_question(form, design, stored_kind, name or None),
        lambda: question_page(edit.request, edit.study, name, kind),
        "/questions",
    )


@router.get("/page")
def page_settings(request: Request, study: StudyToView, name: str) -> Response:
    return render_editor(request, study, "page", page=editing.named(study.design.pages, name, "page"))


@router.post("/page")
def save_page(edit: EditDep, name: str) -> Response:
    return edit.save(
        lambda form, design: _with_page(form, design, name),
        lambda: page_settings(edit.request, edit.study, name),
        "/questions",
    )


def _with_instrument(form: FormData, design: StudyDesign) -> StudyDesign:
    return with_instrument(design, text(form, "instrument"))


def _with_page(form: FormData, design: StudyDesign, name: str) -> StudyDesign:
    stored = editing.named(design.pages, name, "page")
    values = {
        "name": name,
        "title": required_wording(form, design, "title", stored.title),
        "intro": read_wording(form, design, "intro", stored.intro),
        "questions": stored.questions,
        **filled(form, "name", "citation"),
        **ticks(form, "shows_item", "shuffle"),
    }
    return editing.put_page(design, checked(form, Page, values), name)
