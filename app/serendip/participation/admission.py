"""Whether a study takes new people just now. Those who have started may always finish."""

from dataclasses import replace
from datetime import datetime
from functools import lru_cache
from typing import Literal

from sqlalchemy import bindparam, select

from serendip.design.fieldwork import Schedule
from serendip.errors import ConflictError
from serendip.infra.express import express_read
from serendip.infra.schema import now
from serendip.infra.site import Site
from serendip.participation.tally import Tally, read_tally
from serendip.studies.study import State, Study, load_study, no_such_study
from serendip.studies.tables import studies

Refusal = Literal["not_yet", "paused", "closed", "full", "simulated", "withdrawn"]

_EXPLANATIONS: dict[Refusal, str] = {
    "not_yet": "This study has not opened yet.",
    "paused": "This study is paused.",
    "closed": "This study has closed.",
    "full": "This study has all the participants that it needs.",
    "simulated": "This study holds simulated responses, and takes no participants.",
    "withdrawn": "This person has withdrawn from the study.",
}
_CHANGING = select(*studies.c["id", "revision", "state", "target_size", "opens_at", "closes_at"]).where(
    studies.c.slug == bindparam("slug")
)


class RefusedError(ConflictError):
    def __init__(self, reason: Refusal) -> None:
        super().__init__(_EXPLANATIONS[reason])
        self.reason = reason


def current_study(site: Site, slug: str) -> Study:
    """`load_study` at a fraction of the cost: it reads only what can change."""
    with express_read(site.db) as connection:
        row = connection.execute(_CHANGING, {"slug": slug}).first() if slug.isprintable() else None
    if row is None:
        raise no_such_study(ascii(slug))
    return _study_as(site, *row)


@lru_cache(maxsize=256)
def _study_as(
    site: Site,
    study_id: int,
    revision: int,
    state: State,
    size: int | None,
    opens: datetime | None,
    closes: datetime | None,
) -> Study:
    schedule = Schedule(target_size=size, opens_at=opens, closes_at=closes)
    return replace(load_study(site, study_id), state=state, schedule=schedule)


def require_open(study: Study) -> None:
    schedule, moment = study.schedule, now()
    if study.simulated:
        raise RefusedError("simulated")
    if study.state == "closed" or (schedule.closes_at and moment >= schedule.closes_at):
        raise RefusedError("closed")
    if study.state == "draft" or (schedule.opens_at and moment < schedule.opens_at):
        raise RefusedError("not_yet")
    if study.state == "paused":
        raise RefusedError("paused")


def require_room(study: Study, tally: Tally) -> None:
    if study.schedule.target_size and tally.finished >= study.schedule.target_size:
        raise RefusedError("full")


def require_admission(site: Site, study: Study) -> None:
    require_open(study)
    if study.schedule.target_size:
        with express_read(site.db) as connection:
            require_room(study, read_tally(connection, study.id))
