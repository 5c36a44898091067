"""Looking through a study's responses, a page at a time, and excluding one by hand."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import zip_longest
from typing import Any, Literal

from sqlalchemy import ColumnElement, Connection, Select, Text, cast, delete, or_, select

from serendip.accounts import audit
from serendip.accounts.actor import Actor
from serendip.design.questionnaire import FreeText
from serendip.design.study import StudyDesign
from serendip.design.values import in_language
from serendip.errors import NotFoundError, SerendipError
from serendip.infra.schema import now
from serendip.infra.site import Site
from serendip.participation.tables import participants
from serendip.participation.tally import lock_tally, read_tally
from serendip.results.records import RESPONSES, Record, StoredRow, records_of
from serendip.results.tables import exclusions, flags
from serendip.studies.access import find_study
from serendip.studies.study import Study

MAX_TEXT = 200
SHORT_ID = 8

Status = Literal["finished", "unfinished", "flagged", "excluded"]

_STATUS: dict[Status, ColumnElement[bool]] = {
    "finished": participants.c.finished_at.is_not(None),
    "unfinished": participants.c.finished_at.is_(None),
    "flagged": flags.c.reason.is_not(None),
    "excluded": exclusions.c.reason.is_not(None),
}
_LISTED = RESPONSES.add_columns(flags.c.reason.label("flag"), exclusions.c.actor, exclusions.c.at).outerjoin(
    flags, flags.c.participant_id == participants.c.id
)


@dataclass(frozen=True)
class Exclusion:
    reason: str
    by: str
    at: datetime


@dataclass(frozen=True)
class Response:
    record: Record
    items: list[tuple[str, str]]
    """The id and the name of each item that was shown."""
    flag: str | None
    """The screening rule that left it out when the summary was last made."""
    exclusion: Exclusion | None


@dataclass(frozen=True)
class Selection:
    search: str = ""
    arm: str = ""
    status: Status | None = None
    identify: bool = False
    """Shows shop and panel ids, and searches them."""


@dataclass(frozen=True)
class Page:
    responses: list[Response]
    cursor: int | None
    """Where the next page starts; None at the end."""


def list_responses(
    site: Site,
    actor: Actor,
    study: Study,
    selection: Selection,
    *,
    limit: int,
    cursor: int | None = None,
    newest_first: bool = False,
    look_at: int | None = None,
) -> Page:
    """With `look_at`, a search stops after that many responses, so a page may be short and yet not last."""
    if selection.identify:
        find_study(site, actor, study.id, "identify")
    conditions = _conditions(study, selection)
    position = participants.c.id
    order = position.desc() if newest_first else position.asc()
    ahead = [participants.c.study_id == study.id]
    if cursor is not None:
        ahead.append(position < cursor if newest_first else position > cursor)
    with site.db.snapshot() as connection:
        edge = None
        if exact := _exact_matches(connection, study, selection):
            conditions.append(position.in_(exact))
        else:
            conditions += _containing(study, selection)
            if conditions and look_at:
                edge = connection.scalar(
                    select(position).where(*ahead).order_by(order).offset(look_at).limit(1)
                )
        if edge is not None:
            ahead.append(position >= edge if newest_first else position <= edge)
        rows = connection.execute(_LISTED.where(*ahead, *conditions).order_by(order).limit(limit + 1)).all()
        responses = _responses(connection, study, rows[:limit], selection.identify)
    if selection.identify and (responses or not cursor):
        _log_look(site, actor, study)
    return Page(responses, rows[limit - 1].id if len(rows) > limit else edge)


def find_response(site: Site, actor: Actor, study: Study, code: str, *, identify: bool = False) -> Response:
    if identify:
        find_study(site, actor, study.id, "identify")
        _log_look(site, actor, study)
    with site.db.snapshot() as connection:
        return _responses(connection, study, [_row(connection, _LISTED, study, code)], identify)[0]


def exclude_response(site: Site, actor: Actor, study: Study, code: str, reason: str) -> None:
    reason = " ".join(reason.split())
    if not 0 < len(reason) <= MAX_TEXT or not reason.isprintable():
        raise SerendipError(f"Give the reason for excluding it, in at most {MAX_TEXT} characters.")
    values = {"reason": reason, "actor": actor.name, "at": now()}
    with site.db.write() as connection:
        if _row(connection, RESPONSES, study, code).reason == reason:
            return
        person = _changing(site, connection, study, code)
        upsert = site.db.upsert(exclusions).values(participant_id=person, **values)
        connection.execute(upsert.on_conflict_do_update(index_elements=["participant_id"], set_=values))
        # The log outlives a withdrawal, so it does not hold the reason.
        audit.record(connection, actor, "response.exclude", f"Response {code[:SHORT_ID]}", study.id)


def include_response(site: Site, actor: Actor, study: Study, code: str) -> None:
    with site.db.write() as connection:
        if _row(connection, RESPONSES, study, code).reason is None:
            return
        person = _changing(site, connection, study, code)
        connection.execute(delete(exclusions).where(exclusions.c.participant_id == person))
        audit.record(connection, actor, "response.include", f"Response {code[:SHORT_ID]}", study.id)


def step_label(design: StudyDesign, step: str) -> str:
    titles = {page.name: in_language(page.title) for page in design.pages}
    return titles.get(step, "Getting a recommendation" if step == "picks" else "Finished")


def _log_look(site: Site, actor: Actor, study: Study) -> None:
    with site.db.write() as connection:
        audit.record(connection, actor, "responses.identify", "Looked at shop and panel ids", study.id)


def _changing(site: Site, connection: Connection, study: Study, code: str) -> int:
    """Raises the data version. The row is looked up under that lock, which a withdrawal also takes."""
    lock_tally(site, connection, study.id)
    return int(_row(connection, select(participants.c.id), study, code).id)


def _row(connection: Connection, query: Select[Any], study: Study, code: str) -> StoredRow:
    if code.isprintable():
        wanted = query.where(participants.c.study_id == study.id, participants.c.code == code)
        if row := connection.execute(wanted).first():
            return row
    raise NotFoundError("This study has no such response. The person may have withdrawn.")


def _responses(
    connection: Connection, study: Study, rows: Sequence[StoredRow], identify: bool
) -> list[Response]:
    records = records_of(connection, study, read_tally(connection, study.id), rows, identify=identify)
    return [
        Response(
            record=record,
            items=list(zip_longest(row.item_ids or (), row.item_names or (), fillvalue="")),
            flag=row.flag,
            exclusion=row.reason and Exclusion(row.reason, row.actor, row.at),
        )
        for row, record in zip(rows, records, strict=True)
    ]


def _conditions(study: Study, selection: Selection) -> list[ColumnElement[bool]]:
    if len(selection.search) > MAX_TEXT or not " ".join(selection.search.split()).isprintable():
        raise SerendipError(f"Search for at most {MAX_TEXT} printable characters.")
    conditions = [_STATUS[selection.status]] if selection.status else []
    if selection.arm:
        if selection.arm not in (arms := [arm.name for arm in study.design.arms]):
            raise NotFoundError(f"This study has no such arm. It has {', '.join(arms)}.")
        conditions.append(participants.c.arm == selection.arm)
    return conditions


def _exact_matches(connection: Connection, study: Study, selection: Selection) -> list[int]:
    """A whole id is found through an index, and then nothing else is looked for."""
    text = selection.search.strip()
    ids = [participants.c.code == text.lower()] if text else []
    if text and selection.identify:
        ids.append(participants.c.external_id == text)
    query = select(participants.c.id).where(participants.c.study_id == study.id)
    return [person for match in ids for person in connection.scalars(query.where(match))]


def _containing(study: Study, selection: Selection) -> list[ColumnElement[bool]]:
    """Every word is in an id, an item's name, a text answer or the reason for an exclusion."""
    texts = [name for name, question in study.design.questions.items() if isinstance(question, FreeText)]
    plain = [
        participants.c.code,
        exclusions.c.reason,
        *(participants.c.answers[n].as_string() for n in texts),
    ]
    if selection.identify:
        plain.append(participants.c.external_id)
    lists = [cast(participants.c.item_ids, Text), cast(participants.c.item_names, Text)]
    return [
        or_(
            *(column.icontains(word, autoescape=True) for column in plain),
            *(
                column.icontains(json.dumps(word, ensure_ascii=False)[1:-1], autoescape=True)
                for column in lists
            ),
        )
        for word in selection.search.split()
    ]
