"""Analyses of responses that were collected elsewhere."""

from datetime import datetime

from fastapi import APIRouter
from pydantic import Field

from serendip.datasets.uploads import find_upload
from serendip.infra.schema import MAX_ID
from serendip.jobs.queue import get_job
from serendip.results import analyses
from serendip.results.subject import find_analysis
from serendip.web.api.deps import ActorDep
from serendip.web.api.reports import ReportList, ReportReply, ReportSettings, reports_of, run_with
from serendip.web.api.schemas import Body, JobReply, Reply
from serendip.web.common import RowId, SiteDep

router = APIRouter(prefix="/analyses", tags=["Analyses"])


class NewAnalysis(Body):
    upload_id: int = Field(ge=1, le=MAX_ID, description="An upload of the kind `responses`.", examples=[4])


class AnalysisReply(Reply):
    id: int = Field(examples=[1])
    filename: str = Field(examples=["spring-survey.xlsx"])
    rows: int = Field(examples=[412])
    simulated: bool
    notes: list[str] = Field(description="What reading the file had to say, such as rows left out.")
    created_at: datetime


class AnalysisList(Reply):
    analyses: list[AnalysisReply]


@router.get("")
def list_analyses(site: SiteDep, actor: ActorDep) -> AnalysisList:
    """Your own, newest first. An administrator sees all."""
    return AnalysisList.model_validate({"analyses": analyses.list_analyses(site, actor)})


@router.post("", status_code=202)
def create_analysis(site: SiteDep, actor: ActorDep, body: NewAnalysis) -> JobReply:
    """Read an upload whose preview is ready. The job's result has `analysis_id` and `report_id`."""
    upload = find_upload(site, actor, body.upload_id, "responses")
    return JobReply.model_validate(get_job(site, analyses.request_analysis(site, actor, upload)))


@router.get("/{analysis_id}")
def get_analysis(site: SiteDep, actor: ActorDep, analysis_id: RowId) -> AnalysisReply:
    """The file as it was read."""
    return AnalysisReply.model_validate(find_analysis(site, actor, analysis_id, "view"))


@router.delete("/{analysis_id}", status_code=204)
def delete_analysis(site: SiteDep, actor: ActorDep, analysis_id: RowId) -> None:
    """Delete the responses and their reports."""
    analyses.delete_analysis(site, actor, find_analysis(site, actor, analysis_id, "edit"))


@router.get("/{analysis_id}/reports")
def list_analysis_reports(site: SiteDep, actor: ActorDep, analysis_id: RowId) -> ReportList:
    """Newest first."""
    return reports_of(site, find_analysis(site, actor, analysis_id, "view"))


@router.post("/{analysis_id}/reports", status_code=202)
def run_analysis_report(
    site: SiteDep, actor: ActorDep, analysis_id: RowId, body: ReportSettings
) -> ReportReply:
    """Analyse the file with other settings."""
    return run_with(site, actor, find_analysis(site, actor, analysis_id, "edit"), body)
