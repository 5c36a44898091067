"""One job for everyone who asks for the same thing at the same time."""

from datetime import timedelta
from typing import Any

from sqlalchemy import Connection, delete, select

from serendip.accounts.actor import Actor
from serendip.infra.schema import now
from serendip.infra.site import Site
from serendip.jobs.queue import enqueue
from serendip.jobs.tables import jobs
from serendip.results.subject import Subject, lock, study_id_of

_KEEP_ENDED = timedelta(hours=1)


def shared_job(
    site: Site, actor: Actor, subject: Subject, kind: str, payload: dict[str, Any], version: int = 0
) -> int:
    """An unfinished job with this payload that sees at least this data version; a new one if need be."""
    with site.db.read() as connection:
        if job_id := unfinished_job(connection, kind, payload, version):
            return job_id
    with site.db.write() as connection:
        lock(connection, subject)
        if job_id := unfinished_job(connection, kind, payload, version):
            return job_id
        return enqueue_and_tidy(connection, actor, subject, kind, payload | {"version": version})


def enqueue_and_tidy(
    connection: Connection, actor: Actor, subject: Subject, kind: str, payload: dict[str, Any]
) -> int:
    """Also forgets old jobs of the kind, which a dashboard left open would pile up."""
    study_id = study_id_of(subject)
    old = (jobs.c.kind == kind) & (jobs.c.finished_at < now() - _KEEP_ENDED)
    connection.execute(delete(jobs).where(jobs.c.study_id == study_id, old))
    return enqueue(connection, kind, payload, actor.account_id, study_id)


def unfinished_job(
    connection: Connection, kind: str, payload: dict[str, Any], version: int = 0
) -> int | None:
    query = select(jobs.c.id, jobs.c.state, jobs.c.payload).where(
        jobs.c.state.in_(("queued", "running")), jobs.c.kind == kind
    )
    for job in connection.execute(query).all():
        # A job that has not started will read the data later than now, whenever it was asked for.
        fresh = job.state == "queued" or job.payload.get("version", 0) >= version
        if fresh and job.payload.items() >= payload.items():
            return int(job.id)
    return None
