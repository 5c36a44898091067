"""Analysing a file of responses that were collected elsewhere: upload, confirm the mapping, report."""

from anyio import to_thread
from fastapi import APIRouter, Request
from starlette.datastructures import FormData
from starlette.responses import Response

from serendip.accounts.actor import Actor
from serendip.datasets.uploads import discard_upload, store_upload
from serendip.design.document import MAX_DESIGN_CHARACTERS, design_from_toml
from serendip.design.paper import paper_design
from serendip.design.study import StudyDesign
from serendip.errors import NotFoundError, SerendipError
from serendip.infra.site import Site
from serendip.results import analyses
from serendip.results.subject import find_analysis
from serendip.studies.access import find_job, find_study, list_studies
from serendip.web.admin.deps import ActorDep, Posted
from serendip.web.admin.forms import FormError, blame, text
from serendip.web.admin.mapping import confirm, previewed
from serendip.web.admin.pages import redirect, render
from serendip.web.admin.uploading import chosen_file
from serendip.web.common import RowId, SiteDep

router = APIRouter()


@router.get("/analyses")
def analysis_list(request: Request, site: SiteDep, actor: ActorDep) -> Response:
    return _list(request, site, actor)


@router.post("/analyses")
def upload_responses(request: Request, site: SiteDep, actor: ActorDep, form: Posted) -> Response:
    try:
        if (file := chosen_file(form, "file")) is None:
            raise FormError({"file": "Choose a file of responses."})
        design = _chosen_design(site, actor, form)
        with blame("file"):
            upload = store_upload(site, actor, file.file, file.filename or "", "responses", design=design)
    except SerendipError as error:
        return _list(request, site, actor, error)
    return redirect(request, f"/admin/analyses/uploads/{upload.id}")


@router.get("/analyses/uploads/{upload_id}")
async def response_mapping(request: Request, site: SiteDep, actor: ActorDep, upload_id: RowId) -> Response:
    upload = await previewed(site, actor, upload_id, "responses")
    return render(request, "admin/results/mapping.html", upload=upload)


@router.post("/analyses/uploads/{upload_id}")
async def confirm_response_mapping(
    request: Request, site: SiteDep, actor: ActorDep, upload_id: RowId, form: Posted
) -> Response:
    upload, action = await previewed(site, actor, upload_id, "responses"), text(form, "action")
    if action == "discard":
        await to_thread.run_sync(discard_upload, site, upload.id)
        return redirect(request, "/admin/analyses", "The upload is discarded.")
    try:
        upload = await confirm(site, actor, upload, form)
    except SerendipError as error:
        return render(request, "admin/results/mapping.html", upload=upload, error=error)
    if action == "preview" or not upload.ready:
        return redirect(request, f"/admin/analyses/uploads/{upload.id}")
    job_id = await to_thread.run_sync(analyses.request_analysis, site, actor, upload)
    return redirect(request, f"/admin/analyses/imports/{job_id}")


@router.get("/analyses/imports/{job_id}")
def response_import(request: Request, site: SiteDep, actor: ActorDep, job_id: RowId) -> Response:
    job = find_job(site, actor, job_id)
    if job.kind != analyses.IMPORT:
        raise NotFoundError(f"Job {job_id} reads no responses.")
    if job.result:
        return redirect(request, "/admin/analyses/{analysis_id}/reports/{report_id}".format(**job.result))
    return render(request, "admin/results/importing.html", job=job)


@router.post("/analyses/{analysis_id}/delete")
def remove_analysis(request: Request, site: SiteDep, actor: ActorDep, analysis_id: RowId) -> Response:
    analysis = find_analysis(site, actor, analysis_id, "edit")
    analyses.delete_analysis(site, actor, analysis)
    return redirect(request, "/admin/analyses", f"{analysis.filename} and its reports are deleted.")


def _list(request: Request, site: Site, actor: Actor, error: SerendipError | None = None) -> Response:
    found = analyses.list_analyses(site, actor)
    studies = [
        (study.slug, f"Those of {study.design.title} ({study.slug})") for study in list_studies(site, actor)
    ]
    return render(request, "admin/results/analyses.html", analyses=found, studies=studies, error=error)


def _chosen_design(site: Site, actor: Actor, form: FormData) -> StudyDesign:
    if file := chosen_file(form, "design"):
        with blame("design"):
            try:
                return design_from_toml(file.file.read(4 * MAX_DESIGN_CHARACTERS + 4).decode())
            except UnicodeDecodeError:
                raise SerendipError("The design is not UTF-8 text. Save it as UTF-8.") from None
    if slug := text(form, "study"):
        with blame("study"):
            return find_study(site, actor, slug, "view").design
    return paper_design(tipi=True)
