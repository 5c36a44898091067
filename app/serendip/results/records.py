"""A stored participant as a row of the response table. Only what is named here ever leaves the database."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from sqlalchemy import Connection, Row, select

from serendip.design.columns import MEASURE_PREFIX, PAGE_ORDER_PREFIX, PAGE_SECONDS_PREFIX
from serendip.participation.tables import events, participants
from serendip.participation.tally import Tally
from serendip.results.tables import exclusions
from serendip.studies.study import Study

Record = dict[str, Any]
"""By column of `design.columns`, or by question. What is missing is None or absent."""

StoredRow = Row[*tuple[Any, ...]]

LIST_SEPARATOR = "|"

_STORED = (
    "id code arm step entry panel_study history_source history_size language item_ids item_names model "
    "fallback consent_version started_at finished_at opened_item external_id answers seconds orders measures"
)
RESPONSES = select(*participants.c[*_STORED.split()], exclusions.c.reason).outerjoin(exclusions)


def records_of(
    connection: Connection, study: Study, tally: Tally, rows: Sequence[StoredRow], *, identify: bool
) -> list[Record]:
    """`rows` are from `RESPONSES`, perhaps with more columns after those."""
    zone = ZoneInfo(study.design.time_zone)
    has_feed = tally.click_feed or tally.purchase_feed
    seen = _shop_events(connection, rows) if has_feed else {}
    records = []
    for row in rows:
        record = _record(row)
        record["simulated"] = study.simulated
        if identify:
            record["external_id"] = row.external_id
        # A shop knows only the people whom it invited, and a study without its feed knows nothing.
        if has_feed and (end := record["finished_at"]) and record["entry"] == "invitation":
            later = [(kind, at) for kind, at in seen.get(row.id, ()) if at >= end]
            if tally.click_feed:
                record["revisited"] = any(kind == "click" and _same_day(at, end, zone) for kind, at in later)
            if tally.purchase_feed:
                record["purchased"] = any(kind == "purchase" for kind, _ in later)
        records.append(record)
    return records


def _record(row: StoredRow) -> Record:
    started, finished, items = row.started_at, row.finished_at, row.item_ids
    record: Record = {
        "participant": row.code,
        "algorithm": row.arm,
        "finished": finished is not None,
        "last_step": row.step,
        "entry": row.entry,
        "panel_study": row.panel_study,
        "history_source": row.history_source,
        "history_size": row.history_size,
        "language": row.language,
        "item_id": LIST_SEPARATOR.join(items) if items else None,
        "item_name": LIST_SEPARATOR.join(row.item_names or ()) or None,
        "model": row.model,
        "fallback": row.fallback is not None if items else None,
        "consent_version": row.consent_version,
        # Whole seconds: shops send no more, and every export format holds them exactly.
        "started_at": started.replace(microsecond=0),
        "finished_at": finished and finished.replace(microsecond=0),
        "duration": finished and round((finished - started).total_seconds(), 3),
        "revisited": None,
        "purchased": None,
        "opened_item": row.opened_item,
        "manual_exclusion": row.reason,
        **row.answers,
    }
    for step, seconds in row.seconds.items():
        record[PAGE_SECONDS_PREFIX + step] = seconds
    for page, order in row.orders.items():
        record[PAGE_ORDER_PREFIX + page] = LIST_SEPARATOR.join(order)
    for name, value in (row.measures or {}).items():
        record[MEASURE_PREFIX + name] = value
    return record


def _shop_events(connection: Connection, rows: Sequence[StoredRow]) -> dict[int, list[tuple[str, datetime]]]:
    query = select(events.c.participant_id, events.c.kind, events.c.at)
    found = defaultdict(list)
    for person, kind, at in connection.execute(
        query.where(events.c.participant_id.in_([r.id for r in rows]))
    ):
        found[person].append((kind, at))
    return found


def _same_day(one: datetime, other: datetime, zone: ZoneInfo) -> bool:
    return one.astimezone(zone).date() == other.astimezone(zone).date()
