"""The audit log, of the whole installation and of one study."""

from typing import Annotated

from fastapi import APIRouter, Query, Request
from starlette.responses import Response

from serendip.accounts.audit import site_log, study_log
from serendip.infra.schema import MAX_ID
from serendip.studies.access import list_studies
from serendip.web.admin.deps import ActorDep, StudyToView
from serendip.web.admin.pages import render
from serendip.web.common import SiteDep

router = APIRouter()

Before = Annotated[int | None, Query(ge=1, le=MAX_ID)]


@router.get("/audit")
def site_audit_page(request: Request, site: SiteDep, actor: ActorDep, before: Before = None) -> Response:
    log = site_log(site, actor, before)
    slugs = {study.id: study.slug for study in list_studies(site, actor)}
    return render(request, "admin/access/audit.html", log=log, slugs=slugs)


@router.get("/studies/{study}/team/audit")
def study_audit_page(request: Request, site: SiteDep, study: StudyToView, before: Before = None) -> Response:
    return render(request, "admin/studies/audit.html", log=study_log(site, study.id, before))
