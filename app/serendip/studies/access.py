"""Which studies an actor reaches, and what they may do there."""

from typing import Literal, get_args

from sqlalchemy import select

from serendip.accounts.actor import Actor, Scope
from serendip.errors import ForbiddenError, NotFoundError
from serendip.infra.site import Site
from serendip.jobs.queue import Job, get_job
from serendip.studies.readiness import CHECK
from serendip.studies.study import SUMMARY, Study, load_study, no_such_study, study_from_row
from serendip.studies.tables import members, studies

Role = Literal["viewer", "editor", "owner"]
Permission = Literal["view", "edit", "fieldwork", "identify", "manage"]
"""`identify` shows shop and panel ids and lottery contacts; `manage` changes the team or deletes."""

ROLES: tuple[Role, ...] = get_args(Role)
_NEEDS: dict[Permission, tuple[Role, Scope]] = {
    "view": ("viewer", "read"),
    "edit": ("editor", "write"),
    "fieldwork": ("editor", "fieldwork"),
    "identify": ("owner", "identities"),
    "manage": ("owner", "write"),
}


def role_in(site: Site, actor: Actor, study_id: int) -> Role | None:
    if actor.only_study_id not in (None, study_id):
        return None
    if actor.is_admin:
        return "owner"
    with site.db.read() as connection:
        role: Role | None = connection.scalar(
            select(members.c.role).where(
                members.c.study_id == study_id, members.c.account_id == actor.account_id
            )
        )
    return role


def permissions(site: Site, actor: Actor, study: Study) -> frozenset[Permission]:
    role = role_in(site, actor, study.id)
    held = ROLES[: ROLES.index(role) + 1] if role else ()
    return frozenset(
        name for name, (least, scope) in _NEEDS.items() if least in held and scope in actor.scopes
    )


def find_study(site: Site, actor: Actor, key: str | int, permission: Permission) -> Study:
    """The one gate to a study. To someone outside its team it does not exist."""
    study = load_study(site, key)
    role = role_in(site, actor, study.id)
    if role is None:
        raise no_such_study(key)
    least, scope = _NEEDS[permission]
    if ROLES.index(role) < ROLES.index(least):
        raise ForbiddenError(
            f"Only a study's {'owners' if least == 'owner' else 'editors and owners'} can do this."
        )
    actor.require(scope)
    return study


def list_studies(site: Site, actor: Actor) -> list[Study]:
    """Newest first."""
    actor.require("read")
    query = SUMMARY.order_by(studies.c.id.desc())
    if actor.only_study_id is not None:
        query = query.where(studies.c.id == actor.only_study_id)
    if not actor.is_admin:
        query = query.where(
            studies.c.id.in_(select(members.c.study_id).where(members.c.account_id == actor.account_id))
        )
    with site.db.read() as connection:
        rows = connection.execute(query).all()
    return [study_from_row(site, row) for row in rows]


def find_job(site: Site, actor: Actor, job_id: int) -> Job:
    """A study's job is its team's; any other is its starter's."""
    job = get_job(site, job_id)
    if job.study_id is not None:
        role = role_in(site, actor, job.study_id)
        # A pre-launch check quotes users of the shop's log, whom a read-only member does not see.
        allowed = role is not None and (role != "viewer" or job.kind != CHECK)
    else:
        allowed = actor.only_study_id is None and (actor.is_admin or job.account_id == actor.account_id)
    if not allowed:
        raise NotFoundError(f"There is no job {job_id}.")
    if "write" not in actor.scopes:
        actor.require("read")
    return job
