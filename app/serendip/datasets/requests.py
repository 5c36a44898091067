"""Queues the imports of uploaded files, after refusing what is sure to fail."""

from typing import Any

from sqlalchemy import select, update

from serendip.accounts.actor import Actor
from serendip.datasets.dataset import Dataset, check_dataset_name, check_name, own_namesake
from serendip.datasets.tables import uploads
from serendip.datasets.uploads import Upload
from serendip.datasets.usage import frozen_pictures, is_launched
from serendip.errors import SerendipError
from serendip.infra.schema import now
from serendip.infra.site import Site
from serendip.jobs.queue import Job, enqueue, job_from_row
from serendip.jobs.tables import jobs

IMPORT, PICTURES, PRECOMPUTED = "import_dataset", "import_pictures", "import_recommendations"
_UNFINISHED = select(jobs).where(jobs.c.state.in_(("queued", "running"))).order_by(jobs.c.id)


def request_import(
    site: Site,
    actor: Actor,
    name: str,
    clicks: Upload,
    catalog: Upload | None,
    pictures: Upload | None = None,
) -> int:
    actor.require_beyond_study("write")
    check_dataset_name(name)
    own_namesake(site, actor, name)
    if clicks.kind == "clicks" and catalog is None:
        raise SerendipError(
            "A click log needs a catalogue. Upload a log that names its products as 'orders'."
        )
    files = {"clicks": clicks, "catalog": catalog, "pictures": pictures}
    return _request(site, actor, IMPORT, {"name": name}, files, actor.account_id)


def request_pictures(site: Site, actor: Actor, dataset: Dataset, file: Upload) -> int:
    if is_launched(site, dataset.id):
        raise frozen_pictures(dataset.name)
    return _request(site, actor, PICTURES, {"dataset_id": dataset.id}, {"file": file}, dataset.account_id)


def request_precomputed(site: Site, actor: Actor, dataset: Dataset, name: str, file: Upload) -> int:
    check_name(name)
    details = {"dataset_id": dataset.id, "name": name}
    return _request(site, actor, PRECOMPUTED, details, {"file": file}, dataset.account_id)


def imports_under_way(site: Site, actor: Actor) -> list[Job]:
    own = _UNFINISHED.where(jobs.c.kind == IMPORT, jobs.c.account_id == actor.account_id)
    with site.db.read() as connection:
        return [job_from_row(row) for row in connection.execute(own)]


def latest_job(site: Site, dataset_id: int, kind: str) -> Job | None:
    """Of PICTURES or PRECOMPUTED."""
    query = select(jobs).where(jobs.c.kind == kind, jobs.c.payload["dataset_id"].as_integer() == dataset_id)
    with site.db.read() as connection:
        row = connection.execute(query.order_by(jobs.c.id.desc()).limit(1)).first()
    return job_from_row(row) if row else None


def _request(
    site: Site,
    actor: Actor,
    kind: str,
    details: dict[str, Any],
    files: dict[str, Upload | None],
    account_id: int | None,
) -> int:
    """Asked again while the job is unfinished, it is the same job."""
    given = {role: upload for role, upload in files.items() if upload}
    for upload in given.values():
        if upload.problem:
            raise SerendipError(upload.problem)
        if upload.preview and upload.preview.questions:
            raise SerendipError(f"{upload.filename}: {upload.preview.questions[0].text}")
    ids = {role: upload.id for role, upload in given.items()}
    sender = {"name": actor.name, "account_id": actor.account_id, "is_admin": actor.is_admin}
    payload = details | {"actor": sender, "uploads": ids}
    with site.db.write() as connection:
        connection.execute(update(uploads).where(uploads.c.id.in_(ids.values())).values(touched_at=now()))
        unfinished = connection.execute(_UNFINISHED.where(jobs.c.kind == kind)).all()
        same: int | None = next((row.id for row in unfinished if row.payload == payload), None)
        return same or enqueue(connection, kind, payload, account_id)
