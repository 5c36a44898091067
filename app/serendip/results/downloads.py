"""Files for a researcher: each is either there, or a job is making it."""

from collections.abc import Callable
from typing import Literal

from sqlalchemy import select

from serendip.accounts import audit
from serendip.accounts.actor import Actor
from serendip.design.plan import AnalysisPlan
from serendip.errors import ConflictError, NotFoundError
from serendip.infra.site import Site
from serendip.jobs.tables import jobs
from serendip.results.reports import Report, load_report, request_report
from serendip.results.sharing import shared_job
from serendip.results.storage import Download, Pending, exports_folder, open_download
from serendip.results.subject import (
    Subject,
    data_version,
    download_name,
    owner_of,
    require_responses,
    study_id_of,
)
from serendip.studies.access import find_study
from serendip.studies.study import Study

ReportFormat = Literal["json", "html", "pdf", "docx", "xlsx", "zip"]
ExhibitFormat = Literal["svg", "png", "csv", "tex"]

Attempt = Callable[[], Download | Pending]
"""Called again after each job that it names, until it gives the file."""

_RECENT_EXPORTS = 20


def latest_report(
    site: Site, actor: Actor, subject: Subject, plan: AnalysisPlan, format: str, *, keep: bool
) -> Attempt:
    """On data at least as new as this call, however many people answer while it is made."""
    with site.db.read() as connection:
        since = data_version(connection, subject).number

    def attempt() -> Download | Pending:
        report = request_report(site, actor, subject, plan, keep=keep, first_format=format, since=since)
        return _report_file(site, actor, report, format)

    return attempt


def stored_report(
    site: Site, actor: Actor, report: Report, format: str, exhibit: str | None = None
) -> Attempt:
    """The whole report, or one of its figures and tables."""
    return lambda: _report_file(site, actor, load_report(site, report.subject, report.id), format, exhibit)


def exported_responses(site: Site, actor: Actor, study: Study, format: str, *, identify: bool) -> Attempt:
    """On data at least as new as this call."""
    if identify:
        find_study(site, actor, study.id, "identify")
    require_responses(study)
    payload = {"study_id": study.id, "format": format, "identify": identify}
    with site.db.read() as connection:
        since = data_version(connection, study).number

    def attempt() -> Download | Pending:
        download = _recent_export(site, study, format, identify, since)
        if download is None:
            return Pending(shared_job(site, actor, study, "export_responses", payload, since))
        detail = f"As {format}" + (", with shop and panel ids" if identify else "")
        with site.db.write() as connection:
            audit.record(connection, actor, "responses.export", detail, study.id)
        return download

    return attempt


def report_filename(format: str, exhibit: str | None = None) -> str:
    return f"exhibit-{exhibit}.{format}" if exhibit else f"report.{format}"


def _report_file(
    site: Site, actor: Actor, report: Report, format: str, exhibit: str | None = None
) -> Download | Pending:
    if report.pending and report.job_id:
        return Pending(report.job_id)
    if report.state == "erased":
        raise ConflictError("This report was erased when a participant withdrew. Run it again.")
    if report.state != "ready":
        raise ConflictError(report.error or "This report's files are not there. Run it again.")
    if exhibit is not None and not any(
        entry["key"] == exhibit and format in entry["formats"] for entry in report.contents()["exhibits"]
    ):
        raise NotFoundError(f"Report {report.id} has no figure or table {exhibit!r} as {format}.")

    subject = report.subject
    name = download_name(subject, f"{exhibit or 'report'}.{format}")
    download = open_download(report.folder / report_filename(format, exhibit), name)
    if download is None:
        payload = owner_of(subject) | {"report_id": report.id, "format": format, "exhibit": exhibit}
        return Pending(shared_job(site, actor, subject, "render_report", payload))
    if format == "zip":
        detail = f"In the replication bundle of report {report.id}"
        with site.db.write() as connection:
            audit.record(connection, actor, "responses.export", detail, study_id_of(subject))
    return download


def _recent_export(site: Site, study: Study, format: str, identify: bool, since: int) -> Download | None:
    query = select(jobs.c.payload, jobs.c.result).where(
        jobs.c.study_id == study.id, jobs.c.kind == "export_responses", jobs.c.state == "done"
    )
    with site.db.read() as connection:
        done = connection.execute(query.order_by(jobs.c.id.desc()).limit(_RECENT_EXPORTS)).all()
        folder = exports_folder(site, study.id, data_version(connection, study).withdrawn)
    for payload, result in done:
        if (payload["format"], payload["identify"]) == (format, identify) and result["data_version"] >= since:
            name = download_name(study, f"responses.{format}")
            if download := open_download(folder / result["file"], name):
                return download
    return None
