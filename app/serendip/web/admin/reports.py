"""The reports of a study or of an uploaded file: the same pages serve both."""

from dataclasses import dataclass
from typing import Annotated, Any

from anyio import to_thread
from fastapi import APIRouter, Depends, Query, Request
from starlette.datastructures import FormData
from starlette.responses import Response

from serendip.design.plan import AnalysisPlan
from serendip.design.study import StudyDesign
from serendip.errors import SerendipError
from serendip.infra.schema import MAX_ID
from serendip.jobs.queue import get_job
from serendip.report.media import MEDIA_TYPES
from serendip.results import reports
from serendip.results.downloads import ExhibitFormat, ReportFormat, latest_report, stored_report
from serendip.results.plans import OUTLIER_RULES, SCREENING_RULES, with_changes
from serendip.results.subject import Subject, find_analysis, require_editor
from serendip.results.summary import response_count
from serendip.studies.study import Study
from serendip.web.admin.deps import ActorDep, Posted, StudyToView
from serendip.web.admin.forms import blame, text
from serendip.web.admin.pages import redirect, render
from serendip.web.common import RowId, SiteDep
from serendip.web.delivery import deliver

router = APIRouter()
_pages = APIRouter()


@dataclass(frozen=True)
class Place:
    subject: Subject
    home: str
    layout: str


def _in_study(request: Request, study: StudyToView) -> None:
    request.state.place = Place(study, f"/admin/studies/{study.slug}", "admin/study.html")


def _in_analysis(request: Request, site: SiteDep, actor: ActorDep, analysis_id: RowId) -> None:
    analysis = find_analysis(site, actor, analysis_id, "view")
    request.state.place = Place(analysis, f"/admin/analyses/{analysis.id}", "admin/results/analysis.html")


async def _place(request: Request) -> Place:
    place: Place = request.state.place
    return place


def _place_to_edit(site: SiteDep, actor: ActorDep, place: Annotated[Place, Depends(_place)]) -> Place:
    require_editor(site, actor, place.subject)
    return place


ToView = Annotated[Place, Depends(_place)]
ToEdit = Annotated[Place, Depends(_place_to_edit)]


@_pages.get("/reports")
def report_list(request: Request, site: SiteDep, place: ToView) -> Response:
    subject = place.subject
    kept = [report for report in reports.list_reports(site, subject) if report.kept]
    responses = response_count(site, subject) if isinstance(subject, Study) else subject.rows
    return _show(request, place, "reports", reports=kept, responses=responses)


@_pages.get("/report.{format}")
async def current_report(site: SiteDep, actor: ActorDep, place: ToView, format: ReportFormat) -> Response:
    subject = place.subject
    return await deliver(
        site,
        MEDIA_TYPES[format],
        lambda: latest_report(site, actor, subject, subject.design.analysis, format, keep=True),
    )


@_pages.post("/reports")
def run_planned_report(request: Request, site: SiteDep, actor: ActorDep, place: ToEdit) -> Response:
    report = reports.request_report(site, actor, place.subject, place.subject.design.analysis, keep=True)
    return redirect(request, f"{place.home}/reports/{report.id}")


@_pages.get("/reports/new")
def report_settings(
    request: Request, site: SiteDep, place: ToEdit, like: Annotated[int | None, Query(ge=1, le=MAX_ID)] = None
) -> Response:
    subject = place.subject
    plan = reports.load_report(site, subject, like).settings if like else subject.design.analysis
    return _settings_form(request, place, plan)


@_pages.post("/reports/new")
def run_changed_report(
    request: Request, site: SiteDep, actor: ActorDep, place: ToEdit, form: Posted
) -> Response:
    design = place.subject.design
    try:
        plan = _posted_plan(design, form)
        report = reports.request_report(site, actor, place.subject, plan, keep=True)
    except SerendipError as error:
        return _settings_form(request, place, design.analysis, error)
    return redirect(request, f"{place.home}/reports/{report.id}")


@_pages.get("/reports/{report_id}")
def one_report(request: Request, site: SiteDep, place: ToView, report_id: RowId) -> Response:
    report = reports.load_report(site, place.subject, report_id)
    job = get_job(site, report.job_id) if report.pending and report.job_id else None
    return _show(
        request, place, "report", report=report, job=job, outliers=OUTLIER_RULES, **report.contents()
    )


@_pages.post("/reports/{report_id}/again")
def run_report_again(
    request: Request, site: SiteDep, actor: ActorDep, place: ToEdit, report_id: RowId
) -> Response:
    plan = reports.load_report(site, place.subject, report_id).settings
    report = reports.request_report(site, actor, place.subject, plan, keep=True)
    return redirect(request, f"{place.home}/reports/{report.id}")


@_pages.post("/reports/{report_id}/delete")
def remove_report(
    request: Request, site: SiteDep, actor: ActorDep, place: ToEdit, report_id: RowId
) -> Response:
    reports.delete_report(site, actor, reports.load_report(site, place.subject, report_id))
    return redirect(request, f"{place.home}/reports", f"Report {report_id} is deleted.")


@_pages.get("/reports/{report_id}/report.{format}")
async def report_file(
    site: SiteDep, actor: ActorDep, place: ToView, report_id: RowId, format: ReportFormat
) -> Response:
    report = await to_thread.run_sync(reports.load_report, site, place.subject, report_id)
    return await deliver(site, MEDIA_TYPES[format], lambda: stored_report(site, actor, report, format))


@_pages.get("/reports/{report_id}/exhibits/{exhibit}.{format}")
async def exhibit_file(
    site: SiteDep, actor: ActorDep, place: ToView, report_id: RowId, exhibit: str, format: ExhibitFormat
) -> Response:
    report = await to_thread.run_sync(reports.load_report, site, place.subject, report_id)
    return await deliver(
        site, MEDIA_TYPES[format], lambda: stored_report(site, actor, report, format, exhibit)
    )


router.include_router(_pages, prefix="/studies/{study}", dependencies=[Depends(_in_study)])
router.include_router(_pages, prefix="/analyses/{analysis_id}", dependencies=[Depends(_in_analysis)])


def _show(request: Request, place: Place, name: str, **context: Any) -> Response:
    subject = place.subject
    own: dict[str, Any] = {} if isinstance(subject, Study) else {"study": None, "can": {"edit"}}
    return render(request, f"admin/results/{name}.html", place=place, design=subject.design, **own, **context)


def _settings_form(
    request: Request, place: Place, plan: AnalysisPlan, error: SerendipError | None = None
) -> Response:
    design = place.subject.design
    variables = [(name, design.label(name)) for name in design.variables]
    choices = {"variables": variables, "rules": SCREENING_RULES, "outliers": OUTLIER_RULES}
    return _show(request, place, "settings", plan=plan, error=error, **choices)


def _posted_plan(design: StudyDesign, form: FormData) -> AnalysisPlan:
    """One field at a time, so that a fault is shown beside its field."""
    screening: dict[str, Any] = {rule: rule in form for rule in SCREENING_RULES}
    screening |= {
        "minimum_seconds": text(form, "minimum_seconds") or None,
        "outliers": text(form, "outliers"),
    }
    changes: dict[str, dict[str, Any]] = {
        name: {"screening": {name: value}} for name, value in screening.items()
    }
    changes |= {
        name: {name: text(form, name)}
        for name in ("model", "pairwise_test", "correction", "bootstrap", "seed")
    }
    changes["moderator"] = {"moderator": text(form, "moderator") or None}
    for name, change in changes.items():
        with blame(name):
            design = with_changes(design, change)
    return design.analysis
