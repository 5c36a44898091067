"""The log of who changed, exported or deleted what."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import ColumnElement, Connection, insert, select

from serendip.accounts.actor import Actor
from serendip.accounts.tables import audit_log
from serendip.infra.schema import now
from serendip.infra.site import Site


@dataclass(frozen=True)
class Entry:
    id: int
    at: datetime
    actor: str
    action: str
    study_id: int | None
    detail: str


@dataclass(frozen=True)
class Entries:
    entries: list[Entry]
    """Newest first."""
    next_before: int | None
    """The `before` that gives the older ones, if there are any."""


def record(
    connection: Connection, actor: Actor, action: str, detail: str = "", study_id: int | None = None
) -> None:
    """In the transaction of the change itself. `detail` never holds a participant's data."""
    connection.execute(
        insert(audit_log).values(at=now(), actor=actor.name, action=action, study_id=study_id, detail=detail)
    )


def site_log(site: Site, actor: Actor, before: int | None = None, limit: int = 50) -> Entries:
    actor.require_admin()
    return _read(site, before, limit)


def study_log(site: Site, study_id: int, before: int | None = None, limit: int = 50) -> Entries:
    """The caller has checked who may see the study."""
    return _read(site, before, limit, audit_log.c.study_id == study_id)


def _read(site: Site, before: int | None, limit: int, *conditions: ColumnElement[bool]) -> Entries:
    query = select(audit_log).where(*conditions).order_by(audit_log.c.id.desc()).limit(limit + 1)
    if before is not None:
        query = query.where(audit_log.c.id < before)
    with site.db.read() as connection:
        entries = [Entry(*row) for row in connection.execute(query)]
    return Entries(entries[:limit], entries[limit - 1].id if len(entries) > limit else None)
