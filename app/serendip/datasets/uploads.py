"""Files that wait to be imported, each with the choices for reading it and a preview made by a job."""

import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from typing import Any, BinaryIO, Literal

from sqlalchemy import Connection, delete, func, insert, select, update

from serendip.accounts.actor import Actor
from serendip.datasets.dataset import owns
from serendip.datasets.tables import uploads
from serendip.design.document import design_from_data, design_to_data
from serendip.design.study import StudyDesign
from serendip.errors import ConflictError, NotFoundError, SerendipError
from serendip.infra.files import whole_file
from serendip.infra.schema import now
from serendip.infra.site import Site
from serendip.jobs.queue import enqueue
from serendip.jobs.tables import jobs
from serendip.progress import Progress
from serendip.tabular.options import ReadOptions, Source, UnclearFileError
from serendip.tabular.preview import Preview, preview

PREVIEW = "preview_upload"
MAX_WAITING = 100
"""Uploads of one account that have been neither imported nor discarded."""

Kind = Literal["catalog", "clicks", "orders", "recommendations", "responses", "pictures"]
"""`orders` is a log that names its products, and so needs no catalogue."""


@dataclass(frozen=True)
class Upload:
    id: int
    account_id: int | None
    key: str
    kind: Kind
    filename: str
    size: int
    design: StudyDesign | None
    """What a file of responses is matched against."""
    options: ReadOptions
    job_id: int | None
    preview: Preview | None
    problem: str | None

    @property
    def pending(self) -> bool:
        return self.job_id is not None and self.preview is None and self.problem is None

    @property
    def ready(self) -> bool:
        return self.preview.ready if self.preview else self.job_id is None


def store_upload(
    site: Site, actor: Actor, file: BinaryIO, filename: str, kind: Kind, *, design: StudyDesign | None = None
) -> Upload:
    """The sender's file name is only ever shown; the file is stored under a random one."""
    actor.require_beyond_study("write")
    with site.db.read() as connection:
        waiting = select(func.count()).where(uploads.c.account_id == actor.account_id)
        if connection.execute(waiting).scalar_one() >= MAX_WAITING:
            raise ConflictError(f"{MAX_WAITING} uploads are waiting. They are removed after a day.")
    shown = "".join(filter(str.isprintable, PureWindowsPath(filename).name))[-200:] or "upload"
    key = secrets.token_hex(16)
    with whole_file(site.folder("uploads") / key) as partial, partial.open("wb") as copy:
        shutil.copyfileobj(file, copy, 2**20)
        if not (size := copy.tell()):
            raise SerendipError(f"{shown} is empty.")
    statement = insert(uploads).values(
        account_id=actor.account_id,
        key=key,
        kind=kind,
        filename=shown,
        size=size,
        design=design and design_to_data(design),
        options={},
        touched_at=now(),
    )
    with site.db.write() as connection:
        upload_id = connection.execute(statement.returning(uploads.c.id)).scalar_one()
        if kind != "pictures":
            _ask_for_preview(connection, upload_id, actor.account_id, ReadOptions())
    return load_upload(site, upload_id)


def load_upload(site: Site, upload_id: int) -> Upload:
    """With no check of who asks."""
    columns = (column for column in uploads.c if column.name != "touched_at")
    query = select(*columns, jobs.c.error).outerjoin(jobs, jobs.c.id == uploads.c.job_id)
    with site.db.read() as connection:
        row = connection.execute(query.where(uploads.c.id == upload_id)).first()
    if row is None:
        raise _no_such_upload(upload_id)
    values = row._asdict()
    seen = values["preview"] = row.preview and Preview.model_validate(row.preview)
    values["design"] = row.design and design_from_data(row.design)
    values["options"] = ReadOptions.model_validate(row.options)
    values["problem"] = values.pop("error") or (seen.problem if seen else None)
    return Upload(**values)


def find_upload(site: Site, actor: Actor, upload_id: int, *kinds: Kind) -> Upload:
    actor.require_beyond_study("write")
    upload = load_upload(site, upload_id)
    if not owns(actor, upload.account_id):
        raise _no_such_upload(upload_id)
    if kinds and upload.kind not in kinds:
        raise SerendipError(f"{upload.filename} was uploaded as '{upload.kind}', not as '{kinds[0]}'.")
    return upload


def set_options(site: Site, upload: Upload, options: ReadOptions) -> Upload:
    if upload.kind == "pictures":
        raise SerendipError("A zip of pictures takes no choices for reading.")
    if options != upload.options or upload.problem:
        with site.db.write() as connection:
            _ask_for_preview(connection, upload.id, upload.account_id, options)
    return load_upload(site, upload.id)


def path_of(site: Site, upload: Upload) -> Path:
    return site.folder("uploads") / upload.key


def source_of(site: Site, upload: Upload) -> Source:
    return Source(path_of(site, upload), upload.options, upload.filename)


@contextmanager
def reading(site: Site, *files: Upload) -> Iterator[None]:
    """A preview sees only the start of a file. What the rest leaves unclear becomes its questions."""
    try:
        yield
    except UnclearFileError as error:
        for upload in files:
            if upload.preview and path_of(site, upload) == error.source.path:
                _store_preview(site, upload, upload.preview.model_copy(update={"questions": error.questions}))
        raise SerendipError(f"{error.source}: {error.questions[0].text}") from error


def discard_upload(site: Site, upload_id: int) -> None:
    with site.db.write() as connection:
        key = connection.scalar(delete(uploads).where(uploads.c.id == upload_id).returning(uploads.c.key))
    if key:
        (site.folder("uploads") / key).unlink(missing_ok=True)


def run_preview(site: Site, payload: dict[str, Any], progress: Progress) -> dict[str, Any]:
    """The preview quotes the file, so it is kept with the upload and goes when that does."""
    upload = load_upload(site, payload["upload_id"])
    if upload.kind != "pictures" and upload.pending:
        progress(0, "Looking at the file")
        seen = preview(source_of(site, upload), upload.kind, upload.design)
        _store_preview(site, upload, seen)
    return {"upload_id": upload.id}


def _ask_for_preview(
    connection: Connection, upload_id: int, account_id: int | None, options: ReadOptions
) -> None:
    job_id = enqueue(connection, PREVIEW, {"upload_id": upload_id}, account_id)
    values = {"options": options.model_dump(mode="json"), "preview": None, "job_id": job_id}
    connection.execute(update(uploads).where(uploads.c.id == upload_id).values(**values, touched_at=now()))


def _store_preview(site: Site, upload: Upload, seen: Preview) -> None:
    same_options = (uploads.c.id == upload.id) & (uploads.c.job_id == upload.job_id)
    with site.db.write() as connection:
        connection.execute(update(uploads).where(same_options).values(preview=seen.model_dump(mode="json")))


def _no_such_upload(upload_id: int) -> NotFoundError:
    return NotFoundError(f"There is no upload {upload_id}. One is kept until it is imported, or for a day.")
