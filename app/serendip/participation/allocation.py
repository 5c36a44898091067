"""Random assignment. Every function here runs while the study's tally is locked."""

from datetime import timedelta
from random import SystemRandom
from typing import Any

from sqlalchemy import bindparam, select, text, update

from serendip.design.study import StudyDesign
from serendip.infra.express import Express
from serendip.infra.schema import now
from serendip.participation.tables import participants
from serendip.participation.tally import Tally, counted

_RANDOM = SystemRandom()
_LONGEST_IDLE = (
    select(participants.c.id, participants.c.arm)
    # Spelled as in the partial index, or SQLite would not use it.
    .where(participants.c.study_id == bindparam("study"), text("holds_place"))
    .where(participants.c.step_since < bindparam("since"))
    .order_by(participants.c.step_since)
    .limit(1)
)
_PERSON = participants.c.id == bindparam("person")
_HOLDS_PLACE = select(participants.c.holds_place).where(_PERSON)
_RELEASE = update(participants).where(_PERSON).values(holds_place=False)


def refills(design: StudyDesign) -> bool:
    return design.allocation.refill_after_minutes is not None


def allocate(
    connection: Express, study_id: int, design: StudyDesign, tally: Tally
) -> tuple[str, dict[str, Any]]:
    """The next person's arm, and the changes to the tally that go with it."""
    block = [arm.name for arm in design.arms for _ in range(arm.weight)]
    places, surplus = list(tally.places), list(tally.surplus)
    while True:
        if design.allocation.method == "simple":
            arm = _RANDOM.choice(block)
        elif abandoned := _take_abandoned_place(connection, study_id, design):
            arm = abandoned
        else:
            places = places or _RANDOM.sample(block, len(block))
            arm = places.pop()
        if arm not in surplus:
            assigned = counted(tally.assigned_by_arm, arm)
            return arm, {"places": places, "surplus": surplus, "assigned_by_arm": assigned}
        surplus.remove(arm)  # someone who came back has already filled this place


def lost_their_place(connection: Express, person_id: int) -> bool:
    return connection.execute(_HOLDS_PLACE, {"person": person_id}).first() == [False]


def _take_abandoned_place(connection: Express, study_id: int, design: StudyDesign) -> str | None:
    minutes = design.allocation.refill_after_minutes
    if minutes is None:
        return None
    since = now() - timedelta(minutes=minutes)
    idle = connection.execute(_LONGEST_IDLE, {"study": study_id, "since": since}).first()
    if idle is None:
        return None
    person_id, arm = idle
    connection.execute(_RELEASE, {"person": person_id})
    return str(arm)
