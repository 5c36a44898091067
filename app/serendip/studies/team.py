"""Who works on a study, and in which role."""

from typing import NamedTuple

from sqlalchemy import Connection, delete, insert, select

from serendip.accounts import audit
from serendip.accounts.actor import Actor
from serendip.accounts.people import find_account
from serendip.accounts.tables import accounts
from serendip.errors import ConflictError
from serendip.infra.site import Site
from serendip.studies.access import Role
from serendip.studies.study import Study
from serendip.studies.tables import members, studies


class Member(NamedTuple):
    account_id: int
    email: str
    role: Role


def list_members(site: Site, study: Study) -> list[Member]:
    with site.db.read() as connection:
        return _members(connection, study)


def set_member(site: Site, actor: Actor, study: Study, email: str, role: Role) -> Member:
    account = find_account(site, email)
    with site.db.write() as connection:
        _take_out(connection, study, account.id, needs_other_owner=role != "owner")
        connection.execute(insert(members).values(study_id=study.id, account_id=account.id, role=role))
        audit.record(connection, actor, "team.set", f"{account.email} as {role}", study.id)
    return Member(account.id, account.email, role)


def remove_member(site: Site, actor: Actor, study: Study, account_id: int) -> None:
    with site.db.write() as connection:
        if member := _take_out(connection, study, account_id, needs_other_owner=True):
            audit.record(connection, actor, "team.remove", member.email, study.id)


def _members(connection: Connection, study: Study) -> list[Member]:
    query = (
        select(accounts.c.id, accounts.c.email, members.c.role)
        .join(members)
        .where(members.c.study_id == study.id)
    )
    return [Member(*row) for row in connection.execute(query.order_by(accounts.c.email))]


def _take_out(
    connection: Connection, study: Study, account_id: int, *, needs_other_owner: bool
) -> Member | None:
    # The study's row is the lock, or two owners could each remove the other.
    connection.execute(select(studies.c.id).where(studies.c.id == study.id).with_for_update(key_share=True))
    team = _members(connection, study)
    if needs_other_owner and [member.account_id for member in team if member.role == "owner"] == [account_id]:
        raise ConflictError("A study needs an owner. Make someone else its owner first.")
    connection.execute(
        delete(members).where(members.c.study_id == study.id, members.c.account_id == account_id)
    )
    return next((member for member in team if member.account_id == account_id), None)
