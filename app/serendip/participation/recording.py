"""Stores a participant's moves, each in one short transaction that a repeat cannot double."""

from typing import TYPE_CHECKING, Any

from sqlalchemy import bindparam, update

from serendip.infra.express import Express, express_write
from serendip.participation.allocation import allocate, lost_their_place, refills
from serendip.participation.moves import Move, changed
from serendip.participation.person import Participant, read_person
from serendip.participation.recommending import history_of, recommendation
from serendip.participation.steps import COMPLETE
from serendip.participation.survey import Survey
from serendip.participation.tables import participants
from serendip.participation.tally import Tally, change_response, change_tally, counted, lock_tally

if TYPE_CHECKING:
    from serendip.recommenders.model import History

_CHANGE = update(participants).where(participants.c.id == bindparam("person"))
_ADVANCE = _CHANGE.where(
    participants.c.step == bindparam("from_step"), participants.c.step_since == bindparam("since")
)
_SHOW = _CHANGE.where(participants.c.item_ids.is_(None))


class OvertakenError(Exception):
    """Another request got there first. Raising it rolls back the place that this one took."""


def record(survey: Survey, person: Participant, move: Move) -> None:
    """Does nothing if the person has moved on, or withdrawn, since they were read."""
    guard = {"person": person.id, "from_step": person.step, "since": person.step_since}
    values = move.values
    if move.randomise or values.get("step") == COMPLETE:
        try:
            with express_write(survey.site.db) as connection:
                values = values | _keep_tally(survey, connection, person, move)
                if not connection.execute(_ADVANCE, values | guard).rowcount:
                    raise OvertakenError
        except OvertakenError:
            return
    elif not change_response(survey.site, survey.study_id, _ADVANCE, values | guard):
        return
    if move.history is not None:
        show(survey, changed(person, values), move.history)


def assign(survey: Survey, connection: Express, tally: Tally) -> tuple[dict[str, Any], dict[str, Any]]:
    """The changes to the participant and to the tally."""
    arm, counts = allocate(connection, survey.study_id, survey.design, tally)
    return {"arm": arm, "holds_place": refills(survey.design) or None}, counts


def show(survey: Survey, person: Participant, history: "History") -> None:
    """The arm is already on disk, so a slow or failing one cannot lose its participant to another."""
    values = recommendation(survey, person, history)
    change_response(survey.site, survey.study_id, _SHOW, values | {"person": person.id})


def with_item(survey: Survey, person: Participant) -> Participant | None:
    """Finishes the work of a request that assigned an arm and was then cut off, or is still at it."""
    if person.item_ids is not None or not survey.is_past_picks(person.step):
        return person
    show(survey, person, history_of(survey, person))
    with survey.site.db.read() as connection:
        return read_person(connection, person.code)


def record_opened_item(survey: Survey, person: Participant) -> None:
    if person.opened_item is False:
        change_response(survey.site, survey.study_id, _CHANGE, {"person": person.id, "opened_item": True})


def _keep_tally(survey: Survey, connection: Express, person: Participant, move: Move) -> dict[str, Any]:
    """Returns what this adds to the participant's own changes."""
    tally = lock_tally(survey.site, connection, survey.study_id)
    if move.randomise:
        values, counts = assign(survey, connection, tally)
    else:
        values = {}
        counts = {
            "finished": tally.finished + 1,
            "finished_by_arm": counted(tally.finished_by_arm, person.arm),
        }
        if person.arm and refills(survey.design):
            values["holds_place"] = None
            if lost_their_place(connection, person.id):
                counts["surplus"] = [*tally.surplus, person.arm]
    change_tally(connection, survey.study_id, counts)
    return values
