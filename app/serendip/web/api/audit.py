"""The audit log, newest first."""

from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import Field

from serendip.accounts.audit import site_log, study_log
from serendip.infra.schema import MAX_ID
from serendip.web.api.deps import ActorDep, StudyToView
from serendip.web.api.schemas import Reply
from serendip.web.common import SiteDep

router = APIRouter(tags=["Audit log"])

Before = Annotated[int | None, Query(ge=1, le=MAX_ID, description="`next_before` of the previous page.")]
Limit = Annotated[int, Query(ge=1, le=1000)]


class AuditEntry(Reply):
    id: int = Field(examples=[41])
    at: datetime
    actor: str = Field(examples=["name@example.org"])
    action: str = Field(examples=["study.pause"])
    study_id: int | None
    detail: str


class AuditPage(Reply):
    entries: list[AuditEntry]
    next_before: int | None = Field(description="Null on the last page.")


@router.get("/audit")
def read_audit_log(site: SiteDep, actor: ActorDep, before: Before = None, limit: Limit = 100) -> AuditPage:
    """Every sign-in, change, export and deletion. For administrators, with the scope `accounts`."""
    return AuditPage.model_validate(site_log(site, actor, before, limit))


@router.get("/studies/{study}/audit")
def read_study_audit_log(
    site: SiteDep, study: StudyToView, before: Before = None, limit: Limit = 100
) -> AuditPage:
    """The changes, exports and deletions of one study."""
    return AuditPage.model_validate(study_log(site, study.id, before, limit))
