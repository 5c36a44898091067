"""Moving and removing arms, pages, questions and scales."""

from fastapi import APIRouter, Request
from starlette.responses import Response

from serendip.design.document import revise
from serendip.design.editing import Kind, move, named
from serendip.design.references import Removal, without
from serendip.design.study import StudyDesign
from serendip.design.values import in_language
from serendip.errors import NotFoundError, SerendipError
from serendip.web.admin.deps import StudyToEdit
from serendip.web.admin.editor.arms import arms_page
from serendip.web.admin.editor.questions import questions_page
from serendip.web.admin.editor.saving import PREFIX, EditDep, render_editor
from serendip.web.admin.editor.scales import scales_page
from serendip.web.admin.forms import text

router = APIRouter(prefix=PREFIX)

_SECTIONS = {"arm": "/arms", "page": "/questions", "question": "/questions", "scale": "/scales"}
_PAGES = {"/arms": arms_page, "/questions": questions_page, "/scales": scales_page}


@router.post("/move")
def move_part(edit: EditDep, kind: Kind, name: str) -> Response:
    return edit.save(
        lambda form, design: move(design, kind, name, -1 if text(form, "direction") == "up" else 1),
        lambda: _PAGES[_SECTIONS[kind]](edit.request, edit.study),
        f"{_SECTIONS[kind]}#{kind}-{name}",
        message="",
    )


@router.get("/remove")
def removal_page(request: Request, study: StudyToEdit, kind: Kind, name: str) -> Response:
    """Says what else a removal would change, or why it is not possible."""
    consequences: tuple[str, ...] = ()
    refusal = ""
    try:
        consequences = _removal(study.design, kind, name).consequences
    except NotFoundError:
        raise
    except SerendipError as error:
        refusal = str(error).removeprefix("The design is not valid: ")
    return render_editor(
        request,
        study,
        "remove",
        kind=kind,
        label=_label(study.design, kind, name),
        section=_SECTIONS[kind],
        consequences=consequences,
        refusal=refusal,
    )


@router.post("/remove")
def remove_part(edit: EditDep, kind: Kind, name: str) -> Response:
    return edit.save(
        lambda _, design: _removal(design, kind, name).design,
        lambda: removal_page(edit.request, edit.study, kind, name),
        _SECTIONS[kind],
        "Removed.",
    )


def _removal(design: StudyDesign, kind: Kind, name: str) -> Removal:
    if kind == "arm":
        arm = named(design.arms, name, kind)
        if len(design.arms) == 2:
            raise SerendipError("a study compares at least two arms. Add another one first.")
        return Removal(revise(design, arms=[other for other in design.arms if other != arm]), ())
    if kind == "scale":
        return without(design, [named(design.scales, name, kind).name])
    if kind == "page":
        names = [question.name for question in named(design.pages, name, kind).questions]
    else:
        names = [named(design.questions.values(), name, kind).name]
    if not any(q.name not in names for page in design.pages if page.shows_item for q in page.questions):
        raise SerendipError("one page must show the recommendation, and ask at least one question.")
    removal = without(design, names)
    if kind == "question":
        return removal
    # The first consequence is that the emptied page goes, which is what was asked for.
    return Removal(removal.design, (f"Its questions go: {', '.join(names)}.", *removal.consequences[1:]))


def _label(design: StudyDesign, kind: Kind, name: str) -> str:
    if kind == "page":
        return in_language(named(design.pages, name, kind).title)
    return design.arm_label(name) if kind == "arm" else design.label(name)
