"""A study's running counts. Its row is also the lock that puts the study's writes in order."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields
from functools import cache
from typing import Any

from sqlalchemy import Update, bindparam, exists, select, update

from serendip.infra.express import AnyConnection, express_read, express_write
from serendip.infra.site import Site
from serendip.participation.tables import tallies


@dataclass(frozen=True)
class Tally:
    """`started`, `finished` and the counts by arm are of stored responses, so a withdrawal lowers them."""

    version: int = 0
    """Rises with every change to the study's responses."""
    started: int = 0
    finished: int = 0
    declined: int = 0
    withdrawn: int = 0
    assigned_by_arm: dict[str, int] = field(default_factory=dict)
    finished_by_arm: dict[str, int] = field(default_factory=dict)
    places: list[str] = field(default_factory=list)
    """What is left of the current block. Whoever sees it can foretell the next arm."""
    surplus: list[str] = field(default_factory=list)
    """The arm of each person who finished after their place had been given away."""
    click_feed: bool = False
    purchase_feed: bool = False
    lottery_closed: bool = False


_COUNTS = [tallies.c[field.name] for field in fields(Tally)]
_OF_STUDY = tallies.c.study_id == bindparam("study")
_READ = select(*_COUNTS).where(_OF_STUDY)
_CHANGE = update(tallies).where(_OF_STUDY)
_TOUCH = _CHANGE.values(version=tallies.c.version + 1)
_LOCK = _TOUCH.returning(*_COUNTS)
_TOUCHED = exists(_TOUCH.returning(tallies.c.version).cte("touched").select())


def read_tally(connection: AnyConnection, study_id: int) -> Tally:
    row = connection.execute(_READ, {"study": study_id}).first()
    return Tally(*row) if row else Tally()


def data_version(connection: AnyConnection, study_id: int) -> int:
    return read_tally(connection, study_id).version


def lock_tally(site: Site, connection: AnyConnection, study_id: int) -> Tally:
    """Raises the version and keeps other writers of this study waiting. Call it first in a transaction."""
    while not (row := connection.execute(_LOCK, {"study": study_id}).first()):
        first = {"study_id": study_id, **asdict(Tally())}
        connection.execute(site.db.upsert(tallies).on_conflict_do_nothing(), first)
    return Tally(*row)


def hold_tally(connection: AnyConnection, study_id: int) -> Tally:
    """The lock alone, for a write that may change no response."""
    row = connection.execute(_READ.with_for_update(), {"study": study_id}).first()
    return Tally(*row) if row else Tally()


def change_response(site: Site, study_id: int, statement: Update, values: Mapping[str, Any]) -> bool:
    """A whole transaction that changes one response but no count. False if it found nothing to change."""
    if site.db.is_sqlite:
        with express_write(site.db) as connection:
            connection.execute(_TOUCH, {"study": study_id})
            return connection.execute(statement, values).rowcount > 0
    with express_read(site.db) as connection:  # one round trip instead of four
        return connection.execute(_after_touching(statement), {"study": study_id, **values}).rowcount > 0


@cache
def _after_touching(statement: Update) -> Update:
    return statement.where(_TOUCHED)


def change_tally(connection: AnyConnection, study_id: int, values: Mapping[str, Any]) -> None:
    connection.execute(_CHANGE, {"study": study_id, **values})


def counted(counts: Mapping[str, int], arm: str | None, change: int = 1) -> dict[str, int]:
    return {**counts, arm: counts.get(arm, 0) + change} if arm else dict(counts)
