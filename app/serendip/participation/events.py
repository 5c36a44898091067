"""What participants did in the shop afterwards. Only what concerns their recommendation is kept."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from sqlalchemy import Connection, select

from serendip.errors import ConflictError, TooLargeError
from serendip.infra.site import Site
from serendip.participation.admission import RefusedError
from serendip.participation.tables import events, participants
from serendip.participation.tally import change_tally, hold_tally, lock_tally
from serendip.studies.study import Study

MAX_EVENTS = 10_000


@dataclass(frozen=True)
class Event:
    user_id: str
    item_id: str
    kind: Literal["click", "purchase"]
    at: datetime


@dataclass(frozen=True)
class Receipt:
    received: int
    matched: int
    """By a participant, on an item that they were shown, after they consented."""
    new: int
    """Matched, and not sent before."""


def record_events(site: Site, study: Study, sent: Sequence[Event]) -> Receipt:
    """An event that is sent again changes nothing."""
    if study.simulated:
        raise RefusedError("simulated")
    if study.launched_at is None:
        raise ConflictError(f"The study '{study.slug}' has not been launched.")
    if len(sent) > MAX_EVENTS:
        raise TooLargeError(f"Send at most {MAX_EVENTS:,} events at a time.")
    # Any event, matched or not, shows that the shop reports this kind: from then on, no event means "no".
    feeds = {f"{event.kind}_feed": True for event in sent}
    insert = site.db.upsert(events).on_conflict_do_nothing().returning(events.c.kind)
    with site.db.write() as connection:
        tally = hold_tally(connection, study.id)
        rows = _matching(connection, study.id, sent)
        new = len(connection.execute(insert, rows).all()) if rows else 0
        if new or not all(getattr(tally, feed) for feed in feeds):
            lock_tally(site, connection, study.id)
            change_tally(connection, study.id, feeds)
    return Receipt(len(sent), len(rows), new)


def _matching(connection: Connection, study_id: int, sent: Sequence[Event]) -> list[dict[str, Any]]:
    people = participants.c
    query = select(people.external_id, people.id, people.item_ids, people.started_at).where(
        people.study_id == study_id,
        people.entry == "invitation",
        people.external_id.in_({event.user_id.strip() for event in sent}),
    )
    by_user = {row.external_id: row for row in connection.execute(query)}
    return [
        {"participant_id": person.id, "kind": event.kind, "item_id": event.item_id.strip(), "at": event.at}
        for event in sent
        if (person := by_user.get(event.user_id.strip()))
        and event.item_id.strip() in (person.item_ids or ())
        and event.at >= person.started_at.replace(microsecond=0)
    ]
