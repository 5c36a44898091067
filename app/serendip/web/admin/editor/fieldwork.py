"""What the recommendation looks like, and where participants come from."""

from typing import Any
from urllib.parse import parse_qs

from fastapi import APIRouter, Request
from starlette.datastructures import FormData
from starlette.responses import Response

from serendip.datasets.addresses import origin_of
from serendip.datasets.dataset import load_dataset
from serendip.design.document import revise
from serendip.design.domains import in_domain
from serendip.design.fieldwork import Panel, Presentation, Recruiting
from serendip.design.study import StudyDesign
from serendip.participation.panels import prolific
from serendip.web.admin.deps import StudyToView
from serendip.web.admin.editor.saving import PREFIX, EditDep, render_editor
from serendip.web.admin.forms import FormError, checked, filled, lines, text, texts, ticks
from serendip.web.common import SiteDep

router = APIRouter(prefix=PREFIX)

_OUTCOMES = ("complete", "no_consent", "screen_out")
_LONGEST_CODE = 100


@router.get("/card")
def card_page(request: Request, site: SiteDep, study: StudyToView) -> Response:
    return render_editor(request, study, "card", dataset=load_dataset(site, study.dataset_id))


@router.post("/card")
def save_card(edit: EditDep) -> Response:
    return edit.save(_with_card, lambda: card_page(edit.request, edit.site, edit.study), "/card")


@router.get("/recruiting")
def recruiting_page(request: Request, study: StudyToView) -> Response:
    panel = study.design.recruiting.panel
    urls = {outcome: getattr(panel, f"{outcome}_url", None) or "" for outcome in _OUTCOMES}
    codes = {outcome: _prolific_code(url) for outcome, url in urls.items()}
    return render_editor(request, study, "recruiting", panel=panel, codes=codes)


@router.post("/recruiting")
def save_recruiting(edit: EditDep) -> Response:
    return edit.save(_with_recruiting, lambda: recruiting_page(edit.request, edit.study), "/recruiting")


def _with_card(form: FormData, design: StudyDesign) -> StudyDesign:
    before = design.presentation
    origins = [*texts(form, "confirmed_origins"), *_origins(form, "picture_origins")]
    values = filled(form, "domain", "list_length", "minimum_picks")
    values |= {"card": texts(form, "card"), "picture_origins": list(dict.fromkeys(origins))}
    presentation = checked(form, Presentation, values)
    if presentation.domain != before.domain:
        design = in_domain(design, presentation.domain)
    if set(presentation.card) == set(before.card):  # untouched, so a new domain's own fields apply
        presentation = presentation.model_copy(update={"card": design.presentation.card})
    return revise(design, presentation=presentation)


def _with_recruiting(form: FormData, design: StudyDesign) -> StudyDesign:
    values: dict[str, Any] = {"panel": _panel(form), "embed_origins": _origins(form, "embed_origins")}
    return revise(design, recruiting=checked(form, Recruiting, values | ticks(form, "open_link")))


def _panel(form: FormData) -> Panel | None:
    if text(form, "panel") == "other":
        return checked(form, Panel, filled(form, *Panel.model_fields.keys() - {"name"}))
    if text(form, "panel") != "prolific":
        return None
    if not text(form, "complete_code"):
        raise FormError({"complete_code": "Fill this in."})
    return prolific(*(_typed_code(form, f"{outcome}_code") for outcome in _OUTCOMES))


def _typed_code(form: FormData, name: str) -> str:
    """People paste Prolific's whole completion link as often as the code in it."""
    code = _prolific_code(text(form, name)) or text(form, name)
    if len(code) > _LONGEST_CODE or "://" in code:
        raise FormError({name: "Copy the code from your study on Prolific. It looks like C1A2B3CD."})
    return code


def _prolific_code(url: str) -> str:
    return parse_qs(url.partition("?")[2]).get("cc", [""])[0]


def _origins(form: FormData, name: str) -> list[str]:
    return list(dict.fromkeys(origin_of(line) or line for line in lines(form, name)))
