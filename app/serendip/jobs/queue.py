"""Asking for a job and following it."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from datetime import datetime
from typing import Any, Literal

from sqlalchemy import Connection, Row, insert, select

from serendip.errors import NotFoundError
from serendip.infra.schema import now
from serendip.infra.site import Site
from serendip.jobs.tables import jobs
from serendip.progress import Progress

Handler = Callable[[Site, dict[str, Any], Progress], dict[str, Any]]
"""Takes the payload and returns the result. After a kill it runs again from the start, so it must be
safe to repeat. The message of a `SerendipError` is shown to the user."""


@dataclass(frozen=True)
class Job:
    id: int
    kind: str
    payload: dict[str, Any]
    account_id: int | None
    study_id: int | None
    state: Literal["queued", "running", "done", "failed"]
    progress: float
    step: str
    result: dict[str, Any] | None
    error: str | None
    attempts: int
    created_at: datetime
    finished_at: datetime | None

    @property
    def ended(self) -> bool:
        return self.state in ("done", "failed")


def job_from_row(row: Row[Any]) -> Job:
    return Job(**{field.name: getattr(row, field.name) for field in fields(Job)})


def enqueue(
    connection: Connection,
    kind: str,
    payload: dict[str, Any],
    account_id: int | None = None,
    study_id: int | None = None,
) -> int:
    """In the transaction that makes the job necessary, so that both happen or neither does."""
    statement = insert(jobs).values(
        kind=kind,
        payload=payload,
        account_id=account_id,
        study_id=study_id,
        state="queued",
        progress=0,
        step="Waiting to start",
        attempts=0,
        created_at=now(),
    )
    job_id: int = connection.execute(statement.returning(jobs.c.id)).scalar_one()
    return job_id


def get_job(site: Site, job_id: int) -> Job:
    with site.db.read() as connection:
        row = connection.execute(select(jobs).where(jobs.c.id == job_id)).first()
    if row is None:
        raise NotFoundError(f"There is no job {job_id}.")
    return job_from_row(row)
