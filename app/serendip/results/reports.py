"""Stored reports: asking for one, finding it again, and what state it is in."""

import hashlib
import json
import secrets
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from importlib.metadata import version as installed_version
from pathlib import Path
from typing import Any, Literal

from sqlalchemy import Connection, Row, delete, func, insert, select, update

from serendip.accounts import audit
from serendip.accounts.actor import Actor
from serendip.design.plan import AnalysisPlan
from serendip.errors import ConflictError, NotFoundError
from serendip.infra.schema import now
from serendip.infra.site import Site
from serendip.jobs.tables import jobs
from serendip.results.erasure import remove_folder
from serendip.results.plans import departures
from serendip.results.sharing import enqueue_and_tidy
from serendip.results.storage import reports_folder
from serendip.results.subject import (
    DataVersion,
    Subject,
    data_version,
    find_analysis,
    lock,
    owner_of,
    reports_on,
    require_responses,
    study_id_of,
)
from serendip.results.tables import reports
from serendip.studies.access import find_study

MAX_KEPT = 500
MAX_AUTOMATIC = 3
CONTENTS_FILE = "contents.json"

State = Literal["queued", "running", "ready", "failed", "erased"]

_SOFTWARE = installed_version("serendip")
_REPORTS = (
    select(reports, jobs.c.state.label("job_state"), jobs.c.progress, jobs.c.step, jobs.c.error)
    .outerjoin(jobs)
    .order_by(reports.c.id.desc())
)


@dataclass(frozen=True)
class Report:
    id: int
    subject: Subject
    state: State
    settings: AnalysisPlan
    data_version: int
    current: bool
    """The data has not changed since."""
    kept: bool
    received: int | None
    analysed: int | None
    asked_by: str
    created_at: datetime
    job_id: int | None
    progress: float
    step: str
    error: str | None
    folder: Path

    @property
    def departures(self) -> tuple[str, ...]:
        return departures(self.subject.design, self.settings)

    @property
    def pending(self) -> bool:
        return self.state in ("queued", "running")

    def contents(self) -> dict[str, Any]:
        """Its `findings`, `warnings` and `exhibits`, once it is ready."""
        if self.state == "ready":
            with suppress(FileNotFoundError):
                return dict(json.loads((self.folder / CONTENTS_FILE).read_bytes()))
        return {"findings": [], "warnings": [], "exhibits": []}


def request_report(
    site: Site,
    actor: Actor,
    subject: Subject,
    plan: AnalysisPlan,
    *,
    keep: bool,
    first_format: str = "html",
    since: int | None = None,
) -> Report:
    """A report with these settings on the data as it is now, or at least as it was at version `since`.

    One that is stored or under way is used again. Without `keep`, it lasts until a few newer ones exist.
    """
    require_responses(subject)
    key = hashlib.sha256(f"{_SOFTWARE} {plan.model_dump_json()}".encode()).hexdigest()
    with site.db.read() as connection:
        found = _fresh(site, connection, subject, key, since)
    if found and (found.kept or not keep):
        return found
    with site.db.write() as connection:
        lock(connection, subject)
        found = _fresh(site, connection, subject, key, since)
        report_id = found.id if found else _create(connection, actor, subject, plan, key, first_format)
        if keep and not (found and found.kept):
            _keep(connection, actor, subject, report_id)
    return load_report(site, subject, report_id)


def load_report(site: Site, subject: Subject, report_id: int) -> Report:
    with site.db.read() as connection:
        found = _select(site, connection, subject, reports.c.id == report_id)
    if not found:
        raise _no_such_report(report_id)
    return found[0]


def list_reports(site: Site, subject: Subject, limit: int | None = None) -> list[Report]:
    """Newest first."""
    with site.db.read() as connection:
        return _select(site, connection, subject, limit=limit)


def find_report(site: Site, actor: Actor, report_id: int, permission: Literal["view", "edit"]) -> Report:
    """Whoever reaches a study or an analysis reaches its reports."""
    with site.db.read() as connection:
        row = connection.execute(
            select(reports.c.study_id, reports.c.analysis_id).where(reports.c.id == report_id)
        ).first()
    if row is None:
        raise _no_such_report(report_id)
    subject: Subject
    try:
        if row.study_id is None:
            subject = find_analysis(site, actor, row.analysis_id, permission)
        else:
            subject = find_study(site, actor, row.study_id, permission)
    except NotFoundError:
        raise _no_such_report(report_id) from None
    return load_report(site, subject, report_id)


