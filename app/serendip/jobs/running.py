"""Running one job under a lease, which its worker renews for as long as it lives."""

import logging
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import ColumnElement, select, update

from serendip.errors import SerendipError
from serendip.infra.database import OUTAGES
from serendip.infra.schema import now
from serendip.infra.site import Site
from serendip.jobs.queue import Handler, Job, get_job, job_from_row
from serendip.jobs.tables import jobs
from serendip.progress import Progress, silent

MAX_ATTEMPTS = 3
_HEARTBEAT_SECONDS = 0.5

log = logging.getLogger(__name__)


def claim(site: Site, job_id: int | None = None) -> Job | None:
    """The oldest job that waits or whose worker has died, now leased to the caller."""
    abandoned = (jobs.c.state == "running") & (jobs.c.lease_until < now())
    available: ColumnElement[bool] = (jobs.c.state == "queued") | abandoned
    if job_id is not None:
        available &= jobs.c.id == job_id
    with site.db.read() as connection:
        oldest = connection.scalar(select(jobs.c.id).where(available).order_by(jobs.c.id).limit(1))
    if oldest is None:
        return None
    lease = {"state": "running", "attempts": jobs.c.attempts + 1, "lease_until": _lease_end(site)}
    with site.db.write() as connection:
        row = connection.execute(
            update(jobs).where(jobs.c.id == oldest, available).values(lease).returning(jobs)
        ).first()
    return job_from_row(row) if row else None


def run(site: Site, job: Job, handlers: Mapping[str, Handler], progress: Progress = silent) -> None:
    """Runs a claimed job and stores how it ended. After an outage it stays leased, to be tried again."""
    latest = {"progress": 0.0, "step": "Starting"}
    ended = threading.Event()

    def note_progress(share: float, step: str) -> None:
        latest.update(progress=float(share), step=step)
        progress(share, step)

    def keep_lease() -> None:
        while not ended.wait(_HEARTBEAT_SECONDS):
            with suppress(*OUTAGES):
                _store(site, job, lease_until=_lease_end(site), **latest)

    heartbeat = threading.Thread(target=keep_lease, daemon=True)
    heartbeat.start()
    try:
        outcome = _outcome(site, job, handlers, note_progress)
    except KeyboardInterrupt:
        outcome = {"state": "queued", "attempts": job.attempts - 1, "step": "Waiting to start again"}
        raise
    except BaseException:
        outcome = {"step": "Waiting to start again"}
        raise
    finally:
        ended.set()
        heartbeat.join()
        _store(site, job, **outcome)
    log.info("job ended", extra={"fields": {"job": job.id, "kind": job.kind, "state": outcome["state"]}})


def run_now(
    site: Site, job_id: int, handlers: Mapping[str, Handler], progress: Progress = silent
) -> dict[str, Any]:
    """For commands: the job's result, from this process or from a worker that took it first."""
    while not (job := get_job(site, job_id)).ended:
        if claimed := claim(site, job_id):
            run(site, claimed, handlers, progress)
        else:
            progress(job.progress, job.step)
            time.sleep(0.2)
    if job.result is None:
        raise SerendipError(job.error)
    return job.result


def _outcome(site: Site, job: Job, handlers: Mapping[str, Handler], progress: Progress) -> dict[str, Any]:
    try:
        if job.attempts > MAX_ATTEMPTS:
            raise SerendipError(
                f"The job was cut off {MAX_ATTEMPTS} times. The server may be short of memory."
            )
        result = handlers[job.kind](site, job.payload, progress)
    except OUTAGES:
        raise
    except SerendipError as error:
        message = str(error)
    except Exception as error:
        log.exception("job failed", extra={"fields": {"job": job.id, "kind": job.kind}})
        cause = error.strerror if isinstance(error, OSError) else None
        message = f"The job failed: {cause or 'an unexpected error'}. The server's log has the details."
    else:
        return {"state": "done", "progress": 1.0, "step": "Done", "result": result, "finished_at": now()}
    return {"state": "failed", "error": message.replace("\0", ""), "finished_at": now()}


def _lease_end(site: Site) -> datetime:
    return now() + timedelta(seconds=site.settings.job_lease_seconds)


def _store(site: Site, job: Job, **values: Any) -> None:
    # The attempt number is the lease: a worker that was given up for dead can write no more.
    still_ours = (jobs.c.id == job.id) & (jobs.c.attempts == job.attempts) & (jobs.c.state == "running")
    with site.db.write() as connection:
        connection.execute(update(jobs).where(still_ours).values(values))
