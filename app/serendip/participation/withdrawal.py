"""Erases what a study holds on one person."""

from typing import Any

from sqlalchemy import Row, delete, insert

from serendip.accounts import audit
from serendip.accounts.actor import Actor
from serendip.infra.site import Site
from serendip.jobs.queue import enqueue
from serendip.participation.allocation import refills
from serendip.participation.consent import forget_clicks
from serendip.participation.erasing import flush_erased
from serendip.participation.lottery import entry_of
from serendip.participation.tables import lottery_entries, participants, spent_codes
from serendip.participation.tally import Tally, change_tally, counted, hold_tally
from serendip.studies.study import load_study


def withdraw(site: Site, study_id: int, code: str, actor: Actor | None = None) -> bool:
    """Leaves a count, and a marker that the code is spent. False if there is no such participant.

    Stored reports and exports go in a job that is queued here; a caller can remove them sooner.
    """
    design, people = load_study(site, study_id).design, participants.c
    erase = delete(participants).where(people.study_id == study_id, people.code == code)
    with site.db.write() as connection:
        tally = hold_tally(connection, study_id)
        forget_clicks(connection, study_id, code)
        person = connection.execute(
            erase.returning(people.arm, people.holds_place, people.finished_at)
        ).first()
        if person is None:
            return False
        connection.execute(delete(lottery_entries).where(entry_of(site, study_id, code)))
        connection.execute(insert(spent_codes).values(study_id=study_id, code=code))
        change_tally(connection, study_id, _without(tally, person, refills(design)))
        enqueue(connection, "erase_results", {"study_id": study_id}, study_id=study_id)
        if actor:
            audit.record(connection, actor, "participant.withdraw", study_id=study_id)
    flush_erased(site)
    return True


def _without(tally: Tally, person: Row[Any, Any, Any], refilling: bool) -> dict[str, Any]:
    counts: dict[str, Any] = {
        "version": tally.version + 1,
        "started": tally.started - 1,
        "withdrawn": tally.withdrawn + 1,
        "assigned_by_arm": counted(tally.assigned_by_arm, person.arm, -1),
    }
    if person.finished_at:
        counts["finished"] = tally.finished - 1
        counts["finished_by_arm"] = counted(tally.finished_by_arm, person.arm, -1)
    if refilling and person.arm and person.holds_place is not False:
        counts["places"] = [*tally.places, person.arm]
    return counts
