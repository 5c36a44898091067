"""The title and languages, the consent texts, and the design as a file."""

from functools import cache
from zoneinfo import available_timezones

from fastapi import APIRouter, Request
from starlette.datastructures import FormData, UploadFile
from starlette.responses import PlainTextResponse, Response

from serendip.design.document import MAX_DESIGN_CHARACTERS, design_from_toml, design_to_data, design_to_toml
from serendip.design.paper import CONSENT
from serendip.design.study import StudyDesign
from serendip.errors import SerendipError, TooLargeError
from serendip.translations import available_languages, catalog
from serendip.web.admin.deps import StudyToView
from serendip.web.admin.editor.saving import PREFIX, EditDep, render_editor
from serendip.web.admin.editor.wording import read_wording, required_wording
from serendip.web.admin.forms import blame, checked, text, texts
from serendip.web.common import attachment

router = APIRouter(prefix=PREFIX)

_MAX_FILE_BYTES = 4 * MAX_DESIGN_CHARACTERS


@router.get("")
def basics_page(request: Request, study: StudyToView) -> Response:
    languages = dict.fromkeys([*study.design.languages, *available_languages()])
    zones = {zone: zone.replace("_", " ") for zone in ("UTC", *_time_zones(), study.design.time_zone)}
    return render_editor(
        request, study, "basics", languages=languages, translated=available_languages(), zones=zones.items()
    )


@router.post("")
def save_basics(edit: EditDep) -> Response:
    return edit.save(_with_basics, lambda: basics_page(edit.request, edit.study), "")


@router.get("/consent")
def consent_page(request: Request, study: StudyToView) -> Response:
    stock = {tag: catalog(tag)[CONSENT] for tag in study.design.languages if CONSENT in catalog(tag)}
    return render_editor(request, study, "consent", stock_translations=stock)


@router.post("/consent")
def save_consent(edit: EditDep) -> Response:
    return edit.save(_with_consent, lambda: consent_page(edit.request, edit.study), "/consent")


@router.get("/file")
def file_page(request: Request, study: StudyToView) -> Response:
    return render_editor(request, study, "file", toml=design_to_toml(study.design))


@router.post("/file")
def import_design(edit: EditDep) -> Response:
    return edit.save(
        lambda form, _: uploaded_design(form),
        lambda: file_page(edit.request, edit.study),
        "/file",
        "The design is now that of the file.",
    )


@router.get(".toml")
def download_design(study: StudyToView) -> Response:
    return PlainTextResponse(design_to_toml(study.design), headers=attachment(f"{study.slug}.toml"))


def uploaded_design(form: FormData) -> StudyDesign:
    upload = form.get("file")
    with blame("file"):
        if not isinstance(upload, UploadFile) or not upload.filename:
            raise SerendipError("Choose a design file.")
        if (upload.size or 0) > _MAX_FILE_BYTES:
            raise TooLargeError("This file is far larger than a design. Choose the .toml file.")
        try:
            return design_from_toml(upload.file.read().decode())
        except UnicodeDecodeError as error:
            raise SerendipError("This is not UTF-8 text, which TOML requires. Save it as UTF-8.") from error


@cache
def _time_zones() -> list[str]:
    return sorted(zone for zone in available_timezones() if "/" in zone)


def _with_basics(form: FormData, design: StudyDesign) -> StudyDesign:
    typed = text(form, "more_languages").replace(",", " ").split()
    languages = list(dict.fromkeys([*texts(form, "languages"), *typed]))
    languages.sort(key=lambda language: language != text(form, "first_language"))
    changes = {"title": text(form, "title"), "time_zone": text(form, "time_zone"), "languages": languages}
    return checked(form, StudyDesign, design_to_data(design) | changes)


def _with_consent(form: FormData, design: StudyDesign) -> StudyDesign:
    ethics = {
        "consent": required_wording(form, design, "consent", design.ethics.consent),
        "debriefing": required_wording(form, design, "debriefing", design.ethics.debriefing),
        "lottery": read_wording(form, design, "lottery", design.ethics.lottery),
    }
    return checked(form, StudyDesign, design_to_data(design) | {"ethics": ethics})