def delete_report(site: Site, actor: Actor, report: Report) -> None:
    with site.db.write() as connection:
        connection.execute(delete(reports).where(reports.c.id == report.id))
        audit.record(connection, actor, "report.delete", f"Report {report.id}", study_id_of(report.subject))
    remove_folder(report.folder)


def prune_reports(site: Site, subject: Subject) -> None:
    """Of the reports that nobody asked to keep, only the newest few stay."""
    with site.db.write() as connection:
        lock(connection, subject)
        automatic = _select(site, connection, subject, ~reports.c.kept)
        surplus = [report for report in automatic if not report.pending][MAX_AUTOMATIC:]
        connection.execute(delete(reports).where(reports.c.id.in_([report.id for report in surplus])))
    for report in surplus:
        remove_folder(report.folder)


def _no_such_report(report_id: int) -> NotFoundError:
    return NotFoundError(f"There is no report {report_id}.")


def _fresh(
    site: Site, connection: Connection, subject: Subject, key: str, since: int | None
) -> Report | None:
    wanted = data_version(connection, subject).number if since is None else since
    # A job that has not started will read the data later than now, whenever it was asked for.
    recent = (reports.c.data_version >= wanted) | (jobs.c.state == "queued")
    for report in _select(site, connection, subject, reports.c.settings_hash == key, recent):
        if report.state == "queued" or (
            report.state in ("running", "ready") and report.data_version >= wanted
        ):
            return report
    return None


def _create(
    connection: Connection, actor: Actor, subject: Subject, plan: AnalysisPlan, key: str, first_format: str
) -> int:
    version = data_version(connection, subject)
    owner = owner_of(subject)
    statement = insert(reports).values(
        **owner,
        settings=plan.model_dump(mode="json"),
        settings_hash=key,
        data_version=version.number,
        withdrawn=version.withdrawn,
        folder=secrets.token_hex(8),
        kept=False,
        asked_by=actor.name,
        created_at=now(),
    )
    report_id: int = connection.execute(statement.returning(reports.c.id)).scalar_one()
    payload = owner | {"report_id": report_id, "format": first_format}
    job_id = enqueue_and_tidy(connection, actor, subject, "compute_report", payload)
    connection.execute(update(reports).where(reports.c.id == report_id).values(job_id=job_id))
    return report_id


def _keep(connection: Connection, actor: Actor, subject: Subject, report_id: int) -> None:
    kept = connection.execute(select(func.count()).where(reports_on(subject), reports.c.kept)).scalar_one()
    if kept >= MAX_KEPT:
        raise ConflictError(f"{MAX_KEPT} reports are kept already. Delete some before running another.")
    connection.execute(update(reports).where(reports.c.id == report_id).values(kept=True))
    audit.record(connection, actor, "report.run", f"Report {report_id}", study_id_of(subject))


def _select(
    site: Site, connection: Connection, subject: Subject, *conditions: Any, limit: int | None = None
) -> list[Report]:
    rows = connection.execute(_REPORTS.where(reports_on(subject), *conditions).limit(limit)).all()
    version, parent = data_version(connection, subject), reports_folder(site, subject)

    def folder(row: Row[Any]) -> Path:
        return parent / str(row.withdrawn) / str(row.folder)

    return [
        Report(
            id=row.id,
            subject=subject,
            state=_state(row, version, folder(row)),
            settings=AnalysisPlan.model_validate(row.settings),
            data_version=row.data_version,
            current=row.data_version == version.number,
            kept=row.kept,
            received=row.received,
            analysed=row.analysed,
            asked_by=row.asked_by,
            created_at=row.created_at,
            job_id=row.job_id,
            progress=1.0 if row.progress is None else row.progress,
            step=row.step or "Done",
            error=row.error,
            folder=folder(row),
        )
        for row in rows
    ]


def _state(row: Row[Any], version: DataVersion, folder: Path) -> State:
    erased = row.withdrawn < version.withdrawn
    if row.received is not None and not erased and (folder / CONTENTS_FILE).exists():
        return "ready"
    if row.job_state in ("queued", "running"):
        return "queued" if row.job_state == "queued" else "running"
    return "erased" if erased and row.received is not None else "failed"
