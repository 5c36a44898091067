"""The prize draw. Contact details are kept apart from the answers, and are in no export."""

import unicodedata
from dataclasses import dataclass
from datetime import datetime
from random import SystemRandom

from sqlalchemy import ColumnElement, Connection, and_, delete, func, insert, select, update

from serendip.accounts import audit
from serendip.accounts.actor import Actor
from serendip.errors import ConflictError, SerendipError
from serendip.infra.schema import now
from serendip.infra.site import Site
from serendip.participation.answers import plain_text
from serendip.participation.erasing import flush_erased
from serendip.participation.person import Participant, read_person
from serendip.participation.steps import COMPLETE
from serendip.participation.survey import Survey
from serendip.participation.tables import lottery_draws, lottery_entries
from serendip.participation.tally import change_tally, hold_tally, lock_tally, read_tally
from serendip.studies.study import Study

MAX_CONTACT = 200
MAX_WINNERS = 10_000
_ENTRY = lottery_entries.c


class UnfitContactError(SerendipError):
    pass


@dataclass(frozen=True)
class Draw:
    id: int
    at: datetime
    actor: str
    entrants: int
    winners: int


@dataclass(frozen=True)
class LotteryStatus:
    entries: int
    closed: bool
    draws: list[Draw]


@dataclass(frozen=True)
class Winner:
    draw_id: int
    contact: str


@dataclass(frozen=True)
class Standing:
    """A lottery as one participant sees it."""

    text: dict[str, str]
    entered: bool


def entry_of(site: Site, study_id: int, code: str) -> ColumnElement[bool]:
    return and_(_ENTRY.study_id == study_id, _ENTRY.ticket == _ticket(site, code))


def standing(survey: Survey, person: Participant) -> Standing | None:
    """None if the study has no lottery, or no longer."""
    text = survey.design.ethics.lottery
    if text is None:
        return None
    with survey.site.db.read() as connection:
        if read_tally(connection, survey.study_id).lottery_closed:
            return None
        entry = select(_ENTRY.ticket).where(entry_of(survey.site, survey.study_id, person.code))
        return Standing(text, connection.execute(entry).first() is not None)


def enter_lottery(survey: Survey, person: Participant, contact: str) -> None:
    """Entering again corrects the contact."""
    contact = " ".join(plain_text(contact).split())
    if not 3 <= len(contact) <= MAX_CONTACT:
        raise UnfitContactError(f"A contact has 3 to {MAX_CONTACT} characters.")
    if survey.design.ethics.lottery is None or person.step != COMPLETE:
        raise ConflictError("Only someone who has finished a study with a lottery can enter it.")
    site = survey.site
    statement = site.db.upsert(lottery_entries).values(
        study_id=survey.study_id, ticket=_ticket(site, person.code), contact=contact
    )
    with site.db.write() as connection:
        if hold_tally(connection, survey.study_id).lottery_closed or not read_person(connection, person.code):
            raise ConflictError("The lottery takes no more entries.")
        connection.execute(
            statement.on_conflict_do_update(index_elements=["study_id", "ticket"], set_={"contact": contact})
        )


def lottery_status(site: Site, study: Study) -> LotteryStatus:
    draws = lottery_draws.c
    query = select(draws.id, draws.at, draws.actor, draws.entrants, draws.winners).order_by(draws.id)
    with site.db.snapshot() as connection:
        return LotteryStatus(
            connection.execute(select(func.count()).where(_ENTRY.study_id == study.id)).scalar_one(),
            read_tally(connection, study.id).lottery_closed,
            [Draw(*row) for row in connection.execute(query.where(draws.study_id == study.id))],
        )


def draw_lottery(site: Site, actor: Actor, study: Study, winners: int) -> Draw:
    """Each contact has one chance, however often it was entered, and none once it has won."""
    if not 1 <= winners <= MAX_WINNERS:
        raise SerendipError(f"Draw from 1 to {MAX_WINNERS:,} winners.")
    with site.db.write() as connection:
        hold_tally(connection, study.id)
        tickets = _tickets_in_the_draw(connection, study.id)
        if winners > len(tickets):
            raise ConflictError(
                f"There are fewer people left in the draw ({len(tickets):,}) than winners to draw."
            )
        moment = now()
        row = insert(lottery_draws).values(
            study_id=study.id, at=moment, actor=actor.name, entrants=len(tickets), winners=winners
        )
        draw_id = connection.execute(row.returning(lottery_draws.c.id)).scalar_one()
        won = _ENTRY.ticket.in_(SystemRandom().sample(tickets, winners))
        connection.execute(
            update(lottery_entries).where(_ENTRY.study_id == study.id, won).values(draw_id=draw_id)
        )
        audit.record(connection, actor, "lottery.draw", f"{winners:,} of {len(tickets):,}", study.id)
    return Draw(draw_id, moment, actor.name, len(tickets), winners)


def lottery_winners(site: Site, actor: Actor, study: Study) -> list[Winner]:
    query = select(_ENTRY.draw_id, _ENTRY.contact).where(
        _ENTRY.study_id == study.id, _ENTRY.draw_id.is_not(None)
    )
    with site.db.write() as connection:
        winners = [Winner(*row) for row in connection.execute(query.order_by(_ENTRY.draw_id, _ENTRY.ticket))]
        if winners:
            audit.record(connection, actor, "lottery.view_winners", f"{len(winners):,} contacts", study.id)
    return winners


def delete_lottery_contacts(site: Site, actor: Actor, study: Study) -> int:
    """Ends the lottery. The record of its draws stays."""
    if study.launched_at is None:
        raise ConflictError(f"The study '{study.slug}' has not been launched.")
    with site.db.write() as connection:
        lock_tally(site, connection, study.id)
        change_tally(connection, study.id, {"lottery_closed": True})
        count = connection.execute(delete(lottery_entries).where(_ENTRY.study_id == study.id)).rowcount
        audit.record(connection, actor, "lottery.delete_contacts", f"{count:,} contacts", study.id)
    flush_erased(site)
    return count


def _ticket(site: Site, code: str) -> str:
    """Only the installation's secret leads from a response to its entry."""
    return site.signer.digest("lottery", code)[:32]


def _tickets_in_the_draw(connection: Connection, study_id: int) -> list[str]:
    rows = connection.execute(select(lottery_entries).where(_ENTRY.study_id == study_id)).all()
    winners = {_comparable(row.contact) for row in rows if row.draw_id}
    by_contact = {_comparable(row.contact): row.ticket for row in rows}
    return [ticket for contact, ticket in by_contact.items() if contact not in winners]


def _comparable(contact: str) -> str:
    return unicodedata.normalize("NFKC", contact).casefold().replace(" ", "")
