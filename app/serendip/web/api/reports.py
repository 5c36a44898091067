"""Reports: the one on the responses so far, and stored ones with their settings."""

from datetime import datetime
from typing import Annotated, Literal, get_args

from anyio import to_thread
from fastapi import APIRouter, Path, Query
from pydantic import ConfigDict, Field
from starlette.responses import Response

from serendip.accounts.actor import Actor
from serendip.design.plan import AnalysisPlan
from serendip.infra.site import Site
from serendip.report.media import MEDIA_TYPES
from serendip.results import reports
from serendip.results.downloads import ExhibitFormat, ReportFormat, latest_report, stored_report
from serendip.results.plans import with_changes
from serendip.results.subject import Subject
from serendip.web.api.deps import ActorDep, StudyToEdit, StudyToView
from serendip.web.api.files import a_file_in
from serendip.web.api.schemas import Reply
from serendip.web.common import RowId, SiteDep, wait_for_job
from serendip.web.delivery import deliver

router = APIRouter(tags=["Reports"])


class ReportSettings(AnalysisPlan):
    """Whatever is left out stays as the design's plan has it; the defaults shown here do not apply."""

    model_config = ConfigDict(
        json_schema_extra={"examples": [{}, {"bootstrap": 2000, "screening": {"outliers": "paper"}}]}
    )


class ReportReply(Reply):
    id: int = Field(examples=[3])
    state: reports.State = Field(description="`erased` follows a participant's withdrawal.")
    progress: float = Field(description="From 0 to 1.", examples=[1])
    step: str = Field(examples=["Done"])
    error: str | None
    settings: AnalysisPlan
    departures: list[str] = Field(description="How the settings differ from the plan.")
    data_version: int = Field(examples=[9604])
    current: bool = Field(description="Whether the responses are still at that version.")
    kept: bool = Field(description="If not, it was made for a download, and newer ones will replace it.")
    received: int | None = Field(examples=[2400])
    analysed: int | None = Field(examples=[2311])
    asked_by: str = Field(examples=["ada@example.org"])
    created_at: datetime


class ExhibitReply(Reply):
    key: str = Field(examples=["path-diagram"])
    kind: Literal["figure", "table"]
    label: str = Field(examples=["Figure 2"])
    title: str
    formats: list[ExhibitFormat]


class ReportDetail(ReportReply):
    findings: list[str]
    warnings: list[str]
    exhibits: list[ExhibitReply]


class ReportList(Reply):
    reports: list[ReportReply]


def reports_of(site: Site, subject: Subject) -> ReportList:
    return ReportList.model_validate({"reports": reports.list_reports(site, subject)})


def run_with(site: Site, actor: Actor, subject: Subject, settings: ReportSettings) -> ReportReply:
    design = with_changes(subject.design, settings.model_dump(mode="json", exclude_unset=True))
    return ReportReply.model_validate(
        reports.request_report(site, actor, subject, design.analysis, keep=True)
    )


@router.get(
    "/studies/{study}/report.{format}", **a_file_in(MEDIA_TYPES[name] for name in get_args(ReportFormat))
)
async def download_latest_report(
    site: SiteDep, actor: ActorDep, study: StudyToView, format: ReportFormat
) -> Response:
    """The planned report on the responses so far. It waits for the analysis, unless nothing has changed."""
    return await deliver(
        site,
        MEDIA_TYPES[format],
        lambda: latest_report(site, actor, study, study.design.analysis, format, keep=False),
    )


@router.get("/studies/{study}/reports")
def list_reports(site: SiteDep, study: StudyToView) -> ReportList:
    """Newest first."""
    return reports_of(site, study)


@router.post("/studies/{study}/reports", status_code=202)
def run_report(site: SiteDep, actor: ActorDep, study: StudyToEdit, body: ReportSettings) -> ReportReply:
    """Run the analysis and keep its report. The same data and settings give the same report again."""
    return run_with(site, actor, study, body)


@router.get("/reports/{report_id}")
async def get_report(
    site: SiteDep,
    actor: ActorDep,
    report_id: RowId,
    wait: Annotated[float, Query(ge=0, le=60, description="Seconds to wait for it to be ready.")] = 0,
) -> ReportDetail:
    """Its progress and, once it is ready, its findings and the list of its figures and tables."""
    report = await to_thread.run_sync(reports.find_report, site, actor, report_id, "view")
    if report.pending and report.job_id and wait:
        await wait_for_job(site, report.job_id, wait)
        report = await to_thread.run_sync(reports.load_report, site, report.subject, report_id)
    return ReportDetail(
        **dict(ReportReply.model_validate(report)), **await to_thread.run_sync(report.contents)
    )


@router.delete("/reports/{report_id}", status_code=204)
def delete_report(site: SiteDep, actor: ActorDep, report_id: RowId) -> None:
    """Delete a stored report with its files."""
    reports.delete_report(site, actor, reports.find_report(site, actor, report_id, "edit"))


@router.get(
    "/reports/{report_id}/report.{format}", **a_file_in(MEDIA_TYPES[name] for name in get_args(ReportFormat))
)
async def download_report(site: SiteDep, actor: ActorDep, report_id: RowId, format: ReportFormat) -> Response:
    """A stored report. Every format has the same numbers, whatever has been answered since."""
    report = await to_thread.run_sync(reports.find_report, site, actor, report_id, "view")
    return await deliver(site, MEDIA_TYPES[format], lambda: stored_report(site, actor, report, format))


@router.get(
    "/reports/{report_id}/exhibits/{exhibit}.{format}",
    **a_file_in(MEDIA_TYPES[name] for name in get_args(ExhibitFormat)),
)
async def download_exhibit(
    site: SiteDep,
    actor: ActorDep,
    report_id: RowId,
    exhibit: Annotated[str, Path(description="The `key` of a figure or table.", examples=["path-diagram"])],
    format: ExhibitFormat,
) -> Response:
    """A figure as SVG or PNG, or a table as CSV or LaTeX."""
    report = await to_thread.run_sync(reports.find_report, site, actor, report_id, "view")
    return await deliver(
        site, MEDIA_TYPES[format], lambda: stored_report(site, actor, report, format, exhibit)
    )
